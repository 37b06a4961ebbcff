#include <ermine/base/text.hpp>
#include <ermine/model/population_error.hpp>
#include <ermine/spec/settings.hpp>

namespace ermine {
namespace {

std::string labels_text(Labels labels) {
  if (labels == Labels::binary) return "two classes";
  return labels == Labels::count ? "counts" : "real labels";
}

void check_pairing(const Settings& settings, const Params& spec) {
  const LossTraits loss = settings.loss->traits();
  if (loss.decreasing && settings.intercept) {
    spec.refuse("loss", "this loss falls for ever as the intercept grows, so there is no finite fit",
                "Set 'intercept: false'");
  }
  if (loss.labels == Labels::count && settings.metric->traits().needs_two_classes) {
    spec.refuse("metric", "this metric needs two classes, and the loss is for counts",
                "Use the metric loss, mse or mae");
  }
  if (loss.labels != Labels::count && settings.metric->traits().needs_counts) {
    spec.refuse("metric", "this metric is for counts, and the loss is not",
                "Use a loss for counts, or another metric");
  }
  if (!settings.population) return;
  const Labels given = settings.population->law->labels();
  if (loss.labels != Labels::real && loss.labels != given) {
    spec.refuse("loss",
                "this loss needs " + labels_text(loss.labels) + ", and the design gives " + labels_text(given),
                "Choose another loss, or another 'link' in the design");
  }
  if (settings.metric->traits().needs_two_classes && given != Labels::binary) {
    spec.refuse("metric", "this metric needs two classes, and the design gives " + labels_text(given),
                "Use the metric mse, mae or loss");
  }
  if (!PopulationError(*settings.metric, *settings.loss, *settings.population).exists()) {
    spec.refuse("design", "with an unbounded row scale, labels that grow exponentially have an infinite mean",
                "Use a discrete 'scale', or another 'link'");
  }
}

}  // namespace

Settings::Settings(Params& spec, const PluginSource& plugins)
    : seed(spec.integer("seed", 0, non_negative, "of every random stream")),
      design(spec.plugin<Design>("design", "", "where the rows come from")),
      loss(spec.plugin<Loss>("loss", "", "the model's loss")),
      penalty(spec.plugin<Penalty>("penalty", default_penalty, "the penalty on the coefficients")),
      metric(spec.plugin<Metric>("metric", design->default_metric(loss->traits()), "the test error")),
      population(design->population()),
      intercept(spec.flag("intercept", !population, "an unpenalised constant term")),
      standardize(spec.flag("standardize", !population, "penalise each feature at unit scale")) {
  error_rate = Params({}, "", &plugins).plugin<Metric>("metric", error_rate_metric, "");
  check_pairing(*this, spec);
}

}  // namespace ermine
