#pragma once

#include <string>
#include <vector>

#include <ermine/base/vector_math.hpp>
#include <ermine/model/params.hpp>

namespace ermine {

/// What labels may be: any number, -1 and +1, or counts (not negative).
enum class Labels { real, binary, count };

struct LossTraits {
  Labels labels = Labels::real;
  /// The curvature is constant between kinks. Deletions then end exactly, after a few sparse Newton steps.
  bool piecewise_quadratic = false;
  /// It falls for ever as the prediction grows, so that an unpenalised intercept has no finite value.
  bool decreasing = false;
  /// The smooth metric that suits it on a data file.
  std::string metric = "loss";
  /// The name of a parameter that is a residual's size, such as Huber's delta. The loss must be width^2 times
  /// that of width 1 at residual / width. On real data its default then follows the residuals' scale.
  std::string width;
};

/// A convex, differentiable loss l(z, y) of a prediction z and a label y. Derivatives are in z. Every method is
/// const and thread-safe, and its arrays have one length.
class ERMINE_API Loss : public Plugin {
 public:
  static constexpr const char* kind = "loss";

  virtual void value(In z, In y, Out result) const = 0;
  virtual void slope(In z, In y, Out result) const = 0;

  [[nodiscard]] virtual LossTraits traits() const { return {}; }
  /// By default, a central difference of the slope.
  virtual void curvature(In z, In y, Out result) const;
  /// The predictions at which the curvature jumps, for this label.
  [[nodiscard]] virtual std::vector<double> kinks(double /*y*/) const { return {}; }
  /// The r that minimises step l(r, y) + (r - z)^2 / 2. By default, safeguarded Newton steps.
  virtual void prox(In z, In y, double step, Out result) const;
  /// The mean label at a prediction. By default, the prediction.
  virtual void response(In z, Out result) const;
};

/// result[k] = formula(z[k], y[k]), in the widest vectors that the processor has.
template <class Formula>
ERMINE_VECTORISED void pointwise(In z, In y, Out result, Formula formula) {
  const std::size_t count = z.size();
#pragma omp simd
  for (std::size_t k = 0; k < count; ++k) result[k] = formula(z[k], y[k]);
}

/// Makes a Loss from scalar formulas: Derived gives value_at(z, y), slope_at(z, y), and perhaps curvature_at(z,
/// y).
template <class Derived>
class PointwiseLoss : public Loss {
 public:
  void value(In z, In y, Out result) const override {
    pointwise(z, y, result, [loss = self()](double a, double b) { return loss.value_at(a, b); });
  }
  void slope(In z, In y, Out result) const override {
    pointwise(z, y, result, [loss = self()](double a, double b) { return loss.slope_at(a, b); });
  }
  void curvature(In z, In y, Out result) const override {
    if constexpr (requires(const Derived& loss) { loss.curvature_at(0.0, 0.0); }) {
      pointwise(z, y, result, [loss = self()](double a, double b) { return loss.curvature_at(a, b); });
    } else {
      Loss::curvature(z, y, result);
    }
  }

 private:
  // The loops take a copy, so that the compiler knows that writing a result cannot change a parameter.
  [[nodiscard]] const Derived& self() const { return static_cast<const Derived&>(*this); }
};

/// Whether the loss is one quadratic everywhere.
inline bool is_quadratic(const Loss& loss) {
  return loss.traits().piecewise_quadratic && loss.kinks(1).empty();
}

}  // namespace ermine
