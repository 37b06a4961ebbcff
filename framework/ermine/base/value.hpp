#pragma once

#include <concepts>
#include <string>
#include <vector>

#include <ermine/base/api.hpp>
#include <ermine/base/array.hpp>

namespace ermine {

/// Where a setting was typed.
struct Origin {
  std::string where;   ///< "spec.yaml:3:10", or the override's own text
  std::string folder;  ///< what its paths are relative to
};

/// An ordered tree of settings or results: what YAML is read into, and what JSON and YAML are written from.
struct ERMINE_API Value {
  /// A `word` is an unquoted scalar from a spec, whose type is settled by whoever reads it.
  enum class Kind { null, flag, number, text, word, list, map };

  Kind kind = Kind::null;
  double number = 0;         ///< of a number or a flag
  std::string text;          ///< of a text or a word
  std::vector<Value> items;  ///< of a list or a map
  std::string key;           ///< its name in the map that holds it
  Origin origin;

  Value() = default;
  // NOLINTBEGIN(google-explicit-constructor): results are assigned as plain values.
  Value(bool flag) : kind(Kind::flag), number(flag ? 1 : 0) {}
  Value(double value);
  template <std::integral Whole>
  Value(Whole value) : Value(static_cast<double>(value)) {}
  Value(std::string value) : kind(Kind::text), text(std::move(value)) {}
  Value(const char* value) : Value(std::string(value)) {}
  template <class Item>
  Value(const std::vector<Item>& values) : kind(Kind::list), items(values.begin(), values.end()) {}
  // NOLINTEND(google-explicit-constructor)

  static Value empty(Kind kind);

  [[nodiscard]] bool is_null() const { return kind == Kind::null; }
  [[nodiscard]] bool is_list() const { return kind == Kind::list; }
  /// A list's items, or anything else as a list of one.
  [[nodiscard]] std::vector<Value> as_list() const { return is_list() ? items : std::vector{*this}; }
  [[nodiscard]] bool is_map() const { return kind == Kind::map; }
  [[nodiscard]] bool is_scalar() const { return !is_null() && !is_list() && !is_map(); }

  [[nodiscard]] const Value* find(const std::string& name) const;
  /// The entry of a map, added if it is new. The reference lasts until the next one is added.
  Value& entry(const std::string& name);
  void set(const std::string& name, Value value);
  void append(Value value);

  /// One line in YAML's flow style, without quotes: for messages and table cells.
  [[nodiscard]] std::string show() const;
};

}  // namespace ermine
