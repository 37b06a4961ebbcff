#pragma once

#include <optional>

#include <ermine/numerics/dense.hpp>

namespace ermine {

/// Solves a square system by LU. Nothing if the matrix's reciprocal condition number is below
/// `least_reciprocal`.
std::optional<Vector> solve_system(Matrix matrix, Vector right, double least_reciprocal = 1e-13);

}  // namespace ermine
