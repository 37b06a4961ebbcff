#include <algorithm>
#include <array>

#include <ermine/model/loss.hpp>

namespace ermine {
namespace {

/// About the cube root of epsilon, which balances a central difference's error against its rounding.
constexpr double difference_step = 1e-5;
/// Keeps the step well above the rounding of a large z.
constexpr double difference_step_per_z = 1e-10;

/// Rows handled at once: enough to spread the cost of a virtual call, and few enough for arrays on the stack.
constexpr std::size_t loss_chunk = 128;
/// The relative rounding of a difference of two slopes, each from a few operations.
constexpr double slope_rounding = 4 * epsilon;
using LossChunk = std::array<double, loss_chunk>;

/// Solves r + step l'(r, y) = z for one chunk. The root lies between z and z - step l'(z, y), as l' increases.
void prox_chunk(const Loss& loss, In z, In y, double step, Out r) {
  const std::size_t count = z.size();
  LossChunk slope{};
  LossChunk curvature{};
  LossChunk low{};
  LossChunk high{};
  LossChunk last_move{};
  std::copy(z.begin(), z.end(), r.begin());
  constexpr int most_iterations = 200;  // only a guard against a loss on which it never settles
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    loss.slope(r, y, Out(slope).first(count));
    loss.curvature(r, y, Out(curvature).first(count));
    bool settled = true;
    for (std::size_t k = 0; k < count; ++k) {
      const double excess = r[k] - z[k] + step * slope[k];
      if (iteration == 0) {
        constexpr double widest_bracket = 1e300;  // keeps the bracket finite where the slope overflows
        low[k] = high[k] = z[k] - std::clamp(excess, -widest_bracket, widest_bracket);
        last_move[k] = infinity;
      }
      if (excess > 0) {
        high[k] = r[k];
      } else {
        low[k] = r[k];
      }
      double next = r[k] - excess / (1 + step * curvature[k]);
      constexpr double relative_resolution = 1e-14;  // some tens of roundings
      const double resolution = relative_resolution * std::max(std::abs(r[k]), std::abs(y[k]));
      if (!(std::abs(next - r[k]) <= resolution) && high[k] - low[k] > resolution) {
        settled = false;
        // A Newton step is kept if it stays in the bracket and is clearly shorter than the last move. Otherwise
        // the bracket is halved.
        constexpr double slowest_shrinkage = 0.7;
        if (!(next >= low[k] && next <= high[k] && std::abs(next - r[k]) < slowest_shrinkage * last_move[k])) {
          // Halving on the asinh scale closes even a bracket of 1e300 in a few steps.
          constexpr int wide_ratio = 100;  // of the bracket's width to its nearer end
          const bool wide = high[k] - low[k] > wide_ratio * (1 + std::min(std::abs(low[k]), std::abs(high[k])));
          next = wide ? std::sinh((std::asinh(low[k]) + std::asinh(high[k])) / 2) : (low[k] + high[k]) / 2;
        }
        last_move[k] = std::abs(next - r[k]);
      }
      r[k] = std::clamp(next, low[k], high[k]);
    }
    if (settled) return;
  }
}

/// The slope's rise from z - step to z + step, over that distance, for one chunk. The two points never lie
/// across a kink, where the difference would mix two curvatures. `noise` gets the size of each quotient's
/// rounding.
void slope_quotients(const Loss& loss, In z, In y, const LossChunk& steps, Out result, LossChunk& noise) {
  const std::size_t count = z.size();
  LossChunk above{};
  LossChunk below{};
  LossChunk slope_below{};
  for (std::size_t k = 0; k < count; ++k) {
    below[k] = z[k] - steps[k];
    above[k] = z[k] + steps[k];
    for (const double kink : loss.kinks(y[k])) {
      if (kink <= z[k]) below[k] = std::max(below[k], kink);
      if (kink > z[k]) above[k] = std::min(above[k], kink);
    }
  }
  loss.slope(In(above).first(count), y, result);
  loss.slope(In(below).first(count), y, Out(slope_below).first(count));
  for (std::size_t k = 0; k < count; ++k) {
    noise[k] = slope_rounding * std::abs(result[k]) / (above[k] - below[k]);
    result[k] = (result[k] - slope_below[k]) / (above[k] - below[k]);
    if (!(result[k] > noise[k])) result[k] = 0;  // or a flat zone would pass for a curved one
  }
}

void curvature_chunk(const Loss& loss, In z, In y, bool piecewise_quadratic, Out result) {
  const std::size_t count = z.size();
  LossChunk steps{};
  LossChunk noise{};
  // Between the kinks of a piecewise quadratic loss any step is exact, and a long one loses fewer digits.
  for (std::size_t k = 0; k < count; ++k)
    steps[k] =
        piecewise_quadratic ? 1 + std::abs(z[k]) : difference_step + difference_step_per_z * std::abs(z[k]);
  slope_quotients(loss, z, y, steps, result, noise);

  // Far out in a robust loss's tail, a short step leaves under three digits. A thousandth of the residual does
  // better. It may reach an undeclared kink, so its answer is used only if the short step allows it.
  constexpr double three_digits = 1e3;
  const auto has_few_digits = [&](std::size_t k) { return result[k] < three_digits * noise[k]; };
  bool any = false;
  for (std::size_t k = 0; k < count; ++k) {
    any = any || has_few_digits(k);
    constexpr double step_per_residual = 1e-3;
    steps[k] = std::max(steps[k], step_per_residual * std::abs(z[k] - y[k]));
  }
  if (!any || piecewise_quadratic) return;
  LossChunk longer{};
  LossChunk longer_noise{};
  slope_quotients(loss, z, y, steps, Out(longer).first(count), longer_noise);
  for (std::size_t k = 0; k < count; ++k) {
    if (has_few_digits(k) && longer[k] <= result[k] + 2 * noise[k]) result[k] = longer[k];
  }
}

}  // namespace

void Loss::curvature(In z, In y, Out result) const {
  const bool piecewise_quadratic = traits().piecewise_quadratic;
  for (std::size_t first = 0; first < z.size(); first += loss_chunk) {
    const std::size_t count = std::min(loss_chunk, z.size() - first);
    curvature_chunk(*this, z.subspan(first, count), y.subspan(first, count), piecewise_quadratic,
                    result.subspan(first, count));
  }
}

void Loss::prox(In z, In y, double step, Out result) const {
  for (std::size_t first = 0; first < z.size(); first += loss_chunk) {
    const std::size_t count = std::min(loss_chunk, z.size() - first);
    prox_chunk(*this, z.subspan(first, count), y.subspan(first, count), step, result.subspan(first, count));
  }
}

void Loss::response(In z, Out result) const { std::copy(z.begin(), z.end(), result.begin()); }

}  // namespace ermine
