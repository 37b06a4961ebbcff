#include <ermine/infer/assumptions.hpp>
#include <ermine/numerics/gaussian_mixture.hpp>
#include <ermine/numerics/testing.hpp>
#include <ermine/steps/infer_report.hpp>
#include <ermine/steps/step.hpp>

namespace ermine {
namespace {

const TabulatedLaw& standard_normal() {
  static const TabulatedLaw law =
      tabulate_cdf([](double x, bool /*strictly*/) { return normal_cdf(x); }, {-6, -4, -2, 2, 4, 6}, 2e-5);
  return law;
}

/// What the design knows of its covariance and its coefficients.
void add_knowledge(const Run& run, InferOptions& options) {
  const Dataset& data = *run.data;
  options.synthetic = data.truth.has_value();
  options.single_index = run.has_classes() || !has_identity_response(*run.settings.loss) ||
                         (data.truth && data.truth->population.law->additive_noise() == nullptr);
  if (!data.covariance.empty()) options.covariance = as_matrix(data.covariance);
  if (data.truth) {
    const double row_power = data.truth->population.scale.mean_square;
    if (data.covariance.empty()) options.covariance = Matrix::Ones(data.train.x.columns(), 1);
    options.covariance *= row_power;
    options.beta = as_vector(data.truth->beta);
    options.signal = data.truth->population.signal * std::sqrt(row_power);
  } else if (!data.planted_beta.empty()) {
    options.beta = as_vector(data.planted_beta);
    const Eigen::ArrayXd signals = as_matrix(data.train.x) * options.beta;
    options.signal = std::sqrt((signals - (run.settings.intercept ? signals.mean() : 0)).square().mean());
  }
}

/// Under a penalty every level has a column. An interval is for a level's difference from a reference, whose
/// column is set aside: the first level that has two complete rows, since no interval can rest on fewer.
/// Without an intercept, the first category stands in for it and keeps them all.
std::vector<Index> reference_features(const Run& run) {
  const Dataset& data = *run.data;
  const auto is_usable = [&](Index j) {
    Index rows = 0;
    for (Index i = 0; i < data.train.x.rows() && rows < 2; ++i)
      rows += data.train.x(i, j) == 1 && (data.filled.empty() || data.filled[i] == 0) ? 1 : 0;
    return rows == 2;
  };
  std::vector<Index> features;
  const Index count = std::ssize(data.origins);
  for (Index first = 0; first < count; ++first) {
    const FeatureOrigin& origin = data.origins[first];
    if (origin.kind != FeatureOrigin::Kind::level || origin.level != origin.reference) continue;
    const auto in_category = [&](Index j) { return j < count && data.origins[j].column == origin.column; };
    Index j = first;
    while (in_category(j) && !is_usable(j)) ++j;
    features.push_back(in_category(j) ? j : first);
  }
  if (!run.settings.intercept && !features.empty()) features.erase(features.begin());
  return features;
}

void report_coverage(const Intervals& found, double level, Value& summary, Results& results) {
  // A z score is covered where its own test would not reject.
  const auto known = found.z_score.array().isFinite();
  const Eigen::ArrayXd p_values =
      found.z_score.binaryExpr(found.dof, [](double z, double dof) { return two_sided_p(z, dof); });
  const auto share = [&](const auto& among) {
    return static_cast<double>((p_values >= 1 - level && among).count()) /
           static_cast<double>((known && among).count());
  };
  summary.set("coverage_zero", share(found.beta.array() == 0));
  summary.set("coverage_nonzero", share(found.beta.array() != 0));
  results.headlines.insert(results.headlines.end(), {"infer.coverage_zero", "infer.coverage_nonzero"});
  for (const auto& [name, values] :
       {std::pair{"z_score", &found.z_score}, {"xi", &found.xi}, {"xi_prime", &found.xi_prime}}) {
    if (values->size() == 0 || (values == &found.xi_prime && found.method == "published")) continue;
    results.comparison(name) = {name, sorted_values(in(*values)), standard_normal(), "standard normal"};
  }
}

class InferStep : public Step {
 public:
  explicit InferStep(Params& params) {
    options_.level = params.real("level", 0.95, {0, 1, true}, "of the intervals");
    options_.method =
        params.pick<InferMethod>("method", {"auto", "deletions", "known", "published", "projected", "nodewise"},
                                 "where the intervals come from");
    options_.trace = params.pick<TraceMethod>("trace", {"closed_form", "jacobian", "finite_differences"},
                                              "how the trace is found");
  }

  void compute(Run& run) override {
    InferOptions options = options_;
    add_knowledge(run, options);
    options.scaling = run.scaling_options();
    options.groups = run.groups;
    options.references = reference_features(run);
    for (Index i = 0; i < std::ssize(run.data->filled); ++i) {
      if (run.data->filled[i] != 0) options.left_out.push_back(i);
    }
    const auto intervals = [&] { return infer(*run.model, *run.fitted, view_of(run.data->train), options); };
    found_.emplace(
        InferFindings{options.level, intervals(), {}, options.references, std::ssize(options.left_out)});
    if (!options.synthetic && run.groups.empty()) {
      found_->like_groups =
          columns_like_groups(as_matrix(run.data->train.x), run.model->problem.slopes(run.fitted->z));
    }
    if (run.listed_rows.empty()) return;
    std::vector<Index> both;
    std::set_union(options.left_out.begin(), options.left_out.end(), run.listed_rows.begin(),
                   run.listed_rows.end(), std::back_inserter(both));
    options.left_out = std::move(both);
    found_->without_listed = intervals();
  }

  void report(const Run& run, Value& summary, Results& results) const override {
    const Intervals& all = found_->all;
    const FitResponse& response = all.response;
    summary.set("method", all.method);
    summary.set("rows", all.rows);
    summary.set("groups", all.groups);
    summary.set("repeated_rows", all.copies);
    summary.set("n_hat", response.n_hat);
    summary.set("df", response.df);
    summary.set("trace", response.trace);
    summary.set("v_hat", response.v_hat);
    summary.set("noise_scale", std::sqrt(response.v_hat / static_cast<double>(all.rows)));
    summary.set("risk", response.risk);
    summary.set("absolute_risk", response.absolute_risk);
    if (all.direction) summary.set("index_scale", all.index_scale);
    results.headlines.insert(results.headlines.end(),
                             {"infer.n_hat", "infer.df", "fit.active", "infer.noise_scale"});
    tabulate_intervals(run, *found_, results.table("coefficients"));
    describe_intervals(run, *found_, summary, results);
    if (all.z_score.size() > 0) report_coverage(all, options_.level, summary, results);
  }

 private:
  InferOptions options_;
  std::optional<InferFindings> found_;
};

}  // namespace

std::unique_ptr<Step> infer_step(Params& options, const Settings& /*settings*/) {
  return std::make_unique<InferStep>(options);
}

}  // namespace ermine
