#include <algorithm>
#include <sstream>

#include <ermine/base/error.hpp>
#include <ermine/base/text.hpp>
#include <ermine/spec/spec.hpp>
#include <ermine/spec/yaml.hpp>

namespace ermine {
namespace {

void remove_key(Value& map, const std::string& key) {
  std::erase_if(map.items, [&](const Value& item) { return item.key == key; });
}

std::vector<std::string> split_path(const std::string& path, const Origin& origin) {
  // The keys of a sweep are themselves dotted paths.
  const std::string paired_prefix = "sweep.paired.";
  const std::string sweep_prefix = "sweep.";
  if (path.starts_with(paired_prefix)) return {"sweep", "paired", path.substr(paired_prefix.size())};
  if (path.starts_with(sweep_prefix)) return {"sweep", path.substr(sweep_prefix.size())};
  std::vector<std::string> keys;
  std::istringstream stream(path + ".");
  for (std::string key; std::getline(stream, key, '.');) keys.push_back(key);
  if (keys.size() > deepest_nesting || std::count(keys.begin(), keys.end(), "") > 0) {
    throw InputError(origin.where, in_quotes(path) + " is not a setting's path", "Write it as penalty.lambda");
  }
  return keys;
}

}  // namespace

Spec::Spec(Value tree, std::vector<std::string> step_names)
    : tree_(std::move(tree)), step_names_(std::move(step_names)) {
  if (!tree_.is_map()) {
    throw InputError(tree_.origin.where, "a spec must be a map of settings",
                     "Start with lines such as 'design: ...' and 'loss: ...'");
  }
  if (tree_.find("steps") == nullptr) tree_.set("steps", parse_yaml("[fit, loo]", tree_.origin));
  normalise_steps();
}

void Spec::normalise_steps() {
  Value& steps = tree_.entry("steps");
  Value by_name = Value::empty(Value::Kind::map);
  by_name.origin = steps.origin;
  for (const Value& item : steps.as_list()) {
    if (item.is_list() || item.is_null())
      throw InputError(item.origin.where, "a step is missing here",
                       "Write steps: [fit, {loo: {method: exact}}]");
    Value bare;
    bare.key = item.show();
    bare.origin = item.origin;
    for (const Value& step : item.is_map() ? item.items : std::vector{bare}) {
      if (std::find(step_names_.begin(), step_names_.end(), step.key) == step_names_.end()) {
        throw InputError(
            step.origin.where, "there is no step " + in_quotes(step.key),
            suggest(step.key, step_names_) + ". Options go inside a step, as {loo: {method: exact}}");
      }
      if (by_name.find(step.key) != nullptr)
        throw InputError(step.origin.where, "the step " + in_quotes(step.key) + " is given twice", "Keep one");
      by_name.set(step.key, step);
    }
  }
  if (by_name.items.empty())
    throw InputError(steps.origin.where, "there are no steps", suggest("", step_names_));
  tree_.set("steps", std::move(by_name));
}

std::string in_words(const Value& plugin) {
  if (!plugin.is_map()) return plugin.show();
  std::vector<std::string> parameters;
  for (const Value& item : plugin.items) {
    if (item.key != "name") parameters.push_back(item.key + " " + in_words(item));
  }
  const std::string name = plugin.find("name") != nullptr ? plugin.find("name")->show() : "";
  return name.empty() || parameters.empty() ? name + join(parameters) : name + " (" + join(parameters) + ")";
}

std::vector<std::string> Spec::keys_of(const std::string& path, const Origin& origin) const {
  std::vector<std::string> keys = split_path(path, origin);
  if (std::find(step_names_.begin(), step_names_.end(), keys[0]) != step_names_.end())
    keys.insert(keys.begin(), "steps");
  return keys;
}

const Value* Spec::find(const std::string& path) const {
  const Value* value = &tree_;
  for (const std::string& key : keys_of(path, {})) value = value != nullptr ? value->find(key) : nullptr;
  return value;
}

void Spec::set(const std::string& path, Value value) {
  const std::vector<std::string> keys = keys_of(path, value.origin);
  Value* map = &tree_;
  for (std::size_t k = 0; k + 1 < keys.size(); ++k) {
    map = &map->entry(keys[k]);
    if (map->is_list())
      throw InputError(value.origin.where, in_quotes(keys[k]) + " is a list, and has no keys",
                       "Give the whole list");
    if (map->is_null()) map->origin = value.origin;
    if (map->is_scalar()) map->set("name", Value(*map));  // a bare name gains parameters
  }
  if (value.is_null()) {
    remove_key(*map, keys.back());
  } else {
    map->set(keys.back(), std::move(value));
  }
  if (keys[0] == "steps") normalise_steps();
}

void Spec::override_with(const std::string& assignment) {
  const Origin origin{"the override " + in_quotes(assignment), "."};
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos || equals + 1 == assignment.size()) {
    throw InputError(origin.where, "it sets no value",
                     "Write it as key.path=value, with no spaces; the value null removes a key");
  }
  const std::string path = assignment.substr(0, equals);
  Value value = parse_yaml(assignment.substr(equals + 1), origin);
  value.origin = origin;
  set(path, std::move(value));
  if (tree_.find("sweep") == nullptr) return;
  Value& sweep = tree_.entry("sweep");
  remove_key(sweep, path);
  if (sweep.find("paired") != nullptr) remove_key(sweep.entry("paired"), path);
}

}  // namespace ermine
