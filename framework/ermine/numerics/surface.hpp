#pragma once

#include <array>
#include <functional>
#include <vector>

#include <ermine/base/api.hpp>

namespace ermine {

using Point3 = std::array<double, 3>;

/// A costly smooth function at many nearby points. Where a Chebyshev interpolant on their bounding box is
/// cheaper and matches the function to `tolerance` of its range, it stands in; else each point is evaluated.
ERMINE_API std::vector<double> evaluate_nearby(const std::function<double(const Point3&)>& function,
                                               const std::vector<Point3>& points, double tolerance);

}  // namespace ermine
