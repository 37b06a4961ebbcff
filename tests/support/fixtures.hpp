#pragma once

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <ermine/deletion/leave_one_out.hpp>
#include <ermine/loader/registry.hpp>
#include <ermine/numerics/factor.hpp>
#include <ermine/spec/yaml.hpp>

namespace ermine::testing {

const Registry& registry();

/// A plugin from its YAML, such as "{name: huber, delta: 2}".
template <class Kind>
std::shared_ptr<const Kind> make(const std::string& yaml) {
  Params params(parse_yaml("{plugin: " + yaml + "}", {"test", "."}), "test", &registry());
  return params.plugin<Kind>("plugin", "", "");
}

const std::vector<std::string>& loss_names();

/// Whether this is `./dev verify`, which runs the seeded campaigns at full length.
bool full_size();

/// The path of a real data set, which may be absent.
std::string real_data(const std::string& name);

/// Skips a test whose real data are absent, and says so: TEST_CASE("..." * needs_real_data({"data/a.csv"})).
doctest::skip needs_real_data(const std::vector<std::string>& names);

struct ProblemShape {
  std::string loss;
  std::string penalty;
  Index n;
  Index d;
  bool intercept = false;
  bool weighted = false;
  std::uint64_t seed = 1;
  double tail = 0;         ///< the standard deviation of each row's log scale
  double correlation = 0;  ///< between all features

  [[nodiscard]] std::string text() const;
};

/// Random rows with labels that suit the loss.
Problem random_problem(const ProblemShape& shape);
/// Large labels put most rows of a robust loss where it is flat; a large column defeats any single step size.
/// Classes and counts stay as they are.
Problem rescaled(Problem problem, double of_labels, double of_first_column);
Problem ridge_problem(const Dataset& data, const std::string& loss, const std::string& penalty,
                      bool intercept = true);

/// The problem with this row really taken out of the matrix.
Problem remove_row(const Problem& problem, Index row);

/// The slow twin of the solvers for a ridge penalty: textbook Newton steps with halving.
Vector plain_newton(const Problem& problem, Vector w);

/// Every deletion's change of w by one method.
struct AllDeletions {
  Vector w;
  Matrix changes;
  Vector inexactness;
  Deletions info;
  Matrix for_scale;  ///< the changes whose median errors are relative to: exact ones, even for one step
};
AllDeletions delete_each(const Problem& problem, LooMethod method);

using Refit = std::function<Vector(const Problem&, const Vector& start)>;

/// The error of each of `rows` against a refit, relative to the larger of its own and the median change.
/// That is for all of w or for its penalised part, whichever is worse. Undefined for a row that has a status.
Vector deletion_errors(const Problem& problem, const AllDeletions& found, const std::vector<Index>& rows,
                       const Refit& refit = plain_newton);

/// About `count` rows, evenly spread, and those whose deletion moves w most or is least exact.
std::vector<Index> telling_rows(const AllDeletions& found, Index count);

/// Every row must have either a finite answer or a status. On about `count` rows of each kind, no true error
/// may exceed both 1e-6 and ten times the row's inexactness, and a refit must confirm the status. Gives the
/// faults.
std::vector<std::string> dishonest_rows(const Problem& problem, const AllDeletions& found, Index count,
                                        const Refit& refit = plain_newton);
/// Checks that there are none.
void check_honest(const Problem& problem, const AllDeletions& found, Index count,
                  const Refit& refit = plain_newton);

}  // namespace ermine::testing
