// A loss. Its value and slope are enough for the fit, exact leave-one-out and everything else.
#include <ermine/model/plugin.hpp>

class LogCosh : public ermine::PointwiseLoss<LogCosh> {
 public:
  explicit LogCosh(ermine::Params& params)
      : width_(params.real("width", 1, ermine::positive, "the residual at which it turns linear")) {}

  // softplus and sigmoid never overflow, and become vector code.
  [[nodiscard]] double value_at(double z, double y) const {
    const double u = (z - y) / width_;
    return width_ * width_ * (ermine::softplus(2 * u) - u - std::log(2.0));
  }
  [[nodiscard]] double slope_at(double z, double y) const {
    return width_ * (2 * ermine::sigmoid(2 * (z - y) / width_) - 1);
  }

 private:
  double width_;
};

ERMINE_PLUGIN(LogCosh, "width^2 log cosh((z - y) / width)")
