#include <ermine/model/plugin.hpp>

namespace ermine {

class PseudoHuber : public PointwiseLoss<PseudoHuber> {
 public:
  explicit PseudoHuber(Params& params)
      : delta_(params.real("delta", 1, positive,
                           "the residual at which it turns linear; on real data, by default, 1.345 robust "
                           "standard deviations")) {}

  // delta^2 (root - 1), without its cancellation near 0
  [[nodiscard]] double value_at(double z, double y) const { return square(z - y) / (root(z - y) + 1); }
  [[nodiscard]] double slope_at(double z, double y) const { return (z - y) / root(z - y); }
  [[nodiscard]] double curvature_at(double z, double y) const {
    return 1 / (square(root(z - y)) * root(z - y));
  }
  [[nodiscard]] LossTraits traits() const override { return {.width = "delta"}; }

 private:
  [[nodiscard]] double root(double u) const { return std::sqrt(1 + square(u * (1 / delta_))); }
  double delta_;
};

}  // namespace ermine

ERMINE_PLUGIN(ermine::PseudoHuber, "delta^2 (sqrt(1 + (u / delta)^2) - 1) with u = y - z: a smooth Huber loss")
