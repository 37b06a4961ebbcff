#include <algorithm>
#include <bit>
#include <map>
#include <numbers>

#include <ermine/numerics/gaussian_mixture.hpp>
#include <ermine/numerics/roots.hpp>
#include <ermine/theory/spectrum.hpp>

namespace ermine {
namespace {

/// E t / (1 + t v) and E t^2 / (1 + t v)^2
ERMINE_VECTORISED std::pair<Complex, Complex> curvature_sums(In values, In weights, Complex v) {
  double first_real = 0;
  double first_imaginary = 0;
  double second_real = 0;
  double second_imaginary = 0;
#pragma omp simd reduction(+ : first_real, first_imaginary, second_real, second_imaginary)
  for (std::size_t k = 0; k < values.size(); ++k) {
    const double real = 1 + values[k] * v.real();
    const double imaginary = -values[k] * v.imag();
    const double factor = values[k] / (real * real + imaginary * imaginary);
    first_real += weights[k] * factor * real;
    first_imaginary += weights[k] * factor * imaginary;
    second_real += weights[k] * factor * factor * (real * real - imaginary * imaginary);
    second_imaginary += weights[k] * factor * factor * 2 * real * imaginary;
  }
  return {{first_real, first_imaginary}, {second_real, second_imaginary}};
}

/// Merges values within about 2% of each other into their mean; far smaller than the typical one, more crudely.
std::vector<Atom> merge_close(In values, In weights, double typical) {
  std::unordered_map<std::uint64_t, Atom> sums;
  for (std::size_t k = 0; k < values.size(); ++k) {
    constexpr int far_smaller = 16;
    constexpr int dropped_if_large = 46;  // of a double's 52 bits; this leaves 64 classes for each doubling
    constexpr int dropped_if_small = 51;  // two classes for each doubling
    const unsigned dropped_bits = values[k] > typical / far_smaller ? dropped_if_large : dropped_if_small;
    // All positive values below this share of the typical one form one class.
    constexpr double least_size = 1e-9;
    const double size = values[k] > 0 ? std::max(values[k], least_size * typical) : 0;
    Atom& sum = sums[std::bit_cast<std::uint64_t>(size) >> dropped_bits << dropped_bits];
    sum.value += weights[k] * values[k];
    sum.weight += weights[k];
  }
  std::vector<Atom> merged;
  for (const auto& [key, sum] : sums) {
    constexpr double least_weight = 1e-12;  // too light to show in the table
    if (sum.weight > least_weight) merged.push_back({sum.value / sum.weight, sum.weight});
  }
  return merged;
}

}  // namespace

Spectrum::Spectrum(std::vector<Atom> curvature_law, double alpha, double lambda)
    : alpha_(alpha), lambda_(lambda) {
  double total = 0;
  for (const Atom& atom : curvature_law) total += atom.weight;
  for (Atom& atom : curvature_law) {
    values_.push_back(atom.value);
    weights_.push_back(atom.weight /= total);
    mean_ += atom.weight * atom.value;
  }
}

std::optional<Complex> Spectrum::stieltjes_from(Complex z, Complex start) const {
  Complex v = start;
  constexpr int most_steps = 20;  // from a good start few are needed, and callers retry from a nearer one
  for (int iteration = 0; iteration < most_steps; ++iteration) {
    const auto [first, second] = curvature_sums(values_, weights_, v);
    const Complex step = (1 / alpha_ - (lambda_ - z + first) * v) / (lambda_ - z + first - second * v);
    v += step;
    // Off the real line, only one root lies on z's side of it.
    constexpr double last_step = 1e-9;  // convergence is quadratic, so the error after it is rounding
    if (std::abs(step) < last_step * std::abs(v))
      return v.imag() * z.imag() >= 0 ? std::optional(v) : std::nullopt;
  }
  return std::nullopt;
}

Complex Spectrum::stieltjes(Complex z) const {
  if (z.imag() < 0) return std::conj(stieltjes(std::conj(z)));
  // A relative size: just off the real line, where the right root is the one above it.
  constexpr double least_height = 1e-12;
  constexpr double tiny_height = 1e-300;  // positive even at z = lambda
  // Come down from far above the spectrum, where V is about 1 / (alpha (lambda + E t - z)).
  const double lowest = std::max(z.imag(), least_height * std::abs(z - lambda_) + tiny_height);
  constexpr int far_above = 10;  // times the spectrum's rough width
  double height = std::max(lowest, far_above * mean_ * (1 + 1 / alpha_));
  std::optional<Complex> v = 1.0 / (alpha_ * (lambda_ + mean_ - Complex(z.real(), height)));
  v = stieltjes_from({z.real(), height}, *v);
  // Each step divides the height by a factor, which is squared after a success and has its root taken after a
  // failure. Near 1, no progress is left to make.
  constexpr int first_factor = 4;
  constexpr double least_factor = 1.001;
  for (double factor = first_factor; v && height > lowest && factor > least_factor;) {
    const double next = std::max(lowest, height / factor);
    const std::optional<Complex> found = stieltjes_from({z.real(), next}, *v);
    constexpr double largest_factor = 1e3;
    factor = found ? std::min(largest_factor, factor * factor) : std::sqrt(factor);
    if (!found) continue;
    v = found;
    height = next;
  }
  // At an edge of the spectrum the descent stalls; this close, its value serves.
  constexpr double near_enough = 1e-7;
  if (!v || height > std::max(lowest, near_enough * std::abs(z - lambda_))) return {undefined, undefined};
  // A smaller imaginary part comes from the height, not from any density.
  constexpr double real_enough = 1e-9;
  return z.imag() == 0 && v->imag() < real_enough * std::abs(*v) ? v->real() : *v;
}

double Spectrum::mass_at_lambda() const {
  double curved = 0;
  for (std::size_t k = 0; k < values_.size(); ++k) curved += values_[k] > 0 ? weights_[k] : 0;
  constexpr double mass_rounding = 1e-10;  // the error of the weights' sum
  return alpha_ * curved > 1 - mass_rounding ? 0 : 1 - alpha_ * curved;
}

// Below the spectrum, z = lambda + E t / (1 + t V) - 1 / (alpha V) rises with V > 0 up to the edge.
double Spectrum::lowest_eigenvalue() const {
  const auto turning = [&](double log_v) {
    const double v = std::exp(log_v) / mean_;
    return alpha_ * v * v * curvature_sums(values_, weights_, v).second.real() - 1;
  };
  constexpr double reach = 30;  // in log V: thirteen powers of ten on each side
  if (!(turning(reach) > 0)) return lambda_;
  constexpr int root_bits = 30;  // ample, as z is flat in V at the edge
  const double v = std::exp(find_root(turning, -reach, reach, root_bits)) / mean_;
  return lambda_ + std::max(0.0, curvature_sums(values_, weights_, v).first.real() - 1 / (alpha_ * v));
}

double Spectrum::share_below(double x, Complex v) const {
  double turn = 0;
  for (std::size_t k = 0; k < values_.size(); ++k) turn += weights_[k] * std::arg(1.0 + values_[k] * v);
  return (alpha_ * ((x - lambda_) * v.imag() - turn) + std::arg(v)) / std::numbers::pi;
}

Spectrum::Tabulated Spectrum::tabulate() const {
  const Spectrum merged(merge_close(values_, weights_, mean_), alpha_, lambda_);
  std::map<double, std::pair<Complex, double>>
      known;  // V and the distribution function, at points above lambda
  const double mass = mass_at_lambda();
  const auto cdf = [&](double x, bool strictly) {
    if (x <= lambda_) return strictly ? 0 : mass;
    auto near = known.lower_bound(x);
    if (near != known.end() && near->first == x) return near->second.second;
    std::optional<Complex> v;
    constexpr double just_above = 1e-300;  // asks for the root above the real line
    if (near != known.end() && near->second.first.imag() > 0)
      v = merged.stieltjes_from({x, just_above}, near->second.first);
    constexpr double nearly_real = 1e-6;  // such a root may be the wrong one, so it is found again from above
    if (!v || v->imag() < nearly_real * std::abs(*v)) v = merged.stieltjes(x);
    return (known[x] = {*v, merged.share_below(x, *v)}).second;
  };
  double width = mean_ * square(1 + 1 / std::sqrt(alpha_));
  // The table starts at the width for a constant curvature, and is widened until it holds nearly all the mass.
  constexpr int most_widenings = 40;
  constexpr double mass_left_out = 1e-5;
  constexpr double widening = 1.5;
  for (int doubling = 0; doubling < most_widenings && cdf(lambda_ + width, false) < 1 - mass_left_out;
       ++doubling)
    width *= widening;
  std::vector<double> grid;
  constexpr int first_cells = 24;  // the table refines them where it needs to
  for (int k = 0; k <= first_cells; ++k) grid.push_back(lambda_ + width * k / first_cells);
  constexpr double table_tolerance = 2e-4;  // in probability; finer than a figure can show
  Tabulated table{tabulate_cdf(cdf, grid, table_tolerance)};
  for (const double x : table.law.x) {
    table.density.push_back(x > lambda_ ? alpha_ * known.at(x).first.imag() / std::numbers::pi : undefined);
  }
  return table;
}

}  // namespace ermine
