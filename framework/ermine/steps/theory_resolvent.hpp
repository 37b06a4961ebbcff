#pragma once

#include <ermine/steps/run.hpp>
#include <ermine/theory/limit.hpp>

namespace ermine {

/// The part of the step `theory` about the Hessian: Q(k) and V(k), the resolvent at chosen z, and the spectrum,
/// each beside the fitted model's own if rows were also deleted.
class HessianTheory {
 public:
  explicit HessianTheory(Params& options);

  void compute(const Limit& limit, const Run& run);
  void report(const Limit& limit, Value& summary, Results& results) const;

 private:
  void simulate(const Run& run);

  std::vector<Complex> z_;
  std::vector<int> orders_;
  bool with_spectrum_;

  std::vector<ResolventValue> at_z_;
  std::vector<InversePower> by_contour_;
  Spectrum::Tabulated spectrum_;
  std::vector<double> eigenvalues_;
  Value simulated_;
};

}  // namespace ermine
