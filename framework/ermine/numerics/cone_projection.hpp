#pragma once

#include <ermine/numerics/dense.hpp>

namespace ermine {

/// The nearest point to `point` in the cone {d : a.d >= 0 for each of the rows a}.
///
/// That point is `point` + sum_j u_j a_j for the u >= 0 that makes it shortest, so this is least squares with
/// non-negative unknowns, solved by Lawson and Hanson's active-set method. Every round shortens the sum. Once
/// it is shorter than `short_enough`, the answer is known to be so too, and the zero vector is returned.
Vector project_on_cone(const Matrix& rows, const Vector& point, double short_enough);

}  // namespace ermine
