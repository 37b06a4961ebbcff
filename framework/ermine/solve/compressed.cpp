#include <ermine/model/least_squares.hpp>
#include <ermine/numerics/factor.hpp>
#include <ermine/problem/gradient.hpp>
#include <ermine/solve/compressed.hpp>

namespace ermine {

std::optional<Index> passes_to_compress(const Problem& problem) {
  const Index size = problem.columns();
  if (!is_quadratic(*problem.loss) || size > 200 || problem.rows() < 1000 + 20 * size) return std::nullopt;
  return 6 + size / 8;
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
