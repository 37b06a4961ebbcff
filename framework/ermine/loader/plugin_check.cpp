#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include <ermine/base/random.hpp>
#include <ermine/loader/plugin_check.hpp>
#include <ermine/model/least_squares.hpp>
#include <ermine/model/population_error.hpp>

namespace ermine {
namespace {

/// A metric for counts needs a mean response that is positive.
struct PositiveMeans : LeastSquares {
  void response(In z, Out result) const override {
    std::transform(z.begin(), z.end(), result.begin(), [](double score) { return std::exp(score); });
  }
};

void check_metric(const Metric& metric, Verdict& verdict) {
  const LeastSquares plain;
  const PositiveMeans for_counts;
  const Loss& loss = metric.traits().needs_counts ? for_counts : plain;
  const bool binary = metric.traits().needs_two_classes;
  // Far and near predictions, with a pair on each side of 0 and of the label, where a metric may jump.
  const std::vector<double> z{-30, -1.3, -1e-9, 1e-9, 0.4, 1 - 1e-9, 1 + 1e-9, 30};
  const std::vector<double> y(z.size(), 1);
  const auto errors = verdict.filled(
      "error", z.size(), [&](Out result) { metric.error(loss, z, y, result); },
      [&](std::size_t k) { return fmt::format("at z = {}, y = 1", z[k]); });
  constexpr double least_jump = 1e-3;  // a continuous metric changes far less across such a pair
  verdict.expect("the trait continuous is not misdeclared",
                 !metric.traits().continuous ||
                     (nearly(errors[2], errors[3], least_jump) && nearly(errors[5], errors[6], least_jump)),
                 [] { return "at y = 1, the error jumps at z = 0 or z = 1"; });
  Value link;
  if (metric.traits().needs_counts) link.set("link", "poisson");
  Params law(link, "");
  const Population population{binary || !link.is_null() ? read_label_law(law) : gaussian_noise_law(0.5)};
  const PopulationError error(metric, loss, population);
  for (const Overlap& overlap : {Overlap{0.7, 0.4}, Overlap{-0.5, 2}, Overlap{1, 1, 0.3}}) {
    constexpr double formula_tolerance = 1e-6;  // well above the quadrature's own error
    verdict.expect("closed_form matches the quadrature",
                   nearly(error(overlap), error.by_quadrature(overlap), formula_tolerance), [&] {
                     return fmt::format("at m = {}, s = {}, offset {}, it is {:.7g} and should be {:.7g}",
                                        overlap.m, overlap.s, overlap.offset, error(overlap),
                                        error.by_quadrature(overlap));
                   });
  }
}

void check_design(const Design& design, Verdict& verdict) {
  const Dataset data = design.draw({1});
  const Rows& rows = data.train;
  const In cells(rows.x.data(), rows.x.rows() * rows.x.columns());
  const auto finite = [](In values) {
    return std::all_of(values.begin(), values.end(), [](double v) { return std::isfinite(v); });
  };
  verdict.expect("it gives a finite label for each finite row",
                 rows.x.rows() == std::ssize(rows.y) && finite(rows.y) && finite(cells), [&] {
                   return fmt::format("there are {} rows and {} labels, or some value is not finite",
                                      rows.x.rows(), rows.y.size());
                 });
  const Dataset again = design.draw({1});
  verdict.expect("the same request gives the same data",
                 again.train.y == rows.y && std::equal(cells.begin(), cells.end(), again.train.x.data()),
                 [] { return "two draws with seed 1 differ; take all randomness from the request"; });
  const auto population = design.population();
  if (!population) return;
  const Labels labels = population->law->labels();
  for (const double y : rows.y) {
    verdict.expect("its labels are of the declared kind",
                   labels == Labels::real || (labels == Labels::binary ? std::abs(y) == 1 : y >= 0),
                   [&] { return fmt::format("one is {}", y); });
  }
  // The mean of atan(y) exists under any tails. It is found from the atoms, and from evenly spaced quantiles.
  for (const double signal : {-1.1, 0.3}) {
    double by_atoms = 0;
    double by_labels = 0;
    constexpr int order = 12;
    for (const Atom& atom : population->law->atoms(signal, order))
      by_atoms += atom.weight * std::atan(atom.value);
    constexpr int quantiles = 2000;
    for (int k = 0; k < quantiles; ++k)
      by_labels +=
          std::atan(population->law->label(signal, normal_quantile((k + 0.5) / quantiles))) / quantiles;
    // The quantiles' own error is about 1 / 2000, and this is ten times that.
    constexpr double mean_tolerance = 5e-3;
    verdict.expect("atoms agree with label", nearly(by_atoms, by_labels, mean_tolerance), [&] {
      return fmt::format("at signal {}, the mean of atan(y) is {:.4g} by one and {:.4g} by the other", signal,
                         by_atoms, by_labels);
    });
  }
}

/// Made-up candidates, which note what they are asked.
struct SampleCandidates : Candidates {
  std::vector<double> margins{-2, -0.1, 0, 0.7, 5};
  std::vector<double> sizes{0.1, 0.25, 0.2, 0.01, 3};
  bool classes = true;
  bool asked_for_labels = false;

