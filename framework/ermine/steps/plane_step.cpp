#include <numbers>

#include <fmt/format.h>

#include <ermine/deletion/additions.hpp>
#include <ermine/steps/run.hpp>
#include <ermine/steps/step.hpp>

namespace ermine {
namespace {

/// Cui's figure 5: the change in test error from adding one point of the plane of beta and w, labelled by beta.
class PlaneStep : public Step {
 public:
  PlaneStep(Params& options, const Settings& settings)
      : where_(options.where()),
        lambda_(options.real("lambda", 0.01, positive,
                             "ridge strength of beta, where it is fitted on reference rows")),
        points_(options.integer("points", 60, {2, 400}, "along each axis")),
        reach_(options.real("reach", 2, positive,
                            "of the axes, in root mean squares of the rows' margins along beta")) {
    if (settings.intercept || settings.standardize || settings.loss->traits().labels != Labels::binary ||
        !(ridge_strength(*settings.penalty).value_or(0) > 0)) {
      options.refuse("", "'plane' is for a classifier through the origin, with a ridge penalty",
                     "Set 'intercept' and 'standardize' to false");
    }
  }

  void compute(Run& run) override {
    if (!run.test_error) throw InputError(where_, "'plane' needs a test error", "Give test rows");
    const Problem& problem = run.model->problem;
    const Fit polished = fit(problem, to_rounding, run.fitted->w);
    const Vector along = true_direction(run)(run.model->scaling.kept()).normalized();
    const Vector across = (polished.w - polished.w.dot(along) * along).normalized();
    angle_ = std::atan2(polished.w.dot(across), polished.w.dot(along));
    radius_ = reach_ * std::sqrt((problem.x() * along).cwiseAbs2().mean());
    const Vector axis = Vector::LinSpaced(points_, -radius_, radius_);
    first_ = axis.replicate(points_, 1);
    second_ = axis.transpose().replicate(points_, 1).reshaped();
    const Vector labels = (first_.array() > 0).select(Vector::Ones(first_.size()), -1);
    const Matrix changes =
        additions(problem, polished, first_ * along.transpose() + second_ * across.transpose(), labels);
    influence_ = -static_cast<double>(problem.rows() + 1) *
                 run.test_error->drops(polished.w, run.test_error->digest(polished.w, changes)).drop;
  }

  void report(const Run& run, Value& summary, Results& results) const override {
    const Eigen::ArrayXd disputed =
        ((std::cos(angle_) * first_ + std::sin(angle_) * second_).array() * first_.array() < 0).cast<double>();
    constexpr int twentieth = 20;  // as the sentence below says
    const std::vector<Index> strongest = greatest(influence_.cwiseAbs(), 1 + influence_.size() / twentieth);
    const std::vector<Index> best = least(influence_, 1 + influence_.size() / twentieth);

    summary.set("angle_degrees", angle_ * 180 / std::numbers::pi);
    summary.set("disputed_share", disputed.mean());
    summary.set("strongest_disputed_share", disputed(strongest).mean());
    summary.set("most_helpful_disputed_share", disputed(best).mean());
    summary.set("mean_disputed", (influence_.array() * disputed).sum() / disputed.sum());
    summary.set("mean_elsewhere", (influence_.array() * (1 - disputed)).sum() / (1 - disputed).sum());
    results.table("plane").columns = {{"along_beta", to_std(first_)},
                                      {"across", to_std(second_)},
                                      {"disputed", to_std(disputed)},
                                      {"influence", to_std(influence_)}};
    results.say(Finding::Rank::answer,
                fmt::format("w and beta are {:.1f} degrees apart, and disagree on {:.0f}% of the plane. That "
                            "part holds {:.0f}% of the twentieth of points "
                            "with the largest influence, and {:.0f}% of the most helpful twentieth.",
                            angle_ * 180 / std::numbers::pi, 100 * disputed.mean(),
                            100 * disputed(strongest).mean(), 100 * disputed(best).mean()));
    const double end = radius_ / std::max(std::abs(std::sin(angle_)), std::abs(std::cos(angle_)));
    constexpr int boundary_colour = 6;  // a place in the palette of output/gnuplot.cpp
    Figure figure{"plane",
                  "n times the change in test " + run.name_of("metric") +
                      " from adding one point, labelled by beta. Blue points help.",
                  "along beta",
                  "across, towards w",
                  {{Series::Style::heat, "", 0, to_std(first_), to_std(second_), {}, {}, to_std(influence_)},
                   {Series::Style::guide, "beta's boundary", boundary_colour, {0, 0}, {-radius_, radius_}},
                   {Series::Style::guide,
                    "w's boundary",
                    2,
                    {end * std::sin(angle_), -end * std::sin(angle_)},
                    {-end * std::cos(angle_), end * std::cos(angle_)}}}};
    figure.value_label = "influence";
    results.figures.push_back(std::move(figure));
  }

 private:
  [[nodiscard]] Vector true_direction(const Run& run) const {
    if (run.data->truth) return as_vector(run.data->truth->beta);
    if (run.data->reference.y.empty())
      throw InputError(where_, "'plane' needs a true beta, or reference rows to fit one on",
                       "Use a synthetic design or 'feature_map'");
    const Model model(view_of(run.data->reference), run.settings.loss,
                      std::make_shared<ElasticPenalty>(ElasticWeights{0, lambda_}), {false, false});
    return model.scaling.to_user(fit(model.problem).w.transpose()).transpose();
  }

  std::string where_;
  double lambda_;
  Index points_;
  double reach_;
  double angle_ = 0;
  double radius_ = 0;
  Vector first_;
  Vector second_;
  Vector influence_;
};

}  // namespace

std::unique_ptr<Step> plane_step(Params& options, const Settings& settings) {
  return std::make_unique<PlaneStep>(options, settings);
}

}  // namespace ermine
