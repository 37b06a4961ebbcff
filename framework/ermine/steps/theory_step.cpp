#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/steps/step.hpp>
#include <ermine/steps/theory_margins.hpp>
#include <ermine/steps/theory_resolvent.hpp>
#include <ermine/steps/theory_setting.hpp>
#include <ermine/theory/laws.hpp>

namespace ermine {
namespace {

class TheoryStep : public Step {
 public:
  TheoryStep(Params& options, const Settings& settings)
      : is_reference_(!settings.population),
        equations_(options.choice("equations", "corrected", {"corrected", "published"},
                                  "with or without the terms in l'''")),
        with_laws_(options.flag("laws", true, "the whole laws, and not only their moments")),
        hessian_(options),
        margins_(options) {
    require_theory_applies(options, settings);
  }

  [[nodiscard]] bool needs_data() const override { return is_reference_; }

  void compute(Run& run) override {
    limit_.emplace(theory_setting(run), *run.settings.metric,
                   equations_ == "published" ? Equations::published : Equations::corrected);
    if (with_laws_) laws_ = limit_laws(*limit_);
    hessian_.compute(*limit_, run);
    margins_.compute(*limit_, with_laws_);
  }

  void report(const Run& run, Value& summary, Results& results) const override {
    const Limit& limit = *limit_;
    summary.set("equations", equations_);
    summary.set("alpha", limit.setting.alpha);
    summary.set("m", limit.point.m);
    summary.set("q", square(limit.point.m) + square(limit.point.s));
    summary.set("s", limit.point.s);
    summary.set("test_error", limit.error.is_excess() ? undefined : limit.test_error);
    if (limit.error.is_excess()) summary.set("excess_test_error", limit.test_error);
    summary.set("influence_mean", limit.moments.influence_mean);
    summary.set("influence_sd", limit.moments.influence_sd);
    summary.set("influence_skewness", limit.moments.influence_skewness);
    summary.set("dfbeta_mean", limit.moments.dfbeta_mean);
    summary.set("dfbeta_sd", limit.moments.dfbeta_sd);
    summary.set("accuracy", limit.accuracy);
    results.headlines.insert(results.headlines.end(), {"theory.test_error", "theory.influence_mean"});
    report_moments(run, summary, results);
    if (with_laws_) report_laws(summary, results);
    hessian_.report(limit, summary, results);
    margins_.report(summary, results);
    report_distances(summary, results);
  }

 private:
  [[nodiscard]] std::string law_name() const { return is_reference_ ? "Gaussian reference" : "theory"; }

  void report_moments(const Run& run, Value& summary, Results& results) const {
    const Limit& limit = *limit_;
    std::string text = fmt::format(
        "In the {} at alpha = {:.4g}, the {}{} is {:.5g} and a row's influence has mean {:.4g}",
        is_reference_ ? law_name() : "limit", limit.setting.alpha, limit.error.is_excess() ? "excess " : "",
        run.name_of("metric"), limit.test_error, limit.moments.influence_mean);
    if (!std::isnan(limit.moments.influence_sd))
      text += fmt::format(" and standard deviation {:.4g}", limit.moments.influence_sd);
    if (!std::isnan(laws_.harmful_share))
      text += fmt::format("; {:.1f}% of rows do harm", 100 * laws_.harmful_share);
    results.say(Finding::Rank::answer, text + ".");
    if (limit.map.variance < 0) {
      results.failure =
          "the published equations give the influence a negative variance here, so it has no law. Use "
          "'equations: corrected'";
      results.note(results.failure);
    } else if (std::isnan(limit.moments.influence_sd)) {
      results.note("under this noise, influence and dfbeta have infinite variance");
    }
    constexpr double expected_accuracy = 1e-6;  // a worse one is worth a note
    if (limit.accuracy > expected_accuracy)
      results.note(fmt::format("the theory's values are accurate only to about {:.0e} here", limit.accuracy));
    if (!is_reference_) return;
    const double noise = std::sqrt(limit.setting.population.law->additive_noise()->mean_square);
    summary.set("reference", "gaussian");
    summary.set("noise_sd", noise);
    summary.set("signal_sd", limit.setting.population.signal);
    results.note(fmt::format(
        "the law is a Gaussian reference, not a prediction for this file: independent Gaussian features, "
        "with noise {:.3g} times the signal as least squares on all rows suggests",
        noise / limit.setting.population.signal));
  }

  void report_laws(Value& summary, Results& results) const {
    summary.set("harmful_share", laws_.harmful_share);
    if (!laws_.cook.empty()) summary.set("cook_mean", laws_.cook_mean);
    for (const auto& [name, law] : {std::pair{std::string("influence"), &laws_.influence},
                                    {"dfbeta", &laws_.dfbeta},
                                    {"cook", &laws_.cook}}) {
      if (law->empty()) continue;
      for (const double share : {0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99}) {
        summary.entry(name + "_quantiles").set(number_text(share), law->quantile(share));
      }
      summary.set(name + "_law_accuracy", law->accuracy);
      add_law_rows(results, name, *law);
      results.comparison(name).law = *law;
    }
  }

  void report_distances(Value& summary, Results& results) const {
    DataTable table{"", {{"law"}, {"Kolmogorov"}, {"Wasserstein"}}};
    for (Comparison& one : results.comparisons) {
      if (one.law_name != "theory") continue;
      one.law_name = law_name();
      if (!one.has_both()) continue;
      const Distances apart = distances(one.law, one.sorted);
      summary.set(one.quantity + "_kolmogorov", apart.kolmogorov);
      summary.set(one.quantity + "_wasserstein", apart.wasserstein);
      table.columns[0].texts.push_back(one.quantity);
      table.columns[1].numbers.push_back(apart.kolmogorov);
      table.columns[2].numbers.push_back(apart.wasserstein);
    }
    if (table.rows() > 0)
      results.say(Finding::Rank::answer,
                  "Distances between the " + law_name() + " and this run's values:", table);
  }

  bool is_reference_;
  std::string equations_;
  bool with_laws_;
  HessianTheory hessian_;
  MarginTheory margins_;
  std::optional<Limit> limit_;
  LimitLaws laws_;
};

}  // namespace

std::unique_ptr<Step> theory_step(Params& options, const Settings& settings) {
  return std::make_unique<TheoryStep>(options, settings);
}

}  // namespace ermine
