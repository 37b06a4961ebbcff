#include <algorithm>
#include <cmath>
#include <filesystem>

#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/model/params.hpp>

namespace ermine {
namespace {

constexpr const char* must_be_given = "required";

}  // namespace

std::string Range::text() const {
  if (std::isinf(low)) return "";
  if (std::isinf(high)) return fmt::format(" {} {}", open ? ">" : ">=", low);
  return fmt::format(fmt::runtime(open ? " strictly between {} and {}" : " from {} to {}"), low, high);
}

Params::Params(Value given, std::string owner, const PluginSource* plugins, bool describing)
    : given_(std::move(given)), owner_(std::move(owner)), plugins_(plugins), describing_(describing) {
  if (!given_.is_map() && !given_.is_null()) {
    throw InputError(where(), fmt::format("{} must be a map, not {}", owner_, in_quotes(given_.show())),
                     "Write it as {key: value, ...}");
  }
}

bool Params::has(Name name) const {
  const Value* value = given_.find(name);
  return value != nullptr && !value->is_null();
}

std::string Params::where(Name name) const {
  const Value* value = given_.find(name);
  return (value != nullptr ? *value : given_).origin.where;
}

std::string Params::name() const { return has("name") ? given_.find("name")->show() : ""; }

void Params::refuse(Name name, Name what, Name remedy) const {
  if (!describing_) throw InputError(where(name), what, remedy);
}

const Value* Params::declare(ParamDoc doc) {
  docs_.push_back(std::move(doc));
  const ParamDoc& added = docs_.back();
  if (has(added.name)) return given_.find(added.name);
  if (added.fallback == must_be_given) {
    refuse(added.name, fmt::format("{} needs '{}' ({})", owner_, added.name, added.help),
           fmt::format("Add it, as {}", added.type));
  } else if (given_.find(added.name) != nullptr && !added.fallback.empty()) {
    refuse(added.name, fmt::format("'{}' has no value", added.name),
           fmt::format("Give one, or remove the key for its default, {}", added.fallback));
  }
  return nullptr;
}

double Params::to_number(const Value& value, Name name, Range range, bool whole) const {
  constexpr double largest_whole = 9007199254740992.0;  // 2^53
  std::optional<double> parsed;
  if (value.kind == Value::Kind::number) parsed = value.number;
  if (value.kind == Value::Kind::word) parsed = parse_number(value.text);
  const bool is_whole = parsed && *parsed == std::round(*parsed) && std::abs(*parsed) < largest_whole;
  if (parsed && range.holds(*parsed) && (is_whole || !whole)) return *parsed;
  const bool in_quotation = value.kind == Value::Kind::text && parse_number(value.text);
  const char* hint = "";
  if (in_quotation) {
    hint = ", without quotes";
  } else if (value.is_list()) {
    hint = "; to try several values, use 'sweep'";
  }
  throw InputError(value.origin.where, fmt::format("'{}' of {} is {}", name, owner_, in_quotes(value.show())),
                   fmt::format("It must be a {}number{}{}", whole ? "whole " : "", range.text(), hint));
}

std::string Params::to_text(const Value& value, Name name) const {
  if (value.is_scalar()) return value.show();
  throw InputError(value.origin.where, fmt::format("'{}' of {} is {}", name, owner_, in_quotes(value.show())),
                   "It must be a single value");
}

std::optional<double> Params::number(Name name, std::optional<double> fallback, bool needed, Range range,
                                     bool whole, Name help) {
  const std::string without_default = needed ? must_be_given : "";
  const std::string shown = fallback ? number_text(*fallback) : without_default;
  const Value* value = declare({name, (whole ? "a whole number" : "a number") + range.text(), shown, help});
  if (value != nullptr) fallback = to_number(*value, name, range, whole);
  if (fallback) save(name, *fallback);
  return fallback;
}

double Params::real(Name name, std::optional<double> fallback, Range range, Name help) {
  return number(name, fallback, true, range, false, help).value_or(1);
}

std::optional<double> Params::optional_real(Name name, Range range, Name help) {
  return number(name, std::nullopt, false, range, false, help);
}

Index Params::integer(Name name, std::optional<Index> fallback, Range range, Name help) {
  return static_cast<Index>(number(name, fallback, true, range, true, help).value_or(1));
}

std::optional<Index> Params::optional_integer(Name name, Range range, Name help) {
  return number(name, std::nullopt, false, range, true, help);
}

bool Params::flag(Name name, bool fallback, Name help) {
  if (const Value* value = declare({name, "true or false", fallback ? "true" : "false", help})) {
    const std::string word = lower_case(value->show());
    fallback = word == "true" || word == "yes" || word == "on";
    if (!fallback && word != "false" && word != "no" && word != "off") {
      refuse(name, fmt::format("'{}' is {}", name, in_quotes(value->show())), "It must be true or false");
    }
  }
  save(name, fallback);
  return fallback;
}

std::string Params::text(Name name, const std::optional<std::string>& fallback, Name help) {
  const Value* value = declare({name, "text", fallback.value_or(must_be_given), help});
  std::string result = value != nullptr ? to_text(*value, name) : fallback.value_or("");
  if (!result.empty()) save(name, result);
  return result;
}

std::string Params::choice(Name name, Name fallback, const std::vector<std::string>& options, Name help) {
  const Value* value = declare({name, "one of " + join(options, options.size()), fallback, help});
  std::string result = value != nullptr ? to_text(*value, name) : fallback;
  if (std::find(options.begin(), options.end(), result) == options.end()) {
    refuse(name, fmt::format("{} has no {} {}", owner_, name, in_quotes(result)), suggest(result, options));
  }
  save(name, result);
  return result;
}

std::string Params::path(Name name, const std::optional<std::string>& fallback, Name help) {
  const Value* value = declare({name, "a path", fallback.value_or(must_be_given), help});
  if (value == nullptr) return fallback.value_or("");
  const auto typed = std::filesystem::path(value->origin.folder) / to_text(*value, name);
  std::error_code unreadable;
  const std::filesystem::path source = to_text(*value, name) == "-" ? "/dev/stdin" : typed;
  if (std::filesystem::is_fifo(source, unreadable)) {  // it may have no other name than this link to it
    std::string pipe = std::filesystem::absolute(source).lexically_normal();
    save(name, pipe);
    return pipe;
  }
  std::string result =
      std::filesystem::weakly_canonical(std::filesystem::absolute(source, unreadable), unreadable);
  if (!std::filesystem::is_regular_file(result, unreadable)) {
    refuse(
        name,
        fmt::format("there is no file {}", in_quotes(unreadable && result.empty() ? typed.string() : result)),
        "A path is relative to the spec, or in an override to the current folder");
  }
  save(name, result);
  return result;
}

std::vector<double> Params::reals(Name name, const std::vector<double>& fallback, Range range, Name help) {
  const Value* value =
      declare({name, "numbers" + range.text(), fallback.empty() ? "" : Value(fallback).show(), help});
  std::vector<double> result = fallback;
  if (value != nullptr) {
    result.clear();
    for (const Value& item : value->as_list()) result.push_back(to_number(item, name, range, false));
  }
  if (value != nullptr || !result.empty()) save(name, result);
  return result;
}

std::vector<std::string> Params::texts(Name name, Name help) {
  std::vector<std::string> result;
  if (const Value* value = declare({name, "a list", "", help})) {
    for (const Value& item : value->as_list()) result.push_back(to_text(item, name));
    save(name, result);
  }
  return result;
}

Value Params::raw(Name name, Name type, Name help) {
  const Value* value = declare({name, type, "", help});
  if (value == nullptr) return {};
  save(name, *value);
  return *value;
}

void Params::save(Name name, Value value) { resolved_.set(name, std::move(value)); }

Params& Params::child(Name name, Name fallback, Name type, Name help) {
  const Value* value = declare({name, type, fallback.empty() ? must_be_given : fallback, help});
  Value map = value != nullptr ? *value : Value(fallback);
  if (value == nullptr) map.origin = given_.origin;
  if (map.is_scalar()) {
    const Value bare = map;
    map.set("name", bare);
  }
  // A map without a name sets the parameters of the default, as the override noise.sd=0.1 means to.
  if (map.is_map() && map.find("name") == nullptr && !fallback.empty()) map.set("name", fallback);
  map.key = name;
  Params& added = children_.emplace_back(map, name, plugins_, describing_);
  save(name, {});
  return added;
}

Params& Params::section(Name name, Name fallback, const std::vector<std::string>& options, Name help) {
  Params& added = child(name, fallback, "one of " + join(options, options.size()), help);
  added.owner_ += " " + in_quotes(added.choice("name", fallback, options, help));
  return added;
}

std::shared_ptr<const Plugin> Params::any_plugin(Name kind, Name name, Name fallback, Name help) {
  Params& added = child(name, fallback, "a " + kind + " plugin", help);
  if (describing_) return nullptr;
  std::shared_ptr<const Plugin> built;
  added.read_all([&] {
    added.owner_ += " " + in_quotes(added.text("name", required, "which " + kind));
    built = plugins_->create(kind, added);
  });
  return built;
}

void Params::read_all(const std::function<void()>& read) {
  try {
    read();
  } catch (const InputError&) {
    refuse_unread(true);
    throw;
  }
  refuse_unread(false);
}

void Params::allow_only(const std::vector<std::string>& keys) const {
  for (const Value& item : given_.items) {
    if (std::find(keys.begin(), keys.end(), item.key) != keys.end()) continue;
    refuse(item.key, fmt::format("{} has no key {}", owner_, in_quotes(item.key)), suggest(item.key, keys));
  }
}

void Params::refuse_unread(bool misspelt_only) const {
  std::vector<std::string> known;
  std::vector<std::string> absent;
  for (const ParamDoc& doc : docs_) {
    known.push_back(doc.name);
    if (given_.find(doc.name) == nullptr) absent.push_back(doc.name);
  }
  for (const Value& item : given_.items) {
    const bool unread = std::find(known.begin(), known.end(), item.key) == known.end();
    if (unread && misspelt_only && closest(item.key, absent).empty()) known.push_back(item.key);
  }
  allow_only(known);
  for (const Params& inner : children_) inner.refuse_unread(misspelt_only);
}

Value Params::resolved() const {
  Value all = resolved_;
  for (const Params& part : children_) {
    const Value inner = part.resolved();
    all.set(part.given_.key, inner.items.size() == 1 ? inner.items[0] : inner);
  }
  return all;
}

}  // namespace ermine
