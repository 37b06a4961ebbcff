#pragma once

#include <ermine/deletion/group_step.hpp>
#include <ermine/infer/response.hpp>

namespace ermine {

enum class InferMethod { automatic, deletions, known, published, projected, nodewise };

struct InferOptions {
  InferMethod method = InferMethod::automatic;
  TraceMethod trace = TraceMethod::closed_form;
  double level = 0.95;
  /// The rows come from a synthetic design. It meets the de-biased methods' assumptions, or is there to show
  /// what happens when it does not, so they are not checked.
  bool synthetic = false;
  bool single_index = false;  ///< the label depends on x.beta through a law that the loss need not match
  ScalingOptions scaling;
  Groups groups;                  ///< of rows that may depend on each other; empty if none do
  std::vector<Index> left_out;    ///< rows that must have no say
  std::vector<Index> references;  ///< features of the levels that other levels are compared with
  Matrix covariance;              ///< in the user's units: d x d, or d x 1 for a diagonal one; empty if unknown
  Vector beta;                    ///< the truth in the user's units, if known
  double signal = 1;              ///< the standard deviation of x.beta
};

/// Why a coefficient has no interval.
enum class Withheld {
  no,
  not_estimated,   ///< a constant column, a reference level, or an intercept that the method does not cover
  undetermined,    ///< it has no finite estimate, or only a combination of it with others has
  rests_on_one,    ///< it has none once a single row or group is deleted
  no_residuals,    ///< the rows that determine it are fitted exactly
  few_rows,        ///< its feature's variance comes from a few rows
  unequal_spread,  ///< the errors are much larger where its feature is large
};

/// How the penalised fit responds to its labels: the quantities of Bellec, Shen and Zhang.
struct FitResponse {
  double n_hat = undefined;  ///< the sum of l'': for Huber, the rows in its quadratic zone
  double df = undefined;
  double trace = undefined;
  double v_hat = undefined;
  double risk = undefined;  ///< the estimated mean squared test error, for regression
  double absolute_risk = undefined;
};

/// Each vector has an entry for each of the user's features and then one for the intercept, in their units.
struct Intervals {
  explicit Intervals(Index features);

  std::string method = "none";  ///< "none" if there are no intervals
  std::string refusal;          ///< and then why, and what would help
  FitResponse response;
  Index rows = 0;          ///< that the intervals rest on
  Index groups = 0;        ///< among them; 0 if single rows were deleted
  Index copies = 0;        ///< rows that are exact copies of others, and were deleted together with them
  Index approximated = 0;  ///< deletions that got one step only, on very tall data

  /// The estimates centre on mu beta, where x.beta has unit variance, so only their direction has a meaning.
  bool direction = false;
  double index_scale = undefined;  ///< mu
  bool tests_only = false;         ///< for a direction with heavy-tailed features: p-values, but no intervals

  std::vector<Withheld> withheld;
  Vector estimate;
  Vector standard_error;
  Vector dof;  ///< of the t law that estimate / standard_error follows; infinite for the normal law
  Vector lower;
  Vector upper;
  Vector p_value;
  Vector beta;     ///< the truth, if known; for a direction, with x.beta at unit variance
  Vector z_score;  ///< (estimate - truth) / standard_error
  Vector xi;       ///< the paper's two scores, where the covariance is known too
  Vector xi_prime;

  /// Fills in `lower`, `upper` and `p_value`, and clears the standard errors that are withheld.
  void conclude(double level);
};

/// Chooses a method and applies it. `model` and `fitted` are of all `rows`.
Intervals infer(const Model& model, const Fit& fitted, const RowsView& rows, const InferOptions& options);

}  // namespace ermine
