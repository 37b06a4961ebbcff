#include <algorithm>
#include <array>
#include <cmath>

#include <boost/math/quadrature/gauss_kronrod.hpp>

#include <ermine/base/error.hpp>
#include <ermine/numerics/lapack.hpp>
#include <ermine/numerics/quadrature.hpp>

namespace ermine {
namespace {

constexpr Index kronrod_points = 21;
constexpr Index most_panels = 200;  // ends the halving where rounding keeps the error above the tolerance

struct KronrodPanel {
  double low;
  double high;
  std::vector<double> value;
  std::vector<double> size;
  std::vector<double> error;
};

KronrodPanel kronrod_panel(const Integrands& functions, Index outputs, double low, double high) {
  using Kronrod = boost::math::quadrature::gauss_kronrod<double, kronrod_points>;
  using Gauss = boost::math::quadrature::gauss<double, kronrod_points / 2>;
  constexpr Index centre = kronrod_points / 2;
  const double half = (high - low) / 2;
  std::array<double, kronrod_points> points{};
  for (Index k = 0; k < kronrod_points; ++k) {
    points[k] = low + half + (k < centre ? -half : half) * Kronrod::abscissa()[std::abs(k - centre)];
  }
  std::vector<double> values(kronrod_points * outputs);
  functions(points, values);

  const std::vector<double> zeros(outputs);
  KronrodPanel panel{low, high, zeros, zeros, zeros};
  for (Index j = 0; j < outputs; ++j) {
    double gauss = 0;
    for (Index k = 0; k < kronrod_points; ++k) {
      const Index node = std::abs(k - centre);
      const double term = half * values[k * outputs + j];
      panel.value[j] += Kronrod::weights()[node] * term;
      panel.size[j] += Kronrod::weights()[node] * std::abs(term);
      if (node % 2 == 1) gauss += Gauss::weights()[node / 2] * term;
    }
    panel.error[j] = std::abs(panel.value[j] - gauss);
  }
  return panel;
}

}  // namespace

std::vector<Atom> gauss_rule(std::vector<double> diagonal, std::vector<double> off_diagonal) {
  const auto points = static_cast<int>(diagonal.size());
  off_diagonal.resize(points);
  std::vector<double> vectors(diagonal.size() * diagonal.size());
  if (LAPACKE_dstev(LAPACK_ROW_MAJOR, 'V', points, diagonal.data(), off_diagonal.data(), vectors.data(),
                    points) != 0) {
    throw ComputeError("a quadrature rule could not be built");
  }
  std::vector<Atom> rule(points);
  for (int k = 0; k < points; ++k) rule[k] = {diagonal[k], vectors[k] * vectors[k]};
  return rule;
}

const std::vector<Atom>& legendre_rule(int points) {
  constexpr int most_points = 64;  // as the header promises
  thread_local std::array<std::vector<Atom>, most_points + 1> rules;
  std::vector<Atom>& rule = rules.at(points);
  if (rule.empty()) {
    std::vector<double> off_diagonal;
    for (int k = 1; k < points; ++k) off_diagonal.push_back(k / (2 * std::sqrt(4.0 * k * k - 1)));
    rule = gauss_rule(std::vector<double>(points, 0.5), off_diagonal);
  }
  return rule;
}

std::vector<double> panel_edges(double low, double high, std::vector<double> inner) {
  std::erase_if(inner, [&](double edge) { return !(edge > low && edge < high); });
  inner.push_back(low);
  inner.push_back(high);
  std::sort(inner.begin(), inner.end());
  inner.erase(std::unique(inner.begin(), inner.end()), inner.end());
  return inner;
}

Integral integrate(const Integrands& functions, Index outputs, const std::vector<double>& edges,
                   double tolerance) {
  std::vector<KronrodPanel> panels;
  for (std::size_t k = 1; k < edges.size(); ++k) {
    panels.push_back(kronrod_panel(functions, outputs, edges[k - 1], edges[k]));
  }
  while (std::ssize(panels) < most_panels) {
    auto worst = panels.end();
    double worst_share = 0;
    for (Index j = 0; j < outputs; ++j) {
      double size = 0;
      double error = 0;
      for (const KronrodPanel& panel : panels) {
        size += panel.size[j];
        error += panel.error[j];
      }
      if (!(error > tolerance * size)) continue;
      for (auto panel = panels.begin(); panel != panels.end(); ++panel) {
        if (panel->error[j] <= worst_share * size) continue;
        worst_share = panel->error[j] / size;
        worst = panel;
      }
    }
    if (worst == panels.end()) break;
    const double middle = (worst->low + worst->high) / 2;
    KronrodPanel upper = kronrod_panel(functions, outputs, middle, worst->high);
    *worst = kronrod_panel(functions, outputs, worst->low, middle);
    panels.insert(worst + 1, std::move(upper));
  }
  Integral integral{std::vector<double>(outputs), {edges.front()}};
  for (const KronrodPanel& panel : panels) {
    for (Index j = 0; j < outputs; ++j) integral.values[j] += panel.value[j];
    integral.edges.push_back(panel.high);
  }
  return integral;
}

}  // namespace ermine
