#include <algorithm>

#include <ermine/base/memory.hpp>
#include <ermine/base/random.hpp>
#include <ermine/problem/prox_jacobian.hpp>

namespace ermine {

Vector apply_prox(const Problem& problem, Vector point, double step) {
  const Vector argument = point.head(problem.penalised());
  problem.penalty->prox(in(argument), step, out(point).first(argument.size()));
  return point;
}

double precise_step(const Problem& problem, const Vector& w) {
  const auto rms = problem.features->rms().head(problem.penalised()).array();
  const double largest = rms.maxCoeff();
  const auto own = w.head(rms.size());
  const double by_scale = 1 / (largest * (own.array() != 0).select(rms, largest).minCoeff());
  // A weak penalty needs a longer step, or the prox would hardly differ from the identity.
  constexpr double visible_shrinkage = 1e-4;  // the prox should move w by about this fraction of its size
  constexpr double tiny_penalty = 1e-300;     // avoids 0 / 0
  const double visible = visible_shrinkage * own.squaredNorm() /
                         (std::abs(problem.penalty->value(in(w).first(rms.size()))) + tiny_penalty);
  // A longer step magnifies the gradient's rounding in the prox's argument.
  constexpr double most_lengthening = 1e6;
  return std::clamp(visible, by_scale, most_lengthening * by_scale);
}

ProxJacobian::ProxJacobian(const Problem& problem, const Vector& point, double step) {
  const Index penalised = problem.penalised();
  const auto derivative = [&](const Vector& direction) {
    Vector result(penalised);
    problem.penalty->prox_derivative(in(point).first(penalised), step, in(direction), out(result));
    return result;
  };
  // A coefficient that a random direction does not move is moved by none.
  Vector direction = Vector::Ones(penalised);
  if (!problem.penalty->separable()) Random(0, "jacobian").fill_normal(out(direction));
  const Vector moved = derivative(direction);
  for (Index j = 0; j < penalised; ++j) {
    if (moved[j] != 0) active.push_back(j);
  }
  const Index count = std::ssize(active);
  constexpr int jacobian_copies = 5;  // room for the Jacobian, and for the systems that callers build from it
  require_memory(jacobian_copies * square(static_cast<double>(count)), "", "the penalty's Jacobian");
  matrix.setIdentity(count + problem.columns() - penalised, count + problem.columns() - penalised);
  if (problem.penalty->separable()) {
    for (Index k = 0; k < count; ++k) matrix(k, k) = moved[active[k]];
  } else {
    for (Index k = 0; k < count; ++k)
      matrix.row(k).head(count) = derivative(Vector::Unit(penalised, active[k]))(active);
  }
  if (problem.intercept()) active.push_back(penalised);
}

}  // namespace ermine
