#pragma once

#include <cmath>

// glibc has vector versions of these, good to 4 ulp, but announces them only under -ffast-math.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#if __GLIBC_PREREQ(2, 35)
extern "C" {
__attribute__((simd("notinbranch"))) double exp(double) noexcept;
__attribute__((simd("notinbranch"))) double log1p(double) noexcept;
__attribute__((simd("notinbranch"))) double erfc(double) noexcept;
}
#endif
#endif

namespace ermine {

/// Not a constant: the compiler would fold its exponential, and take the exponential of the uncut argument.
inline double decay_limit = 700;

/// exp(-|x|), cut off at 1e-304: an underflow would send the whole vector down a scalar path.
inline double decay(double x) {
  const double size = std::abs(x);
  const double limit = decay_limit;
  return std::exp(-(size > limit ? limit : size));
}

/// log(1 + exp(x)) without overflow.
inline double softplus(double x) { return (x > 0 ? x : 0) + std::log1p(decay(x)); }

/// 1 / (1 + exp(-x)), with full relative precision in both tails.
inline double sigmoid(double x) {
  const double small = decay(x);
  return (x > 0 ? 1 : small) / (1 + small);
}

inline double sigmoid_slope(double x) {
  const double small = decay(x);
  return small / ((1 + small) * (1 + small));
}

inline double square(double x) { return x * x; }

inline double normal_density(double x) { return 0.3989422804014327 * decay(x * x / 2); }

inline double normal_cdf(double x) { return std::erfc(-0.7071067811865476 * x) / 2; }

}  // namespace ermine
