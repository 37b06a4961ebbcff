#include <ermine/numerics/secant_memory.hpp>

namespace ermine {

void SecantMemory::remember(Vector step, Vector change) {
  const double curvature = dot(in(step), in(change));
  if (!(curvature > 0)) return;
  if (pairs_.size() == capacity_) pairs_.pop_front();
  pairs_.push_back({std::move(step), std::move(change), curvature});
}

Vector SecantMemory::step(const Vector& gradient, const std::function<void(Vector&)>& initial) const {
  Vector result = -gradient;
  std::vector<double> shares(pairs_.size());
  for (std::size_t k = pairs_.size(); k-- > 0;) {
    shares[k] = dot(in(pairs_[k].step), in(result)) / pairs_[k].curvature;
    add_multiple(-shares[k], in(pairs_[k].change), out(result));
  }
  initial(result);
  for (std::size_t k = 0; k < pairs_.size(); ++k) {
    const Pair& pair = pairs_[k];
    add_multiple(shares[k] - dot(in(pair.change), in(result)) / pair.curvature, in(pair.step), out(result));
  }
  return result;
}

}  // namespace ermine
