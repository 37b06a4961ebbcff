#pragma once

#include <algorithm>

#include <ermine/problem/problem.hpp>

namespace ermine {

/// The length of a change of w, in its two parts. Large labels can move the intercept a million times further
/// than the penalised coefficients, so one length for both would hide any error in dfbeta.
struct ChangeSize {
  double features = 0;
  double intercept = 0;

  static ChangeSize of(const Problem& problem, const Vector& change);

  [[nodiscard]] double whole() const { return std::hypot(features, intercept); }
  [[nodiscard]] ChangeSize times(double factor) const { return {factor * features, factor * intercept}; }
  [[nodiscard]] ChangeSize at_least(ChangeSize floor) const {
    return {std::max(features, floor.features), std::max(intercept, floor.intercept)};
  }
  [[nodiscard]] ChangeSize capped_at(ChangeSize cap) const {
    return {std::min(features, cap.features), std::min(intercept, cap.intercept)};
  }
};

/// A change tells the typical size only once its error is below this share of it.
inline constexpr double settled_share = 0.1;

/// The median of each part.
ChangeSize median_size(const std::vector<ChangeSize>& sizes);

/// The lower quartile of each part. A block's own median may lie far above that of all rows, where half the
/// rows hardly move w, so this stands for it where nothing else is known.
ChangeSize cautious_size(const std::vector<ChangeSize>& sizes);

/// What the error of a deletion is relative to: the larger of its own change and the typical one. The features'
/// error is set against their own part of that, and the intercept's against the whole.
class ErrorScale {
 public:
  /// `typical` must not overstate the true changes, or it would excuse errors. One-step estimates can do so a
  /// thousand times over, where the loss is nearly flat at the fit.
  ErrorScale(const Vector& w, ChangeSize typical);

  [[nodiscard]] double relative(ChangeSize error, ChangeSize change) const;

 private:
  ChangeSize typical_;
};

}  // namespace ermine
