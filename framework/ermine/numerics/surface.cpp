#include <algorithm>
#include <cmath>
#include <numbers>

#include <ermine/base/parallel.hpp>
#include <ermine/numerics/surface.hpp>

namespace ermine {
namespace {

/// Chebyshev points on [low, high]; a single one if the interval is a point.
std::vector<double> chebyshev_points(double low, double high, int count) {
  if (high == low) return {low};
  std::vector<double> points(count);
  for (int k = 0; k < count; ++k) {
    points[k] = (low + high) / 2 + (high - low) / 2 * std::cos(std::numbers::pi * (k + 0.5) / count);
  }
  return points;
}

std::vector<double> lagrange_basis(const std::vector<double>& nodes, double x) {
  std::vector<double> basis(nodes.size(), 1);
  for (std::size_t j = 0; j < nodes.size(); ++j) {
    for (std::size_t k = 0; k < nodes.size(); ++k) {
      if (k != j) basis[j] *= (x - nodes[k]) / (nodes[j] - nodes[k]);
    }
  }
  return basis;
}

double interpolate(const std::array<std::vector<double>, 3>& axes, const std::vector<double>& grid_values,
                   const Point3& point) {
  const auto second = lagrange_basis(axes[1], point[1]);
  const auto third = lagrange_basis(axes[2], point[2]);
  auto value = grid_values.begin();
  double sum = 0;
  for (const double a : lagrange_basis(axes[0], point[0])) {
    for (const double b : second) {
      for (const double c : third) sum += a * b * c * (*value++ - grid_values[0]);
    }
  }
  return grid_values[0] + sum;
}

}  // namespace

std::vector<double> evaluate_nearby(const std::function<double(const Point3&)>& function,
                                    const std::vector<Point3>& points, double tolerance) {
  const auto directly = [&](const std::vector<Point3>& where) {
    std::vector<double> values(where.size());
    parallel_for(std::ssize(where), [&](Index k) { values[k] = function(where[k]); });
    return values;
  };
  if (points.empty()) return {};
  // The cheaper interpolant is tried first. A grid needs (degree + 1)^3 values, so one beyond these would
  // seldom be cheaper than the points themselves.
  constexpr int low_degree = 5;
  constexpr int high_degree = 9;
  for (const int degree : {low_degree, high_degree}) {
    std::array<std::vector<double>, 3> axes;
    std::vector<Point3> checks;  // the outermost points, where an interpolant is at its worst
    for (int axis = 0; axis < 3; ++axis) {
      const auto [low, high] = std::minmax_element(
          points.begin(), points.end(), [&](const Point3& a, const Point3& b) { return a[axis] < b[axis]; });
      axes[axis] = chebyshev_points((*low)[axis], (*high)[axis], degree + 1);
      checks.insert(checks.end(), {*low, *high});
    }
    std::vector<Point3> grid;
    for (const double a : axes[0]) {
      for (const double b : axes[1]) {
        for (const double c : axes[2]) grid.push_back({a, b, c});
      }
    }
    // Interpolation must save at least half of the evaluations.
    if (2 * grid.size() > points.size()) break;
    const std::vector<double> grid_values = directly(grid);
    const std::vector<double> truth = directly(checks);
    const auto [least, most] = std::minmax_element(truth.begin(), truth.end());
    bool matches = true;
    for (std::size_t k = 0; k < checks.size(); ++k) {
      const double error = std::abs(interpolate(axes, grid_values, checks[k]) - truth[k]);
      matches = matches && error <= tolerance * (*most - *least);
    }
    if (!matches) continue;
    std::vector<double> values(points.size());
    std::transform(points.begin(), points.end(), values.begin(),
                   [&](const Point3& point) { return interpolate(axes, grid_values, point); });
    return values;
  }
  return directly(points);
}

}  // namespace ermine
