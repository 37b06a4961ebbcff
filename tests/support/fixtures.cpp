#include "support/fixtures.hpp"

#include <cstdlib>
#include <set>

#include <Eigen/Cholesky>

#include <ermine/base/parallel.hpp>
#include <ermine/base/random.hpp>
#include <ermine/base/text.hpp>
#include <ermine/problem/kinks.hpp>
#include <ermine/steps/run.hpp>

namespace ermine::testing {

const Registry& registry() {
  static const Registry shipped;
  return shipped;
}

const std::vector<std::string>& loss_names() {
  static const std::vector<std::string> names{
      "square", "logistic", "huber", "pseudo_huber", "one_sided_logistic", "poisson", "squared_hinge"};
  return names;
}

bool full_size() { return std::getenv("ERMINE_FULL") != nullptr; }

std::string real_data(const std::string& name) { return std::string(ERMINE_SHARED) + "/" + name; }

doctest::skip needs_real_data(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (std::filesystem::exists(real_data(name))) continue;
    fmt::print("a test is skipped: the real data set {} is not present\n", name);
    return doctest::skip(true);
  }
  return doctest::skip(false);
}

std::string ProblemShape::text() const {
  return fmt::format("{}, {}, {} x {}, intercept {}, weights {}, seed {}, tail {}, correlation {}", loss,
                     penalty, n, d, intercept, weighted, seed, tail, correlation);
}

Problem random_problem(const ProblemShape& shape) {
  Random random(shape.seed, "test problem");
  const auto loss = make<Loss>(shape.loss);
  Matrix x = Matrix::Ones(shape.n, shape.d + (shape.intercept ? 1 : 0));
  Vector y(shape.n);
  Vector weights = Vector::Ones(shape.n);
  const Index informative = std::min<Index>(shape.d, 5);
  for (Index i = 0; i < shape.n; ++i) {
    const double scale = std::exp(shape.tail * random.normal());
    const double common = std::sqrt(shape.correlation) * random.normal();
    for (Index j = 0; j < shape.d; ++j)
      x(i, j) = scale * (common + std::sqrt(1 - shape.correlation) * random.normal());
    const double signal = x.row(i).head(informative).sum() / std::sqrt(static_cast<double>(informative));
    y[i] = signal + 0.3 + random.normal() * (i % 7 == 0 ? 3 : 0.6);
    if (loss->traits().labels == Labels::binary) y[i] = y[i] > 0 ? 1 : -1;
    if (loss->traits().labels == Labels::count) y[i] = std::floor(std::exp(std::min(4.0, y[i] / 2)));
    if (shape.weighted) weights[i] = std::exp(0.7 * random.normal());
  }
  return {std::make_shared<Features>(std::move(x), shape.intercept), y, weights, loss,
          make<Penalty>(shape.penalty)};
}

Problem rescaled(Problem problem, double of_labels, double of_first_column) {
  if (problem.loss->traits().labels == Labels::real) problem.y *= of_labels;
  Matrix x = problem.x();
  x.col(0) *= of_first_column;
  problem.features = std::make_shared<Features>(std::move(x), problem.intercept());
  return problem;
}

Problem ridge_problem(const Dataset& data, const std::string& loss, const std::string& penalty,
                      bool intercept) {
  return Model(view_of(data.train), make<Loss>(loss), make<Penalty>(penalty), {intercept, true}).problem;
}

Problem remove_row(const Problem& problem, Index row) {
  std::vector<Index> kept;
  for (Index i = 0; i < problem.rows(); ++i) {
    if (i != row) kept.push_back(i);
  }
  return problem.only(kept);
}

Vector plain_newton(const Problem& problem, Vector w) {
  const Vector ridge = problem.on_penalised(problem.penalty->elastic()->l2 * problem.weights.sum());
  const auto gradient_at = [&](const Vector& point) -> Vector {
    return problem.x().transpose() * problem.slopes(problem.x() * point) + ridge.cwiseProduct(point);
  };
  for (int iteration = 0, small_steps = 0; iteration < 500 && small_steps < 2; ++iteration) {
    const Matrix scaled = problem.curvatures(problem.x() * w).asDiagonal() * problem.x();
    Eigen::MatrixXd hessian = problem.x().transpose() * scaled;
    hessian.diagonal() += (ridge.array() + 1e-11).matrix();
    const Vector gradient = gradient_at(w);
    Vector step = -hessian.llt().solve(gradient);
    if (step.norm() < 1e-10 * w.norm()) ++small_steps;
    for (int halving = 0; halving < 80 && !(gradient_at(w + step).dot(step) <= -1e-3 * gradient.dot(step));
         ++halving)
      step /= 2;
    w += step;
  }
  return w;
}

