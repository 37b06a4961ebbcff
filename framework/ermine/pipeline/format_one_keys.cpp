// A record in format 1 does not say which cell it is. Its key is a hash of the cell's spec, with the defaults
// of that time filled in. The saved spec has only the defaults that all settings share, so this file fills in
// the rest as format 1 did.
#include <set>

#include <fmt/format.h>

#include <ermine/base/parallel.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/byte_source.hpp>
#include <ermine/data/synthetic.hpp>
#include <ermine/model/plugin.hpp>
#include <ermine/pipeline/format_one.hpp>
#include <ermine/spec/yaml.hpp>

namespace ermine::format_one {
namespace {

using Type = Setting::Type;

Value entry_of(const Value& map, const std::string& key) {
  const Value* found = map.find(key);
  return found != nullptr ? *found : Value();
}

std::string name_of(const Value& plugin) {
  return (plugin.is_map() ? entry_of(plugin, "name") : plugin).show();
}

/// 1e-1 and 0.10 were both saved as 0.1. What is no number, such as a range of rows, was saved as typed.
Value as_number(const Value& given) {
  const std::optional<double> number = parse_number(given.show());
  return number ? Value(*number) : given;
}

const Setting* find_setting(const std::vector<Setting>& settings, const std::string& name) {
  const auto found =
      std::find_if(settings.begin(), settings.end(), [&](const Setting& one) { return one.name == name; });
  return found != settings.end() ? &*found : nullptr;
}

/// Fills in the defaults of one setting of a sweep.
class Defaults {
 public:
  explicit Defaults(const PluginSource& plugins) : plugins_(plugins) {}

  Value fill_spec(const Value& given) {
    fill(*settings_of("spec", ""), given, spec_);
    const Value listed = entry_of(given, "steps");
    std::set<std::string> wanted;
    for (auto step = steps().rbegin(); step != steps().rend(); ++step) {
      if (listed.find(step->name) != nullptr || wanted.contains(step->name))
        wanted.insert({step->name, step->needs});
    }
    Value filled_steps;
    for (const StepNeeds& step : steps()) {
      if (!wanted.contains(step.name)) continue;
      Value options = Value::empty(Value::Kind::map);
      fill(*settings_of("step", step.name), entry_of(listed, step.name), options);
      filled_steps.set(step.name, options);
    }
    spec_.set("steps", filled_steps);
    return spec_;
  }

 private:
  void fill(const std::vector<Setting>& settings, const Value& given, Value& filled) {
    for (const Setting& setting : settings) {
      Value value = entry_of(given, setting.name);
      const bool lacks_name = setting.type == Type::nested && value.is_map() && value.find("name") == nullptr;
      if (value.is_null()) value = default_of(setting, filled);
      if (lacks_name) value.set("name", default_of(setting, filled));
      if (!value.show().empty()) filled.set(setting.name, saved_form(setting, value));
    }
  }

  Value saved_form(const Setting& setting, const Value& given) {
    Value list = Value::empty(Value::Kind::list);
    switch (setting.type) {
      case Type::number:
        return as_number(given);
      case Type::numbers:
        for (const Value& item : given.as_list()) list.append(as_number(item));
        return list;
      case Type::flag:
        return lower_case(given.show());
      case Type::texts:
        return given.as_list();
      case Type::nested:
        return fill_nested(setting.kind, given);
      default:
        return given;
    }
  }

  Value fill_nested(const std::string& kind, const Value& given) {
    Value filled;
    filled.set("name", name_of(given));
    if (const std::vector<Setting>* settings = settings_of(kind, name_of(given))) {
      fill(*settings, given, filled);
    } else {
      fill_outside_plugin(kind, given.is_map() ? given : Value(filled), filled);
    }
    return filled.items.size() == 1 ? filled.items[0] : filled;  // a name alone was saved bare
  }

  /// An outside plugin gives its own defaults. What it reads through ermine, as a synthetic design does and as
  /// any nested plugin is, gets the settings of format 1 and none that came later.
  void fill_outside_plugin(const std::string& kind, const Value& given, Value& filled) {
    Params params(given, kind + " " + in_quotes(name_of(given)), &plugins_);
    const std::shared_ptr<const Plugin> plugin = plugins_.create(kind, params);
    outside_[kind] = plugin;
    const bool synthetic = dynamic_cast<const SyntheticDesign*>(plugin.get()) != nullptr;
    const Value own = params.resolved();
    for (const ParamDoc& doc : params.docs()) {
      const Setting* inherited = synthetic ? find_setting(*settings_of(kind, "gaussian"), doc.name) : nullptr;
      const bool came_later = synthetic && inherited == nullptr && is_synthetic_setting_today(doc.name);
      if (came_later || own.find(doc.name) == nullptr) continue;
      if (const std::string inner = nested_kind(doc, name_of(*own.find(doc.name))); !inner.empty()) {
        fill({{doc.name, Type::nested, doc.fallback, inner}}, given, filled);
      } else {
        filled.set(doc.name, *own.find(doc.name));
      }
    }
  }

