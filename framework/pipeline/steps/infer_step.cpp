#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/infer/intervals.hpp>
#include <ermine/numerics/gaussian_mixture.hpp>
#include <ermine/numerics/testing.hpp>
#include <ermine/pipeline/run.hpp>
#include <ermine/pipeline/step.hpp>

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
  options.direction = run.has_classes() || !has_identity_response(*run.settings.loss) ||
                      (data.truth && data.truth->population.law->additive_noise() == nullptr);
  if (!data.covariance.empty()) options.covariance = as_matrix(data.covariance);
  double signal = 1;
  if (data.truth) {
    const double row_power = data.truth->population.scale.mean_square;
    if (data.covariance.empty()) options.covariance = Matrix::Ones(data.train.x.columns(), 1);
    options.covariance *= row_power;
    options.beta = as_vector(data.truth->beta);
    signal = data.truth->population.signal * std::sqrt(row_power);
  } else if (!data.planted_beta.empty()) {
    options.beta = as_vector(data.planted_beta);
    const Eigen::ArrayXd signals = as_matrix(data.train.x) * options.beta;
    signal = std::sqrt((signals - (run.settings.intercept ? signals.mean() : 0)).square().mean());
  }
  if (options.direction && signal > 0) options.beta /= signal;
}

class InferStep : public Step {
 public:
  explicit InferStep(Params& params) {
    options_.level = params.real("level", 0.95, {0, 1, true}, "of the intervals");
    options_.method = params.pick<InferMethod>(
        "method", {"auto", "known", "published", "projected", "nodewise"}, "the form of the correction");
    options_.trace = params.pick<TraceMethod>("trace", {"closed_form", "jacobian", "finite_differences"},
                                              "how the trace is found");
  }

  void compute(Run& run) override {
    add_knowledge(run, options_);
    found_ = infer(*run.model, *run.fitted, options_);
  }

  void report(const Run& run, Value& summary, Results& results) const override {
    summary.set("method", found_.method);
    summary.set("n_hat", found_.n_hat);
    summary.set("df", found_.df);
    summary.set("trace", found_.trace);
    summary.set("v_hat", found_.v_hat);
    summary.set("noise_scale",
                std::sqrt(found_.v_hat / static_cast<double>(run.model->problem.rows() - found_.repeats)));
    summary.set("risk", found_.risk);
    summary.set("absolute_risk", found_.absolute_risk);
    summary.set("repeated_rows", found_.repeats);
    if (options_.direction) summary.set("index_scale", found_.index_scale);
    results.headlines.insert(results.headlines.end(),
                             {"infer.n_hat", "infer.df", "fit.active", "infer.noise_scale"});
    if (found_.repeats > 0) {
      results.note(
          fmt::format("{} repeat others, which would make intervals too narrow; 'infer' refits without them",
                      count_of(found_.repeats, "row")));
    }
    if (found_.method == "nodewise")
      results.note(
          "nodewise intervals are rough, and cover less often than their level: see docs/intervals.md");
    if (found_.tests_only) {
      results.note(
          "some features have very heavy tails (kurtosis above 30), where intervals for a direction do not "
          "hold: there are "
          "tests only. Transforming such features, as by a logarithm, helps");
    }
    if (found_.withheld > 0)
      results.note(
          "no test or interval holds for a feature whose variance comes from fewer than about 15 rows, so some "
          "are empty");
    report_coefficients(run, results.table("coefficients"));
    if (found_.method == "none") {
      summary.set("refusal", found_.refusal);
      return results.say(Finding::Rank::answer, "No intervals: " + found_.refusal + ".");
    }
    report_strongest(run, summary, results);
    if (found_.z_score.size() > 0) report_coverage(summary, results);
  }

 private:
  void report_coefficients(const Run& run, DataTable& table) const {
    const auto set = [&](const char* name, const Vector& values) {
      std::vector<double> column(table.rows(), undefined);
      for (Index j = 0, first = run.settings.intercept ? 1 : 0; j < values.size(); ++j) {
        if (table.find("status")->texts[first + j] == "ok") column[first + j] = values[j];
      }
      table.set(name, column);
    };
    set("debiased", found_.debiased);
    set("std_error", found_.standard_error);
    set("lower", found_.lower);
    set("upper", found_.upper);
    set("p_value", found_.p_value);
    table.set("p_holm", holm(table.find("p_value")->numbers));
    table.set("p_bh", benjamini_hochberg(table.find("p_value")->numbers));
    if (options_.direction) {
      set("direction", found_.debiased / found_.index_scale);
      set("direction_lower", found_.lower / found_.index_scale);
      set("direction_upper", found_.upper / found_.index_scale);
    }
    for (const auto& [name, values] : {std::pair{"beta", &options_.beta},
                                       {"z_score", &found_.z_score},
                                       {"xi", &found_.xi},
                                       {"xi_prime", &found_.xi_prime}}) {
      if (values->size() > 0) set(name, *values);
    }
  }

