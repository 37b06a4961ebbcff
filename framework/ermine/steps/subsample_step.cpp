
#include <fmt/format.h>

#include <ermine/active/subsample.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/row_choice.hpp>
#include <ermine/steps/run.hpp>
#include <ermine/steps/step.hpp>

namespace ermine {
namespace {

/// Influence is measured on validation rows set aside from the training rows, so the test error has no part in
/// any rule's choice. Every rule chooses among the other training rows.
class SubsampleStep : public Step {
 public:
  explicit SubsampleStep(Params& options)
      : where_(options.where()),
        fractions_(options.reals("fractions", {0.1, 0.2, 0.3, 0.5, 0.7, 0.9, 1}, {0.001, 1},
                                 "shares of the rows to keep")),
        validation_(options.real("validation", 0.25, {0, 1, true},
                                 "share of the training rows on which influence is measured")) {
    if (fractions_.empty()) options.refuse("fractions", "there are no fractions", "Give some");
  }

  void compute(Run& run) override {
    run.prepare_model();
    if (!run.test_error)
      throw InputError(where_, "'subsample' needs a test error to judge by", "Give 'test' or 'holdout'");
    const Problem& whole = run.model->problem;
    Random random(run.settings.seed, "subsample", {run.replicate});
    rows_ = index_range(whole.rows());
    const Index held =
        std::clamp<Index>(std::lround(validation_ * static_cast<double>(whole.rows())), 1, whole.rows() - 1);
    const std::vector<Index> aside = stratified_sample(rows_, in(whole.y), held, random);
    std::erase_if(rows_, [&](Index i) { return std::binary_search(aside.begin(), aside.end(), i); });
    const Problem problem = whole.only(rows_);
    const Matrix x = as_matrix(run.data->train.x)(aside, Eigen::all);
    const Vector y = whole.y(aside);
    const Vector weights = whole.weights(aside);
    const Metric& metric = run.settings.metric->traits().continuous ? *run.settings.metric : own_loss_;
    const auto validation =
        error_on_rows(*run.model, metric, {{x.data(), x.rows(), x.cols()}, in(y), in(weights)});
    const Fit fitted = fit(problem);
    const RowMeasures measures = measure_rows(problem, fitted, {});
    const Vector harm = harm_ranks(problem, *validation, as_vector(fractions_).minCoeff());
    for (std::size_t rule = 0; rule < names_.size(); ++rule) {
      errors_.emplace_back();
      for (const double fraction : fractions_) {
        Problem part = problem;
        kept_.push_back(part.weights = subsample(problem, measures, harm, static_cast<SubsampleRule>(rule),
                                                 fraction, random));
        const Solution solution =
            part.weights.sum() > 0 ? solve(part, fitted.w, default_tolerance) : Solution{};
        errors_.back().push_back(solution.outcome == Outcome::converged ? run.test_error->at(solution.w)
                                                                        : undefined);
      }
    }
  }

  void report(const Run& run, Value& summary, Results& results) const override {
    DataTable& table = results.table("subsample");
    table.set("fraction", fractions_);
    auto kept = kept_.begin();
    for (std::size_t rule = 0; rule < names_.size(); ++rule) {
      table.set(names_[rule], errors_[rule]);
      results.add_curve(summary,
                        {"subsample", "fraction of rows kept", run.name_of("metric"),
                         "subsample." + names_[rule], names_[rule]},
                        fractions_, errors_[rule]);
      results.headlines.push_back(
          fmt::format("subsample.{}.{}", names_[rule], number_text(fractions_[fractions_.size() / 2])));
      for (const double fraction : fractions_) {
        Vector weights = Vector::Zero(run.model->problem.rows());
        weights(rows_) = *kept++;
        run.row_table(results, "kept")
            .set(names_[rule] + "_" + number_text(fraction), run.by_input_row(in(weights)));
      }
    }
    results.say(Finding::Rank::answer,
                "The test " + run.name_of("metric") +
                    " after keeping a fraction of the rows by each rule (kept.csv has the rows' weights):",
                table);
  }

 private:
  LossAsMetric own_loss_;
  std::vector<std::string> names_{"random", "dfbeta", "harmful", "margin"};
  std::string where_;
  std::vector<double> fractions_;
  double validation_;
  std::vector<Index> rows_;
  std::vector<Vector> kept_;
  std::vector<std::vector<double>> errors_;
};

}  // namespace

std::unique_ptr<Step> subsample_step(Params& options, const Settings& /*settings*/) {
  return std::make_unique<SubsampleStep>(options);
}

}  // namespace ermine
