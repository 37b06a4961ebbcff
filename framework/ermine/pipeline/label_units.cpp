#include <ermine/numerics/ranks.hpp>
#include <ermine/pipeline/label_units.hpp>
#include <ermine/tune/residual_scale.hpp>

namespace ermine {
namespace {

constexpr const char* l1_path = "penalty.l1";

Rows labelled_part(const Rows& rows) {
  std::vector<Index> labelled = index_range(rows.x.rows());
  std::erase_if(labelled, [&](Index i) { return std::isnan(rows.y[i]); });
  Rows part{rows.x.only(labelled)};
  for (const Index i : labelled) {
    part.y.push_back(rows.y[i]);
    if (!rows.weights.empty()) part.weights.push_back(rows.weights[i]);
  }
  return part;
}

}  // namespace

LabelUnits::LabelUnits(const Spec& spec, const Spec& resolved, const Settings& settings)
    : intercept_(settings.intercept) {
  if (settings.population || settings.labels() != Labels::real) return;
  const auto is_default = [&](const std::string& path) {
    return spec.find(path) == nullptr && resolved.find(path) != nullptr;
  };
  if (const std::string width = settings.loss->traits().width; !width.empty() && is_default("loss." + width))
    width_ = "loss." + width;
  // Tuning multiplies both parts alike, but only l1 has the label's unit.
  const std::optional<ElasticWeights> weights = settings.penalty->elastic();
  if (weights && weights->l2 > 0 && is_default(l1_path) && resolved.find("tune") != nullptr) l1_ = weights->l1;
}

std::vector<std::string> LabelUnits::paths() const {
  std::vector<std::string> all;
  if (!width_.empty()) all.push_back(width_);
  if (l1_) all.emplace_back(l1_path);
  return all;
}

Value LabelUnits::values(const Spec& spec, const PluginSource& plugins, const Rows& rows) const {
  if (as_vector(rows.y).hasNaN()) return values(spec, plugins, labelled_part(rows));
  Value found;
  if (!width_.empty()) {
    Spec unit = spec;
    unit.set(width_, 1);
    const auto loss = Params(unit.tree(), "the spec", &plugins).plugin<Loss>("loss", "", "");
    found.set(width_,
              usual_loss_width * residual_scale({as_matrix(rows.x), rows.y, rows.weights}, loss, intercept_));
  }
  if (l1_) {
    const double spread = robust_spread(as_vector(rows.y));
    found.set(l1_path, *l1_ * (spread > 0 ? spread : 1));
  }
  return found;
}

Value with_settings(Value spec, const Value& values) {
  for (const Value& item : values.items) {
    const std::size_t dot = item.key.find('.');
    Value& plugin = spec.entry(item.key.substr(0, dot));
    if (plugin.is_scalar()) plugin.set("name", Value(plugin));
    const std::string key = item.key.substr(dot + 1);
    plugin.set(key, item);
    if (item.is_null()) std::erase_if(plugin.items, [&](const Value& entry) { return entry.key == key; });
  }
  return spec;
}

}  // namespace ermine
