#include <algorithm>
#include <array>
#include <tuple>

#include <ermine/model/loss.hpp>

namespace ermine {
namespace {

constexpr std::size_t loss_chunk = 128;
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
  for (int iteration = 0; iteration < 200; ++iteration) {
    loss.slope(r, y, Out(slope).first(count));
    loss.curvature(r, y, Out(curvature).first(count));
    bool settled = true;
    for (std::size_t k = 0; k < count; ++k) {
      const double excess = r[k] - z[k] + step * slope[k];
      if (iteration == 0) {
        low[k] = high[k] = z[k] - std::clamp(excess, -1e300, 1e300);
        last_move[k] = infinity;
      }
      (excess > 0 ? high[k] : low[k]) = r[k];
      double next = r[k] - excess / (1 + step * curvature[k]);
      const double resolution = 1e-14 * std::max(std::abs(r[k]), std::abs(y[k]));
      if (!(std::abs(next - r[k]) <= resolution) && high[k] - low[k] > resolution) {
        settled = false;
        if (!(next >= low[k] && next <= high[k] && std::abs(next - r[k]) < 0.7 * last_move[k])) {
          // Halving on the asinh scale closes even a bracket of 1e300 in a few steps.
          const bool wide = high[k] - low[k] > 100 * (1 + std::min(std::abs(low[k]), std::abs(high[k])));
          next = wide ? std::sinh((std::asinh(low[k]) + std::asinh(high[k])) / 2) : (low[k] + high[k]) / 2;
        }
        last_move[k] = std::abs(next - r[k]);
      }
      r[k] = std::clamp(next, low[k], high[k]);
    }
    if (settled) return;
  }
}

/// The two predictions whose slopes give the curvature at z. They never lie across a kink, where the difference
/// would mix two curvatures. Between the kinks of a piecewise quadratic loss any difference is exact, and a
/// wide one loses fewer digits.
std::pair<double, double> stencil(double z, const std::vector<double>& kinks, bool piecewise_quadratic) {
  const double step = piecewise_quadratic ? 1 + std::abs(z) : 1e-5 + 1e-10 * std::abs(z);
  double below = z - step;
  double above = z + step;
  for (const double kink : kinks) {
    if (kink <= z) below = std::max(below, kink);
    if (kink > z) above = std::min(above, kink);
  }
  return {below, above};
}

}  // namespace

void Loss::curvature(In z, In y, Out result) const {
  const bool piecewise_quadratic = traits().piecewise_quadratic;
  LossChunk above{};
  LossChunk below{};
  LossChunk slope_below{};
  for (std::size_t first = 0; first < z.size(); first += loss_chunk) {
    const std::size_t count = std::min(loss_chunk, z.size() - first);
    for (std::size_t k = 0; k < count; ++k)
      std::tie(below[k], above[k]) = stencil(z[first + k], kinks(y[first + k]), piecewise_quadratic);
    const Out part = result.subspan(first, count);
    slope(In(above).first(count), y.subspan(first, count), part);
    slope(In(below).first(count), y.subspan(first, count), Out(slope_below).first(count));
    for (std::size_t k = 0; k < count; ++k) {
      // A difference within the slopes' own rounding is none, or a flat zone would pass for a curved one.
      const double rise = part[k] - slope_below[k];
      part[k] = rise > slope_rounding * std::abs(part[k]) ? rise / (above[k] - below[k]) : 0;
    }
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