  /// The kind of a setting that is a plugin, or one of ermine's own sections; else "".
  static std::string nested_kind(const ParamDoc& doc, const std::string& chosen) {
    for (std::string kind : {"design", "loss", "penalty", "metric", "selector"}) {
      if (doc.type == "a " + kind + " plugin") return kind;
    }
    for (std::string kind : {"noise", "scale", "covariance", "beta"}) {
      if (doc.name == kind && settings_of(kind, chosen) != nullptr) return kind;
    }
    return "";
  }

  [[nodiscard]] bool is_synthetic_setting_today(const std::string& name) const {
    Value plainest;
    plainest.set("name", "gaussian");
    Params params(plainest, "", &plugins_, true);
    (void)plugins_.create(Design::kind, params);
    return std::any_of(params.docs().begin(), params.docs().end(),
                       [&](const ParamDoc& doc) { return doc.name == name; });
  }

  /// `earlier` has the settings before this one in its map.
  [[nodiscard]] Value default_of(const Setting& setting, const Value& earlier) const {
    constexpr double least_default_budget = 100;
    if (!setting.fallback.empty()) return parse_yaml(setting.fallback, {});
    const std::string& name = setting.name;
    if (name == "metric") return default_metric();
    if (name == "intercept" || name == "standardize") return !has_population();
    if (name == "selector") return loss_traits().labels == Labels::binary ? "margin" : "error_reduction";
    if (name == "budget") return std::max(least_default_budget, entry_of(earlier, "start").number);
    if (name == "scale") return entry_of(earlier, "shape").number - 1;
    if (name == "probabilities") {
      const std::size_t count = entry_of(earlier, "values").items.size();
      return std::vector<double>(count, 1 / static_cast<double>(count));
    }
    return {};
  }

  /// The spec's plugin of this kind, if it is an outside one.
  template <class Kind>
  [[nodiscard]] const Kind* outside() const {
    if (settings_of(Kind::kind, name_of(entry_of(spec_, Kind::kind))) != nullptr) return nullptr;
    return dynamic_cast<const Kind*>(outside_.at(Kind::kind).get());
  }

  [[nodiscard]] LossTraits loss_traits() const {
    if (const Loss* loss = outside<Loss>()) return loss->traits();
    const std::string name = name_of(entry_of(spec_, "loss"));
    LossTraits traits;
    traits.metric = "loss";
    if (name == "square") traits.metric = "mse";
    if (name == "logistic") traits.metric = "log_loss";
    if (name == "logistic" || name == "squared_hinge") traits.labels = Labels::binary;
    if (name == "poisson") traits.labels = Labels::count;
    return traits;
  }

  [[nodiscard]] bool has_population() const {
    if (const Design* design = outside<Design>()) return design->population().has_value();
    const std::string name = name_of(entry_of(spec_, "design"));
    return name == "gaussian" || name == "elliptical";
  }

  [[nodiscard]] std::string default_metric() const {
    if (const Design* design = outside<Design>()) return design->default_metric(loss_traits());
    const std::string link = entry_of(entry_of(spec_, "design"), "link").show();
    if (!has_population() || link == "poisson") return loss_traits().metric;
    return link == "linear" ? "mse" : "misclassification";
  }

  const PluginSource& plugins_;
  Value spec_;                                                    ///< as far as it is filled in
  std::map<std::string, std::shared_ptr<const Plugin>> outside_;  ///< by kind
};

/// As Value::show wrote it then.
std::string key_text(const Value& value) {
  if (!value.is_list() && !value.is_map()) return value.show();
  std::string inside;
  for (const Value& item : value.items) {
    if (!inside.empty()) inside += ", ";
    if (value.is_map()) inside += item.key + ": ";
    inside += key_text(item);
  }
  return value.is_map() ? "{" + inside + "}" : "[" + inside + "]";
}

}  // namespace

std::map<Index, std::string> cell_keys(const Value& saved_spec, const Outline& outline,
                                       const PluginSource& plugins) {
  std::vector<std::string> step_names;
  for (const StepNeeds& step : steps()) step_names.push_back(step.name);
  Value shared = saved_spec;
  // `steps` is null if it was swept, and no step was in every setting.
  std::erase_if(shared.items, [](const Value& item) { return item.key == "sweep" || item.is_null(); });
  const Spec spec(shared, step_names);
  std::map<Index, std::string> keys;
  for (Index setting = 0; setting < outline.sweep.size(); ++setting) {
    check_interrupt();
    const std::string text = key_text(Defaults(plugins).fill_spec(outline.sweep.apply(spec, setting).tree()));
    for (Index replicate = 0; replicate < outline.replicates; ++replicate) {
      keys[setting * outline.replicates + replicate] =
          hash_of(fmt::format("{} {} {}", text, replicate, outline.keep_cells));
    }
  }
  return keys;
}

}  // namespace ermine::format_one
