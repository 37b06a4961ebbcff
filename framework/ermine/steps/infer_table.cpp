#include <map>

#include <ermine/numerics/testing.hpp>
#include <ermine/problem/link.hpp>
#include <ermine/steps/infer_report.hpp>

namespace ermine {
namespace {

const char* status_of(Withheld reason) {
  switch (reason) {
    case Withheld::no:
      return "ok";
    case Withheld::undetermined:
      return "no finite and unique estimate";
    case Withheld::rests_on_one:
      return "rests on one row or group";
    case Withheld::no_residuals:
      return "no residuals";
    case Withheld::few_rows:
      return "rests on few rows";
    case Withheld::unequal_spread:
      return "unequal spread";
    default:
      return "not estimated";
  }
}

/// For each coefficient of a level, the level that it is compared with.
std::vector<std::string> reference_levels(const Run& run, const InferFindings& found) {
  const std::vector<FeatureOrigin>& origins = run.data->origins;
  // Without an intercept, the first category's levels stand in for it, and are compared with nothing.
  const auto first = std::find_if(origins.begin(), origins.end(), [](const FeatureOrigin& origin) {
    return origin.kind == FeatureOrigin::Kind::level;
  });
  std::map<std::string, std::string> chosen;  // by column
  for (const Index j : found.references) chosen[origins[j].column] = origins[j].level;
  std::vector<std::string> levels;
  for (const Index j : run.coefficient_order()) {
    const bool is_level = j < std::ssize(origins) && origins[j].kind == FeatureOrigin::Kind::level;
    const bool compared = is_level && (run.settings.intercept || origins[j].column != first->column);
    levels.emplace_back();
    if (compared && found.all.method != "none")
      levels.back() = chosen.try_emplace(origins[j].column, origins[j].reference).first->second;
  }
  return levels;
}

}  // namespace

void tabulate_intervals(const Run& run, const InferFindings& found, DataTable& table) {
  const Intervals& all = found.all;
  const std::vector<Index> order = run.coefficient_order();
  const auto set = [&](const std::string& name, const Vector& values) {
    table.set(name, to_std(values(order)));
  };
  const auto set_main = [&](const Intervals& intervals, const std::string& suffix) {
    set("debiased" + suffix, intervals.estimate);
    set("std_error" + suffix, intervals.standard_error);
    set("lower" + suffix, intervals.lower);
    set("upper" + suffix, intervals.upper);
    set("p_value" + suffix, intervals.p_value);
  };
  set_main(all, "");
  // The intercept is no finding, so it is not among the tests that are adjusted for.
  Vector tested = all.p_value;
  tested[tested.size() - 1] = undefined;
  set("p_holm", as_vector(holm(in(tested))));
  set("p_bh", as_vector(benjamini_hochberg(in(tested))));
  set("dof", all.dof);

  const Link link = link_of(*run.settings.loss);
  if (all.direction) {
    set("direction", all.estimate / all.index_scale);
    set("direction_lower", all.lower / all.index_scale);
    set("direction_upper", all.upper / all.index_scale);
  } else if (link == Link::log || link == Link::logit) {
    const auto ratios = [](const Vector& logs) {
      return Vector(logs.unaryExpr([](double x) { return std::exp(x); }));
    };
    set("ratio", ratios(all.estimate));
    set("ratio_lower", ratios(all.lower));
    set("ratio_upper", ratios(all.upper));
  }
  std::vector<std::string> status;
  for (const Index j : order) {
    const bool is_reference = std::count(found.references.begin(), found.references.end(), j) > 0;
    status.emplace_back(is_reference ? "reference level" : status_of(all.withheld[j]));
  }
  table.set("interval_status", status);
  const std::vector<std::string> references = reference_levels(run, found);
  if (std::count(references.begin(), references.end(), "") < std::ssize(references))
    table.set("reference", references);
  if (found.without_listed) set_main(*found.without_listed, "_without");
  for (const auto& [name, values] : {std::pair{"beta", &all.beta},
                                     {"z_score", &all.z_score},
                                     {"xi", &all.xi},
                                     {"xi_prime", &all.xi_prime}}) {
    if (values->size() > 0) set(name, *values);
  }
}

}  // namespace ermine
