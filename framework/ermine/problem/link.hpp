#pragma once

#include <ermine/problem/problem.hpp>

namespace ermine {

/// How a prediction z gives the mean label. Under `log` and `logit`, exp(coefficient) is a ratio of rates or of
/// odds.
enum class Link { identity, log, logit, other };

/// Found from the loss's mean response, so that a loss from outside gets the same treatment as ours.
Link link_of(const Loss& loss);

/// The mean label at each prediction.
Vector responses(const Loss& loss, const Vector& z);

/// Each row's loss above that of a perfect prediction, without its weight: half its deviance.
Vector excess_losses(const Loss& loss, const Vector& z, const Vector& y);

}  // namespace ermine
