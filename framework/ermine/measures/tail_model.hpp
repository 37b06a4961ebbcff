#pragma once

#include <ermine/numerics/dense.hpp>

namespace ermine {

/// Whether some of these errors are far beyond what standard normal noise gives.
bool has_long_tail(const Vector& errors);

/// Gives the chance that each error is gross. It tells gross errors from a heavy tail. `errors` have their
/// centre at 0 and one spread, of about 1.
///
/// On each side of 0, sound errors follow Student's t, anywhere from 2 degrees of freedom to the normal law, at
/// a scale of at least `least_scale`. A share eps of the labels is wrong, with errors of any size. The degrees
/// of freedom, the scale and eps are not estimated but averaged over, by their posterior, since a few hundred
/// rows cannot show how heavy a tail is. The file has a sign of wrong labels only if that average gives its
/// largest error a small tail probability, allowing for the number of rows.
Vector doubt_errors(const Vector& errors, double least_scale);

}  // namespace ermine
