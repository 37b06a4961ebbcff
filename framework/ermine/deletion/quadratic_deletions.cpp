#include <ermine/base/parallel.hpp>
#include <ermine/base/progress.hpp>
#include <ermine/deletion/deletion.hpp>
#include <ermine/numerics/factor.hpp>

namespace ermine {

bool suits_quadratic_deletions(const Problem& problem) {
  // Leverage comes from a Pade approximant whose relative error is at most 1 / (2 n)^2: below 1e-7 from here
  // on.
  constexpr Index fewest_rows = 1600;
  if (!is_quadratic(*problem.loss) || !problem.equal_weights()) return false;
  if (problem.rows() < fewest_rows || problem.features->wide()) return false;
  const double curvature = problem.curvatures(Vector::Zero(problem.rows())).maxCoeff() / problem.weights[0];
  const double largest_diagonal =
      curvature * square(problem.features->rms().head(problem.penalised()).maxCoeff());
  // Keeps the condition number below about 1000 d, so an inverse loses few digits.
  constexpr double least_ridge_share = 1e-3;
  return ridge_strength(*problem.penalty).value_or(0) > least_ridge_share * largest_diagonal;
}

// Every deletion has the summed penalty mu = lambda (n - 1). With M the Hessian under it, w0 its minimum over
// all rows and a = M^-1 x_i, the deletion is w0 + a l'(x_i.w0) / (1 - c x_i.a).
Vector quadratic_deletions(const Problem& problem, Fit& fitted, const DeletionSink& sink) {
  const double share =
      ridge_strength(*problem.penalty).value() * problem.weights[0];  // one row's part of the penalty
  const double ridge = share * static_cast<double>(problem.rows() - 1);
  const Vector curvatures = problem.curvatures(fitted.z);
  Matrix inverse = weighted_gram(problem.x(), curvatures);
  inverse.diagonal() += problem.on_penalised(ridge);
  const double largest_diagonal = inverse.diagonal().maxCoeff();
  if (!invert_in_place(inverse)) throw ComputeError("the Hessian is singular. Standardise the features");
  // Each gains a factor of n, as M is within 1 / n of the fit's Hessian. With n at least 1600, three gain over
  // nine digits.
  constexpr int polishing_steps = 3;
  for (int step = 0; step < polishing_steps; ++step) {
    const Vector of_loss = problem.weights.sum() * loss_gradient(problem, fitted.w).gradient;
    fitted.w -= inverse * (of_loss + problem.on_penalised(ridge + share).cwiseProduct(fitted.w));
  }
  fitted.z = problem.x() * fitted.w;
  const Vector pull = problem.on_penalised(share).cwiseProduct(fitted.w);
  const Vector shift = inverse * pull;  // w0 - w

  Vector leverage(problem.rows());
  Progress progress("deleting rows", problem.rows());
  constexpr int block_rows = 512;  // enough for a fast product, and a block of changes stays small
  parallel_blocks(problem.rows(), block_rows, [&](Index first, Index size) {
    const auto rows = problem.x().middleRows(first, size);
    DeletionBlock block{std::vector<Index>(size), rows * inverse, Vector(size), Vector(size)};
    const Vector moves = rows * shift;
    const Vector moved = fitted.z.segment(first, size) + moves;
    Vector slopes(size);
    problem.loss->slope(in(moved), in(problem.y).subspan(first, size), out(slopes));
    for (Index k = 0; k < size; ++k) {
      const Index i = block.rows[k] = first + k;
      auto change = block.changes.row(k);
      const double reach = change.dot(rows.row(k));
      const double length = change.head(problem.penalised()).squaredNorm();
      const double gap = 1 - curvatures[i] * reach;
      // x'(M + share I)^-1 x, from its value and derivative at share = 0
      leverage[i] = reach > 0 ? curvatures[i] * reach / (1 + share * length / reach) : 0;
      // An inverse is off by a few roundings times its condition number, and the division by 1 - leverage
      // magnifies that.
      constexpr int roundings = 4;
      block.inexactness[k] =
          roundings * epsilon * largest_diagonal * (1 / ridge + curvatures[i] * length / gap);
      const double force = problem.weights[i] * slopes[k] / gap;
      change = force * change + shift.transpose();
      const double energy = force * force * reach + 2 * force * moves[k] + shift.dot(pull);  // change' M change
      block.movement[k] =
          movement_from(problem, energy, ridge * change.head(problem.penalised()).squaredNorm(), curvatures[0]);
    }
    sink(block);
    progress.advance(size);
  });
  return leverage;
}

}  // namespace ermine
