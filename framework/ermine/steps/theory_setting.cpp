#include <ermine/numerics/factor.hpp>
#include <ermine/steps/theory_setting.hpp>

namespace ermine {
namespace {

Population gaussian_reference(const Run& run) {
  const Dataset& data = *run.data;
  const auto refuse = [](const std::string& what) {
    throw InputError("", "the theory has no Gaussian reference for this file: " + what,
                     "Remove the step 'theory'");
  };
  if (run.has_classes() || !data.train.weights.empty()) refuse("it needs numeric labels and no weights");
  const Index rows = data.train.x.rows() + data.test.x.rows();
  if (rows <= data.train.x.columns() + 1)
    refuse("least squares needs more rows than features to show the noise");
  Matrix x(rows, data.train.x.columns());
  std::vector<double> y = data.train.y;
  y.insert(y.end(), data.test.y.begin(), data.test.y.end());
  x.topRows(data.train.x.rows()) = as_matrix(data.train.x);
  if (!data.test.y.empty()) x.bottomRows(data.test.x.rows()) = as_matrix(data.test.x);

  const Model model({{x.data(), rows, x.cols()}, y}, run.settings.loss,
                    std::make_shared<ElasticPenalty>(ElasticWeights{}), {});
  const Problem& problem = model.problem;
  Matrix basis = problem.x();
  Factor::of(basis, problem.weights, problem.on_penalised(0)).value().whiten(basis);
  const Vector residuals = problem.y - basis * (basis.transpose() * problem.y);
  const double noise = residuals.squaredNorm() / static_cast<double>(rows - problem.columns());
  const double signal = (problem.y.array() - problem.y.mean()).square().mean() - noise;
  if (!(signal > 0)) refuse("its features explain none of the labels' variance");
  return {gaussian_noise_law(std::sqrt(noise)), Distribution::constant(1), std::sqrt(signal)};
}

}  // namespace

void require_theory_applies(const Params& options, const Settings& settings) {
  const auto outside = [&](const std::string& what, const std::string& remedy) {
    options.refuse("", what + " lies outside the theory", remedy + ", or remove the step 'theory'");
  };
  if (!ridge_strength(*settings.penalty)) outside("a penalty that is not quadratic", "Use ridge or none");
  if (!settings.population) {
    if (settings.labels() != Labels::real) outside("a file of classes or counts", "Use a synthetic design");
    if (!settings.standardize) outside("a file that is not standardised", "Set 'standardize: true'");
    return;
  }
  if (!settings.population->isotropic)
    outside("a covariance other than the identity", "Use 'covariance: identity'");
  if (settings.intercept || settings.standardize) outside("an intercept or standardising", "Set both to false");
  if (!settings.design->alpha() || std::isnan(settings.population->signal)) {
    options.refuse("", "the theory needs alpha and the length of beta",
                   "Give the design 'd', or beta a 'norm'");
  }
}

TheorySetting theory_setting(const Run& run) {
  const Settings& settings = run.settings;
  const double lambda = ridge_strength(run.model ? *run.model->problem.penalty : *settings.penalty).value();
  if (!run.data) return {settings.loss, settings.population.value(), settings.design->alpha().value(), lambda};
  const double alpha =
      static_cast<double>(run.data->train.x.rows()) / static_cast<double>(run.data->train.x.columns());
  return {settings.loss, run.data->truth ? run.data->truth->population : gaussian_reference(run), alpha,
          lambda};
}

}  // namespace ermine
