#include <ermine/model/least_squares.hpp>
#include <ermine/numerics/factor.hpp>
#include <ermine/problem/gradient.hpp>
#include <ermine/solve/compressed.hpp>

namespace ermine {

std::optional<Index> passes_to_compress(const Problem& problem) {
  const Index size = problem.columns();
  // Compressing costs n d^2 and replaces n rows by d. So it is for few columns and many times as many rows, and
  // not for problems so small that a pass costs nothing anyway.
  constexpr int most_columns = 200;
  constexpr int fewest_rows = 1000;
  constexpr int rows_per_column = 20;
  if (!is_quadratic(*problem.loss) || size > most_columns ||
      problem.rows() < fewest_rows + rows_per_column * size)
    return std::nullopt;
  // A rough model of the cost: the gradient and the set-up, and then the Gram matrix.
  constexpr int fixed_passes = 6;
  constexpr int columns_per_pass = 8;
  return fixed_passes + size / columns_per_pass;
}

// With the Hessian R'R and the gradient g at zero, the mean loss is |R w + R^-T g|^2 / 2.
std::optional<Problem> compressed(const Problem& problem) {
  const Index size = problem.columns();
  const auto [z, gradient] = loss_gradient(problem, Vector::Zero(size));
  const std::optional<Factor> factor =
      Factor::of(problem.x(), problem.curvatures(z) / problem.weights.sum(), Vector::Zero(size));
  if (!factor || !factor->well_conditioned()) return std::nullopt;
  Matrix labels = -gradient.transpose();
  factor->whiten(labels);
  const double root = std::sqrt(static_cast<double>(size));
  const Matrix rows = factor->upper().triangularView<Eigen::Upper>();
  return Problem{std::make_shared<Features>(root * rows, problem.intercept()), root * labels.transpose(),
                 Vector::Ones(size), std::make_shared<LeastSquares>(), problem.penalty};
}

}  // namespace ermine
