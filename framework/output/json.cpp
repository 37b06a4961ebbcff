#include <cmath>
#include <fstream>

#include <nlohmann/json.hpp>

#include <ermine/output/json.hpp>

namespace ermine {
namespace {

using Json = nlohmann::ordered_json;

Json as_json(const Value& value) {
  if (value.is_null()) return nullptr;
  if (value.kind == Value::Kind::flag) return value.number != 0;
  if (value.kind == Value::Kind::number) {
    const bool whole = value.number == std::round(value.number) && std::abs(value.number) < 1e15;
    return whole ? Json(static_cast<std::int64_t>(value.number)) : Json(value.number);
  }
  if (value.is_scalar()) return value.text;
  Json json = value.is_map() ? Json::object() : Json::array();
  for (const Value& item : value.items) (value.is_map() ? json[item.key] : json.emplace_back()) = as_json(item);
  return json;
}

Value from_json(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (!json.is_structured()) return {};
  Value value = Value::empty(json.is_object() ? Value::Kind::map : Value::Kind::list);
  for (const auto& [key, item] : json.items())
    value.items.emplace_back(from_json(item)).key = json.is_object() ? key : "";
  return value;
}

}  // namespace

std::string to_json(const Value& value) {
  return as_json(value).dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Value read_json_file(const std::string& path) {
  std::ifstream file(path);
  return from_json(Json::parse(file, nullptr, false));
}

}  // namespace ermine
