#include <ermine/numerics/ranks.hpp>
#include <ermine/tune/residual_scale.hpp>
#include <ermine/tune/wild_rows.hpp>

namespace ermine {
namespace {

/// The scale is only a tuning constant, so it need not be known better than this.
constexpr double settled_change = 0.1;
constexpr int most_rounds = 6;
/// With fewer rows no fit is tried, and the labels' own spread stands in.
constexpr Index fewest_rows = 6;
/// If the errors shrink to this share of the labels' spread, the fit is exact, and any width will do.
constexpr double least_share_of_spread = 1e-4;
/// With so many rows for each coefficient, a penalty hardly changes the errors, and is not tuned.
constexpr Index plenty_of_rows = 20;
constexpr double faint_ridge = 1e-4;
constexpr Index strengths_tried = 8;

}  // namespace

double residual_scale(const RowsView& rows, const std::shared_ptr<const Loss>& unit_loss, bool intercept) {
  const Vector labels = as_vector(rows.y);
  const double spread = robust_spread(labels);
  if (spread == 0) return 1;
  if (labels.size() < fewest_rows) return spread;
  const Model model(rows, unit_loss, std::make_shared<ElasticPenalty>(ElasticWeights{0, 1}),
                    {.intercept = intercept, .standardize = true, .may_hold_errors = true});
  Problem problem = OtherRows(model.problem, rows_of(model.scaling.wild())).problem;
  if (problem.penalised() == 0) return spread;
  const Vector y = problem.y;
  TuneOptions options{.exact = false, .count = strengths_tried};
  if (problem.rows() >= plenty_of_rows * problem.columns()) options.factors = {faint_ridge};

  // A loss of width delta on y is the unit loss on y / delta. Each round's errors give the next round's width.
  double scale = spread;
  for (int round = 0; round < most_rounds; ++round) {
    const double width = usual_loss_width * scale;
    problem.y = y / width;
    const Vector unseen = tune(problem, LossAsMetric(), options).predictions;
    const double found =
        std::max(width * robust_scale((problem.y - unseen).cwiseAbs()), least_share_of_spread * spread);
    const bool settled = std::abs(found - scale) < settled_change * scale;
    scale = found;
    if (settled) break;
  }
  return scale;
}

}  // namespace ermine
