#include <ermine/problem/kinks.hpp>

namespace ermine {

Vector least_curvatures(const Problem& problem, Index first, In z, const Vector& start, double share) {
  const Index count = std::ssize(z);
  const auto at = [&](In predictions) {
    Vector curvatures(count);
    problem.loss->curvature(predictions, in(problem.y).subspan(first, count), out(curvatures));
    const auto weights = problem.weights.segment(first, count);
    return Vector((weights.array() > 0).select(weights.cwiseProduct(curvatures), 0));
  };
  if (!has_kinks(*problem.loss)) return at(z);
  constexpr double rounding = 1e-12;  // relative; generous for a prediction, which is a long sum
  const Vector margins = rounding * (as_vector(z).cwiseAbs() + problem.y.segment(first, count).cwiseAbs()) +
                         share * (as_vector(z) - start.segment(first, count)).cwiseAbs();
  return at(in(Vector(as_vector(z) - margins))).cwiseMin(at(in(Vector(as_vector(z) + margins))));
}

}  // namespace ermine
