#include <cmath>
#include <fstream>

#include <ermine/output/json.hpp>
#include <ermine/output/json_tree.hpp>

namespace ermine {

JsonTree tree_of(const Value& value) {
  if (value.is_null()) return nullptr;
  if (value.kind == Value::Kind::flag) return value.number != 0;
  if (value.kind == Value::Kind::number) {
    constexpr double largest_whole = 1e15;  // below 2^53, up to which a double holds every whole number
    const bool whole = value.number == std::round(value.number) && std::abs(value.number) < largest_whole;
    return whole ? JsonTree(static_cast<std::int64_t>(value.number)) : JsonTree(value.number);
  }
  if (value.is_scalar()) return value.text;
  JsonTree json = value.is_map() ? JsonTree::object() : JsonTree::array();
  for (const Value& item : value.items) (value.is_map() ? json[item.key] : json.emplace_back()) = tree_of(item);
  return json;
}

Value value_of(const JsonTree& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (!json.is_structured()) return {};
  Value value = Value::empty(json.is_object() ? Value::Kind::map : Value::Kind::list);
  for (const auto& [key, item] : json.items())
    value.items.emplace_back(value_of(item)).key = json.is_object() ? key : "";
  return value;
}

std::string to_json(const Value& value) {
  return tree_of(value).dump(1, ' ', false, JsonTree::error_handler_t::replace) + "\n";
}

Value read_json_file(const std::string& path) {
  std::ifstream file(path);
  return value_of(JsonTree::parse(file, nullptr, false));
}

}  // namespace ermine
