// A penalty. Its value and prox are enough for the fit, leave-one-out and intervals.
#include <ermine/model/plugin.hpp>

class Berhu : public ermine::Penalty {
 public:
  explicit Berhu(ermine::Params& params) : lambda_(params.real("lambda", 0.1, ermine::positive, "strength")) {}

  [[nodiscard]] double value(ermine::In w) const override {
    double sum = 0;
    for (const double entry : w) sum += std::abs(entry) < 1 ? std::abs(entry) : (entry * entry + 1) / 2;
    return lambda_ * sum;
  }
  void prox(ermine::In w, double step, ermine::Out result) const override {
    for (std::size_t j = 0; j < w.size(); ++j) {
      const double size = std::abs(w[j]);
      result[j] =
          std::copysign(std::fmax(0, std::fmin(size - step * lambda_, size / (1 + step * lambda_))), w[j]);
    }
  }
  [[nodiscard]] std::unique_ptr<Penalty> scaled(double factor) const override {
    auto copy = std::make_unique<Berhu>(*this);
    copy->lambda_ *= factor;
    return copy;
  }
  // Optional: it lets the solver work on a few coefficients at a time.
  [[nodiscard]] bool separable() const override { return true; }

 private:
  double lambda_;
};

ERMINE_PLUGIN(Berhu, "lambda |w| up to 1, and quadratic beyond")
