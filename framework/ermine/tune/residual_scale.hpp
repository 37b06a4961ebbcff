#pragma once

#include <ermine/solve/fit.hpp>

namespace ermine {

/// Huber's loss with its bend at this many standard deviations keeps 95% of the efficiency of least squares
/// under normal noise (Huber 1964).
inline constexpr double usual_loss_width = 1.345;

/// The robust scale of a regression's errors on rows that it has not seen, in the label's unit. It comes from
/// ridge fits with `unit_loss`, a robust loss of width 1, so it depends neither on gross errors nor on the
/// penalty that the user will choose.
double residual_scale(const RowsView& rows, const std::shared_ptr<const Loss>& unit_loss, bool intercept);

}  // namespace ermine
