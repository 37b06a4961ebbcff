#pragma once

#include <ermine/data/beta_choice.hpp>
#include <ermine/data/covariance.hpp>

namespace ermine {

/// A design whose rows are sigma times a Gaussian vector, and whose labels depend on x.beta. From a label law
/// it gives the data, the exact population error and the theory. It reads `d`, `n` or `alpha`, `beta` and
/// `covariance`.
class ERMINE_API SyntheticDesign : public Design {
 public:
  SyntheticDesign(Params& params, std::shared_ptr<const LabelLaw> law,
                  Distribution scale = Distribution::constant(1));

  [[nodiscard]] Dataset draw(const DrawRequest& request) const override;
  /// Before drawing, the signal is beta's expected norm; `undefined` if that needs a `d` that is not given.
  [[nodiscard]] std::optional<Population> population() const override { return population_; }
  [[nodiscard]] std::optional<double> alpha() const override { return alpha_; }
  void require_drawable() const override;
  [[nodiscard]] std::string default_metric(const LossTraits& loss) const override;

 private:
  void read_sizes(Params& params);

  std::string where_;
  Population population_;
  CovarianceChoice covariance_;
  BetaChoice beta_;
  Index n_ = 0;
  Index d_ = 0;
  double alpha_ = 0;
};

}  // namespace ermine
