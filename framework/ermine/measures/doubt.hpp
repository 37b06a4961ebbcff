#pragma once

#include <ermine/problem/problem.hpp>

// Which labels behave like wrong ones. A label can be improbable without being wrong: a rare class always is.
// So each rule first asks whether the file as a whole has more surprises than a sound model would give.
namespace ermine {

struct Doubts {
  /// For each row, the chance that its label is wrong. It is 0 throughout unless the file shows a sign of wrong
  /// labels, and undefined where there is no prediction.
  Vector chances;
  bool long_tail =
      false;  ///< some errors are far beyond what normal noise gives, whether or not they are wrong
};

/// A label is doubtful if it is more likely wrong than right.
inline constexpr double doubtful_chance = 0.5;

/// The chances for labels of -1 and +1, with scores z from fits that never saw them. With share_y the share of
/// class y,
///
///     clean = sigmoid(y (a z + b)),     P(y | z) = (1 - eps) clean + eps share_y,
///
/// where a >= 0, b and eps have the greatest likelihood. The chance is eps share_y (1 - clean) / P(y | z).
Vector doubt_classes(const Vector& scores, const Vector& labels);

/// Rows with what fits that never saw them say of their labels.
struct UnseenRows {
  const Problem& problem;
  Vector predictions;
  Vector leverage;
  double weight_unit = 1;  ///< what the problem's weights are multiplied by to give the user's
};

/// For quantities and counts. The errors are put on one scale (count_scores.hpp, spread_model.hpp), and then
/// set against a tail whose weight is learnt from them (tail_model.hpp).
Doubts doubt_quantities(const UnseenRows& rows);

}  // namespace ermine
