// Every setting that format 1 knew, with the default that it had. This is a record of stored files: a new
// setting or default never belongs here.
#include <ermine/pipeline/format_one.hpp>

namespace ermine::format_one {
namespace {

using Type = Setting::Type;
using SettingList = std::vector<Setting>;

Setting number(const char* name, const char* fallback = "") { return {name, Type::number, fallback}; }
Setting numbers(const char* name, const char* fallback = "") { return {name, Type::numbers, fallback}; }
Setting flag(const char* name, const char* fallback) { return {name, Type::flag, fallback}; }
Setting texts(const char* name) { return {name, Type::texts}; }
Setting typed(const char* name, const char* fallback = "") { return {name, Type::as_typed, fallback}; }
Setting section(const char* name, const char* fallback) { return {name, Type::nested, fallback, name}; }
Setting inner_design() { return {"rows", Type::nested, "", "design"}; }

using Table = std::map<std::string, SettingList>;

Table designs() {
  const Setting link = typed("link", "sign");
  const Setting noise = section("noise", "none");
  const Setting covariance = section("covariance", "identity");
  const Setting beta = section("beta", "sphere");
  return {
      {"gaussian", {link, noise, covariance, beta, number("d"), number("n"), number("alpha")}},
      {"elliptical",
       {link, noise, section("scale", "inverse_gamma"), covariance, beta, number("d"), number("n"),
        number("alpha")}},
      {"planted", {inner_design(), link, noise, beta}},
      {"feature_map",
       {inner_design(), numbers("splits", "[0.2, 0.5, 0.1, 0.2]"), number("width", "1000"),
        number("layers", "3"), number("epochs", "10"), number("batch", "64")}},
      // clang-format off
      {"file",
       {number("rows"), typed("path"), typed("target"), typed("labels"), texts("array"),
        typed("test"), typed("test_labels"), texts("test_array"), number("holdout"), texts("positive"),
        typed("id"), typed("group"), typed("weights"), texts("features"), texts("drop"), texts("categorical"),
        flag("impute", "false"), typed("covariance"), typed("encoding"), typed("separator", "auto"),
        typed("decimal", "auto"), typed("header", "auto")}},
      // clang-format on
  };
}

Table step_options() {
  const Setting selector = section("selector", "");
  return {
      {"tune", {typed("criterion", "loo"), typed("method", "auto"), numbers("factors"), number("count", "20")}},
      {"fit", {number("tolerance", "1e-8")}},
      {"loo", {texts("coefficients"), typed("method", "auto")}},
      {"diagnose", {}},
      {"delete", {typed("rows")}},
      {"search", {typed("flip"), number("most")}},
      {"theory",
       {typed("equations", "corrected"), flag("laws", "true"), typed("z"), numbers("orders"),
        flag("spectrum", "true"), numbers("margins"), numbers("true_margins")}},
      {"infer", {number("level", "0.95"), typed("method", "auto"), typed("trace", "closed_form")}},
      {"select", {selector, number("start", "10"), number("budget"), number("batch", "1")}},
      {"subsample", {numbers("fractions", "[0.1, 0.2, 0.3, 0.5, 0.7, 0.9, 1]"), number("validation", "0.25")}},
      {"plane", {number("lambda", "0.01"), number("points", "60"), number("reach", "2")}},
      {"suggest", {selector, number("batch", "10")}},
  };
}

std::map<std::string, Table> tables_by_kind() {
  std::map<std::string, Table> tables;
  tables["spec"] = {
      {"",
       {number("seed", "0"), section("design", ""), section("loss", ""), section("penalty", "none"),
        section("metric", ""), flag("intercept", ""), flag("standardize", "")}}};
  tables["step"] = step_options();
  tables["design"] = designs();
  tables["loss"] = {{"huber", {number("delta", "1")}}, {"pseudo_huber", {number("delta", "1")}}};
  for (const char* name : {"square", "logistic", "one_sided_logistic", "poisson", "squared_hinge"})
    tables["loss"][name] = {};
  tables["penalty"] = {{"none", {}},
                       {"ridge", {number("lambda", "0.1")}},
                       {"lasso", {number("lambda", "0.1")}},
                       {"elastic_net", {number("l1", "0.1"), number("l2", "0.1")}},
                       {"group_lasso", {number("lambda", "0.1"), number("size", "5"), texts("groups")}},
                       {"slope", {number("lambda", "0.1"), number("q", "0.1")}}};
  for (const char* name : {"log_loss", "loss", "mae", "misclassification", "mse"}) tables["metric"][name] = {};
  tables["selector"] = {{"error_reduction", {number("shortlist", "100"), number("doubt", "0.07")}},
                        {"oracle", {number("shortlist", "500")}}};
  for (const char* name : {"expected_dfbeta", "loss_reduction", "margin", "mean_influence", "random"})
    tables["selector"][name] = {};
  tables["noise"] = {
      {"none", {}},
      {"gaussian", {number("sd", "1")}},
      {"flip", {number("probability")}},
      {"student", {number("dof"), number("scale", "1")}},
      {"cauchy", {number("scale", "1")}},
      {"contaminated", {number("probability", "0.1"), number("sd", "1"), number("outlier_sd", "10")}}};
  tables["scale"] = {{"discrete", {numbers("values", "[1]"), numbers("probabilities")}},
                     {"inverse_gamma", {number("shape", "3"), number("scale")}},
                     {"student", {number("dof")}},
                     {"lognormal", {number("sd", "0.5")}}};
  tables["covariance"] = {{"identity", {}},
                          {"ar1", {number("rho", "0.5")}},
                          {"sign_matrix", {flag("redraw", "true")}},
                          {"file", {typed("path")}}};
  tables["beta"] = {{"sphere", {number("norm", "1"), flag("redraw", "true")}},
                    {"bernoulli", {number("probability", "0.1"), number("norm"), flag("redraw", "true")}}};
  return tables;
}

}  // namespace

const std::vector<Setting>* settings_of(const std::string& kind, const std::string& name) {
  static const std::map<std::string, Table> tables = tables_by_kind();
  const Table& table = tables.at(kind);
  const auto found = table.find(name);
  return found != table.end() ? &found->second : nullptr;
}

const std::vector<StepNeeds>& steps() {
  static const std::vector<StepNeeds> all{{"tune", "fit"},     {"fit", ""},       {"loo", "fit"},
                                          {"diagnose", "loo"}, {"delete", "fit"}, {"search", "fit"},
                                          {"theory", ""},      {"infer", "fit"},  {"select", ""},
                                          {"subsample", ""},   {"plane", "fit"},  {"suggest", ""}};
  return all;
}

}  // namespace ermine::format_one
