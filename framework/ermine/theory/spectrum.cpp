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
    const unsigned dropped_bits = values[k] > typical / 16 ? 46 : 51;
    const double size = values[k] > 0 ? std::max(values[k], 1e-9 * typical) : 0;
    Atom& sum = sums[std::bit_cast<std::uint64_t>(size) >> dropped_bits << dropped_bits];
    sum.value += weights[k] * values[k];
    sum.weight += weights[k];
  }
  std::vector<Atom> merged;
  for (const auto& [key, sum] : sums) {
    if (sum.weight > 1e-12) merged.push_back({sum.value / sum.weight, sum.weight});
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
  for (int iteration = 0; iteration < 20; ++iteration) {
    const auto [first, second] = curvature_sums(values_, weights_, v);
    const Complex step = (1 / alpha_ - (lambda_ - z + first) * v) / (lambda_ - z + first - second * v);
    v += step;
    // Off the real line, only one root lies on z's side of it.
    if (std::abs(step) < 1e-9 * std::abs(v)) return v.imag() * z.imag() >= 0 ? std::optional(v) : std::nullopt;
  }
  return std::nullopt;
}

Complex Spectrum::stieltjes(Complex z) const {
  if (z.imag() < 0) return std::conj(stieltjes(std::conj(z)));
  // Come down from far above the spectrum, where V is about 1 / (alpha (lambda + E t - z)).
  const double lowest = std::max(z.imag(), 1e-12 * std::abs(z - lambda_) + 1e-300);
  double height = std::max(lowest, 10 * mean_ * (1 + 1 / alpha_));
  std::optional<Complex> v = 1.0 / (alpha_ * (lambda_ + mean_ - Complex(z.real(), height)));
  v = stieltjes_from({z.real(), height}, *v);
  for (double factor = 4; v && height > lowest && factor > 1.001;) {
    const double next = std::max(lowest, height / factor);
    const std::optional<Complex> found = stieltjes_from({z.real(), next}, *v);
    factor = found ? std::min(1e3, factor * factor) : std::sqrt(factor);
    if (!found) continue;
    v = found;
    height = next;
  }
  if (!v || height > std::max(lowest, 1e-7 * std::abs(z - lambda_))) return {undefined, undefined};
  return z.imag() == 0 && v->imag() < 1e-9 * std::abs(*v) ? v->real() : *v;
}

double Spectrum::mass_at_lambda() const {
  double curved = 0;
  for (std::size_t k = 0; k < values_.size(); ++k) curved += values_[k] > 0 ? weights_[k] : 0;
  return alpha_ * curved > 1 - 1e-10 ? 0 : 1 - alpha_ * curved;
}

// Below the spectrum, z = lambda + E t / (1 + t V) - 1 / (alpha V) rises with V > 0 up to the edge.
double Spectrum::lowest_eigenvalue() const {
  const auto turning = [&](double log_v) {
    const double v = std::exp(log_v) / mean_;
    return alpha_ * v * v * curvature_sums(values_, weights_, v).second.real() - 1;
  };
  constexpr double reach = 30;
  if (!(turning(reach) > 0)) return lambda_;
  const double v = std::exp(find_root(turning, -reach, reach, 30)) / mean_;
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
    if (near != known.end() && near->second.first.imag() > 0)
      v = merged.stieltjes_from({x, 1e-300}, near->second.first);
    if (!v || v->imag() < 1e-6 * std::abs(*v)) v = merged.stieltjes(x);
    return (known[x] = {*v, merged.share_below(x, *v)}).second;
  };
  double width = mean_ * square(1 + 1 / std::sqrt(alpha_));
  for (int doubling = 0; doubling < 40 && cdf(lambda_ + width, false) < 1 - 1e-5; ++doubling) width *= 1.5;
  std::vector<double> grid;
  for (int k = 0; k <= 24; ++k) grid.push_back(lambda_ + width * k / 24);
  Tabulated table{tabulate_cdf(cdf, grid, 2e-4)};
  for (const double x : table.law.x) {
    table.density.push_back(x > lambda_ ? alpha_ * known.at(x).first.imag() / std::numbers::pi : undefined);
  }
  return table;
}

}  // namespace ermine
