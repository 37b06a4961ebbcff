#pragma once

#include <ermine/deletion/leave_one_out.hpp>
#include <ermine/measures/test_error.hpp>

namespace ermine {

/// What deleting each row does. A value is `undefined` where it does not apply, or where `status` is not "ok".
struct RowMeasures {
  Deletions deletions;
  Vector prediction;    ///< x_i.w(i) plus its intercept
  Vector loss;          ///< at that prediction
  Vector influence;     ///< n (Err(w) - Err(w(i))): negative if the row helps
  Vector influence_se;  ///< on test rows
  Vector dfbeta;        ///< n |w - w(i)|^2, without the intercept
  Vector cook;          ///< n |X (w - w(i))|^2 / |X w - y|^2, weighted
  Vector inexactness;
  Vector influence_pooled_se;  ///< see ErrorDrops
  Vector w;                    ///< the fit to rounding, from which the changes are measured
};

struct MeasureOptions {
  LooMethod method = LooMethod::automatic;
  const TestError* test_error = nullptr;  ///< without it there is no influence
  bool cook = false;
  DeletionSink also;  ///< gets each block of changes too
  Team* team = nullptr;
};

RowMeasures measure_rows(const Problem& problem, const Fit& fitted, const MeasureOptions& options);

}  // namespace ermine
