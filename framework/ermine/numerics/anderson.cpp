#include <ermine/numerics/anderson.hpp>

namespace ermine {

Vector Anderson::next(const Vector& point, Vector f) {
  Vector result = point + f;
  if (last_f_.size() > 0) {
    Difference added{f - last_f_, result - last_result_};
    const double whole = added.of_f.norm();
    if (differences_.size() == capacity_) differences_.clear();
    for (const Difference& known : differences_) {
      const double share = dot(in(known.of_f), in(added.of_f));
      add_multiple(-share, in(known.of_f), out(added.of_f));
      add_multiple(-share, in(known.of_result), out(added.of_result));
    }
    // If the older differences all but hold the new one, what is left is f's nonlinearity: start afresh.
    if (const double rest = added.of_f.norm(); rest > 1e-3 * whole) {
      differences_.push_back({added.of_f / rest, added.of_result / rest});
    } else {
      differences_.clear();
    }
  }
  last_f_ = std::move(f);
  last_result_ = result;
  for (const Difference& known : differences_)
    add_multiple(-dot(in(known.of_f), in(last_f_)), in(known.of_result), out(result));
  return result;
}

}  // namespace ermine
