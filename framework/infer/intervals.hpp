#pragma once

#include <ermine/infer/debias.hpp>

namespace ermine {

enum class InferMethod { automatic, known, published, projected, nodewise };

struct InferOptions {
  InferMethod method = InferMethod::automatic;
  TraceMethod trace = TraceMethod::closed_form;
  double level = 0.95;
  bool direction = false;  ///< the labels follow a single-index model, so only beta's direction has a meaning
  Matrix covariance;       ///< in the user's units: d x d, or d x 1 for a diagonal one; empty if unknown
  Vector beta;  ///< the truth in the user's units, if known; for a direction, with x.beta at unit variance
};

/// Each vector has an entry for each of the user's features, in their units, and is empty if there are no
/// intervals.
struct Intervals {
  double n_hat = 0;  ///< the sum of l'': for Huber, the rows in its quadratic zone
  double df = 0;
  double trace = 0;
  double v_hat = 0;
  double risk = undefined;  ///< the estimated mean squared test error, for regression
  double absolute_risk = undefined;
  double index_scale = undefined;  ///< mu, for a direction

  std::string method;           ///< "none" if there are no intervals
  std::string refusal;          ///< and then why, and what would help
  double critical = undefined;  ///< an interval's half-width, in standard errors
  bool tests_only = false;      ///< for a direction with heavy-tailed features: p-values, but no intervals
  Index withheld = 0;           ///< features that rest on too few rows for even a test
  Index repeats = 0;            ///< rows that were left out as repeats of others
  Vector debiased;
  Vector standard_error;
  Vector lower;
  Vector upper;
  Vector p_value;
  Vector z_score;  ///< (debiased - truth) / standard_error, where beta is known
  Vector xi;       ///< the paper's two scores, where the covariance is known too
  Vector xi_prime;
};

/// The rows must have equal weights.
Intervals infer(const Model& model, const Fit& fitted, const InferOptions& options);

}  // namespace ermine
