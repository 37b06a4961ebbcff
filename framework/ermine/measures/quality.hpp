#pragma once

#include <ermine/deletion/group_step.hpp>
#include <ermine/model/metric.hpp>
#include <ermine/solve/fit.hpp>

namespace ermine {

/// A model beside one that ignores the features, both on rows that they have not seen.
struct Quality {
  double error = undefined;
  double baseline = undefined;
  /// Whether the model's gain is beyond chance, by a one-sided test at 5% over the rows or groups.
  bool clearly_better = false;
  /// The share by which the error is lower. Undefined for a metric that is not 0 at a perfect prediction.
  double reduction = undefined;
};

/// `unseen` has each row's prediction from the fit without it, or without its group if there are `groups`. Rows
/// without one do not count.
Quality judge_quality(const Problem& problem, const Metric& metric, const Vector& unseen, const Groups& groups);

}  // namespace ermine
