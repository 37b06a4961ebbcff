#pragma once

#include <ermine/output/results.hpp>
#include <ermine/theory/conditional.hpp>

namespace ermine {

/// Adds a law to laws.csv, with the margins that it is conditional on.
void add_law_rows(Results& results, const std::string& quantity, const TabulatedLaw& law,
                  double margin = undefined, double true_margin = undefined);

/// The part of the step `theory` that conditions on a row's margins.
class MarginTheory {
 public:
  explicit MarginTheory(Params& options);

  void compute(const Limit& limit, bool with_laws);
  void report(Value& summary, Results& results) const;

 private:
  void compute_maps(const Limit& limit);

  std::vector<double> margins_;
  std::vector<double> true_margins_;
  struct Conditioned {
    Margins given;
    ConditionalMeans means;
    ConditionalLaws laws;
  };
  std::vector<Conditioned> conditioned_;
  std::vector<Figure> figures_;
};

}  // namespace ermine