  [[nodiscard]] bool two_classes() const override { return classes; }
  In predictions() override { return margins; }
  In curvatures() override { return sizes; }
  In reaches() override { return sizes; }
  void step_lengths(Out result) override { std::copy(sizes.begin(), sizes.end(), result.begin()); }
  void pool_effects(const PoolWeight& weight, Out result) override {
    std::fill(result.begin(), result.end(), weight(0.1, 0.2, 1));
  }
  void mean_influences(Out result) override { step_lengths(result); }
  void uniform(Out result) override { Random(0, "check").fill_normal(result); }
  void error_drops(Out result) override {
    asked_for_labels = true;
    step_lengths(result);
  }
};

void check_selector(const Selector& selector, Verdict& verdict) {
  SampleCandidates candidates;
  for (const bool classes : {true, selector.traits().needs_two_classes}) {
    candidates.classes = classes;
    verdict.filled(
        "score", 5, [&](Out result) { selector.score(candidates, result); },
        [](std::size_t k) { return fmt::format("for candidate {} of 5", k + 1); });
  }
  verdict.expect("the trait sees_labels is not misdeclared",
                 selector.traits().sees_labels || !candidates.asked_for_labels,
                 [] { return "it calls error_drops without declaring that"; });
  verdict.expect("its shortlist is positive", selector.traits().shortlist > 0,
                 [] { return "it is 0 or less"; });
}

}  // namespace

void Verdict::expect(const std::string& property, bool holds, const std::function<std::string()>& where) {
  auto known = std::find_if(properties.begin(), properties.end(),
                            [&](const auto& one) { return one.first == property; });
  if (known == properties.end()) known = properties.emplace(known, property, "");
  if (!holds && known->second.empty()) known->second = where();
}

std::vector<double> Verdict::filled(const std::string& method, std::size_t size,
                                    const std::function<void(Out)>& call,
                                    const std::function<std::string(std::size_t)>& input) {
  std::vector<double> result(size, undefined);
  call(result);
  const auto bad =
      std::find_if(result.begin(), result.end(), [](double value) { return !std::isfinite(value); });
  expect(method + " writes every output", bad == result.end(),
         [&] { return input(bad - result.begin()) + ", the output is unwritten or not finite"; });
  return result;
}

Verdict check_plugin(const LoadedPlugin& plugin, Value parameters, const PluginSource& others) {
  for (const ParamDoc& doc : Registry::parameters(plugin)) {
    const bool is_size =
        plugin.entry->kind == std::string(Design::kind) && (doc.name == "d" || doc.name == "n");
    constexpr int trial_features = 5;  // a small draw shows the same faults as a large one
    constexpr int trial_rows = 200;
    if (is_size && parameters.find(doc.name) == nullptr && parameters.find("alpha") == nullptr)
      parameters.set(doc.name, doc.name == "d" ? trial_features : trial_rows);
  }
  Params params(std::move(parameters), plugin.name, &others);
  std::unique_ptr<Plugin> built;
  params.read_all([&] { built.reset(plugin.entry->create(params)); });
  Verdict verdict;
  if (const auto* loss = dynamic_cast<const Loss*>(built.get())) check_loss(*loss, verdict);
  if (const auto* penalty = dynamic_cast<const Penalty*>(built.get())) check_penalty(*penalty, verdict);
  if (const auto* metric = dynamic_cast<const Metric*>(built.get())) check_metric(*metric, verdict);
  if (const auto* design = dynamic_cast<const Design*>(built.get())) check_design(*design, verdict);
  if (const auto* selector = dynamic_cast<const Selector*>(built.get())) check_selector(*selector, verdict);
  return verdict;
}

}  // namespace ermine