  void report_strongest(const Run& run, Value& summary, Results& results) const {
    const DataTable& table = results.table("coefficients");
    const std::vector<double>& adjusted = table.find("p_holm")->numbers;
    const Index clear =
        std::count_if(adjusted.begin(), adjusted.end(), [&](double p) { return p < 1 - options_.level; });
    summary.set("significant", clear);
    const Vector scores = as_vector(table.find("debiased")->numbers)
                              .cwiseQuotient(as_vector(table.find("std_error")->numbers))
                              .cwiseAbs();
    results.say(
        Finding::Rank::answer,
        fmt::format("After Holm's adjustment, {} of {} differ from 0 at the level {:g}. The clearest{}:", clear,
                    count_of(scores.array().isFinite().count(), "coefficient"), 1 - options_.level,
                    options_.direction && !found_.tests_only
                        ? " (the intervals are for beta's direction, up to one common scale)"
                        : ""),
        table.excerpt(greatest(scores, 8),
                      {"name", "estimate", "debiased", "lower", "upper", "p_value", "p_holm"}));
    draw_intervals(run, greatest(scores, 30), results);
  }

  /// `lines` are those of coefficients.csv. Standardised features share an axis in their own standard units.
  void draw_intervals(const Run& run, const std::vector<Index>& lines, Results& results) const {
    DataTable shown =
        results.table("coefficients").excerpt(lines, {"name", "estimate", "debiased", "lower", "upper"});
    if (shown.find("lower") == nullptr) return;
    const std::vector<Index> features = run.coefficient_order();
    for (Column& column : shown.columns) {
      for (std::size_t k = 0; k < column.numbers.size(); ++k)
        column.numbers[k] *= run.model->scaling.scale()[features[lines[k]]];
    }
    std::vector<double> places(shown.rows());
    std::iota(places.begin(), places.end(), 0);
    Figure forest{
        "intervals",
        fmt::format("{:g}% intervals of the {} clearest coefficients.", 100 * options_.level, shown.rows()),
        run.settings.standardize ? "coefficient of the standardised feature" : "coefficient", ""};
    forest.series = {{Series::Style::guide, "", 7, {0, 0}, {-0.5, places.back() + 0.5}},
                     {Series::Style::intervals, "de-biased", 0, shown.find("debiased")->numbers, places,
                      shown.find("lower")->numbers, shown.find("upper")->numbers},
                     {Series::Style::points, "fitted", 1, shown.find("estimate")->numbers, places}};
    forest.y_names = shown.find("name")->texts;
    results.figures.push_back(std::move(forest));
  }

  void report_coverage(Value& summary, Results& results) const {
    const auto known = found_.z_score.array().isFinite();
    const auto covered = found_.z_score.array().abs() <= found_.critical;
    const auto share = [&](const auto& among) {
      return static_cast<double>((covered && among).count()) / static_cast<double>((known && among).count());
    };
    summary.set("coverage_zero", share(options_.beta.array() == 0));
    summary.set("coverage_nonzero", share(options_.beta.array() != 0));
    results.headlines.insert(results.headlines.end(), {"infer.coverage_zero", "infer.coverage_nonzero"});
    for (const auto& [name, values] :
         {std::pair{"z_score", &found_.z_score}, {"xi", &found_.xi}, {"xi_prime", &found_.xi_prime}}) {
      if (values->size() == 0 || (values == &found_.xi_prime && found_.method == "published")) continue;
      results.comparison(name) = {name, sorted_values(in(*values)), standard_normal(), "standard normal"};
    }
  }

  InferOptions options_;
  Intervals found_;
};

}  // namespace

std::unique_ptr<Step> infer_step(Params& options, const Settings& /*settings*/) {
  return std::make_unique<InferStep>(options);
}

}  // namespace ermine
