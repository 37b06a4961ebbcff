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
    // If the new difference lies almost in the span of the older ones, what is left of it comes from f's
    // nonlinearity and tells nothing about its slope. Then start afresh.
    constexpr double least_new_part = 1e-3;  // of its length; dividing by less would magnify the nonlinearity
    if (const double rest = added.of_f.norm(); rest > least_new_part * whole) {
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
