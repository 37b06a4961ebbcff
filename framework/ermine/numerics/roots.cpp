#include <cstdint>

#include <boost/math/tools/toms748_solve.hpp>

#include <ermine/numerics/roots.hpp>

namespace ermine {

double find_root(const std::function<double(double)>& function, double low, double high, int bits) {
  std::uintmax_t most_evaluations = 200;  // only a guard: a smooth function needs about ten
  const auto [left, right] = boost::math::tools::toms748_solve(
      function, low, high, boost::math::tools::eps_tolerance<double>(bits), most_evaluations);
  return (left + right) / 2;
}

}  // namespace ermine