AllDeletions delete_each(const Problem& problem, LooMethod method) {
  Fit fitted = fit(problem);
  AllDeletions all{fitted.w, Matrix::Constant(problem.rows(), problem.columns(), undefined),
                   Vector::Constant(problem.rows(), undefined)};
  all.info = leave_one_out(problem, fitted, method, [&](const DeletionBlock& block) {
    all.changes(block.rows, Eigen::all) = block.changes;
    all.inexactness(block.rows) = block.inexactness;
  });
  all.w = fitted.w;
  all.for_scale = method == LooMethod::one_step ? delete_each(problem, LooMethod::exact).changes : all.changes;
  return all;
}

Vector deletion_errors(const Problem& problem, const AllDeletions& found, const std::vector<Index>& rows,
                       const Refit& refit) {
  const Vector w = refit(problem, found.w);
  const auto typical_of = [&](Index columns) {
    return std::max(median(to_std(found.for_scale.leftCols(columns).rowwise().norm())),
                    1e-9 * w.norm() + 1e-300);
  };
  const std::array<std::pair<Index, double>, 2> parts{{{problem.columns(), typical_of(problem.columns())},
                                                       {problem.penalised(), typical_of(problem.penalised())}}};
  Vector errors = Vector::Constant(std::ssize(rows), undefined);
  parallel_for(std::ssize(rows), [&](Index k) {
    if (found.info.status[rows[k]] != "ok") return;
    const Vector truth = refit(remove_row(problem, rows[k]), w) - w;
    const Vector error = found.changes.row(rows[k]).transpose() - truth;
    Eigen::Array2d relative;
    for (Index part = 0; const auto& [columns, typical] : parts)
      relative[part++] = error.head(columns).norm() / std::max(truth.head(columns).norm(), typical);
    errors[k] = relative.maxCoeff<Eigen::PropagateNaN>();
  });
  return errors;
}

std::vector<Index> telling_rows(const AllDeletions& found, Index count) {
  std::set<Index> rows;
  for (Index k = 0; k < count; ++k) rows.insert(k * found.changes.rows() / count);
  for (const Vector& key : {Vector(found.changes.rowwise().norm()), found.inexactness, found.info.leverage}) {
    for (const Index i : greatest(key, 1 + count / 4)) rows.insert(i);
  }
  return {rows.begin(), rows.end()};
}

namespace {

/// What is wrong with a row's status, or "". A status is true if a solve of the other rows, from nothing, ends
/// so.
std::string status_fault(const Problem& problem, Index row, const std::string& status) {
  const Outcome outcome = solve(remove_row(problem, row), {}, to_rounding).outcome;
  const bool claims_many_fits = status == "leverage 1" || status == "the fit is not unique";
  if (status == "the fit is not unique" && !fit(problem, to_rounding).unique) return "";
  const std::string claimed = claims_many_fits ? status_text(Outcome::not_unique) : status;
  if (outcome != Outcome::stalled && claimed == status_text(outcome)) return "";
  return fmt::format("its status is '{}', and a refit's is '{}'", status, status_text(outcome));
}

}  // namespace

std::vector<std::string> dishonest_rows(const Problem& problem, const AllDeletions& found, Index count,
                                        const Refit& refit) {
  std::vector<std::string> faults;
  const auto add = [&](Index i, const std::string& fault) {
    if (!fault.empty()) faults.push_back(fmt::format("row {}: {}", i, fault));
  };
  for (Index i = 0, statuses_tried = 0; i < problem.rows(); ++i) {
    const std::string& status = found.info.status[i];
    const bool delivered = found.changes.row(i).allFinite() && std::isfinite(found.inexactness[i]);
    if (delivered != (status == "ok"))
      add(i, delivered ? "it has both a status and an answer" : "it has no answer");
    if (status == status_text(Outcome::stalled)) add(i, "it did not converge");
    if (status != "ok" && statuses_tried++ < count) add(i, status_fault(problem, i, status));
  }
  const std::vector<Index> rows = telling_rows(found, count);
  const Vector errors = deletion_errors(problem, found, rows, refit);
  for (Index k = 0; k < errors.size(); ++k) {
    const Index i = rows[k];
    if (found.info.status[i] != "ok") continue;
    if (!(errors[k] <= std::max(1e-6, 10 * found.inexactness[i])))
      add(i, fmt::format("its error is {:.2g}, and its inexactness {:.2g}", errors[k], found.inexactness[i]));
    if (ridge_strength(*problem.penalty) == 0 || has_kinks(*problem.loss))
      add(i, status_fault(problem, i, "ok"));
  }
  return faults;
}

void check_honest(const Problem& problem, const AllDeletions& found, Index count, const Refit& refit) {
  CHECK(join(dishonest_rows(problem, found, count, refit), 3) == "");
}

}  // namespace ermine::testing
