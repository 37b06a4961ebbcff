#include <cmath>

#include <ermine/base/text.hpp>
#include <ermine/base/value.hpp>

namespace ermine {

Value::Value(double value) : kind(std::isfinite(value) ? Kind::number : Kind::null), number(value) {}

Value Value::empty(Kind kind) {
  Value value;
  value.kind = kind;
  return value;
}

const Value* Value::find(const std::string& name) const {
  for (const Value& item : items) {
    if (is_map() && item.key == name) return &item;
  }
  return nullptr;
}

Value& Value::entry(const std::string& name) {
  kind = Kind::map;
  for (Value& item : items) {
    if (item.key == name) return item;
  }
  items.emplace_back().key = name;
  return items.back();
}

void Value::set(const std::string& name, Value value) {
  value.key = name;
  entry(name) = std::move(value);
}

void Value::append(Value value) {
  kind = Kind::list;
  items.push_back(std::move(value));
}

std::string Value::show() const {
  if (kind == Kind::flag) return number != 0 ? "true" : "false";
  if (kind == Kind::number) return number_text(number);
  if (!is_list() && !is_map()) return text;
  std::string inside;
  for (const Value& item : items) {
    inside += (inside.empty() ? "" : ", ") + (is_map() ? item.key + ": " : "") + item.show();
  }
  return is_map() ? "{" + inside + "}" : "[" + inside + "]";
}

}  // namespace ermine
