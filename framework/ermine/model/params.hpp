#pragma once

#include <algorithm>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <ermine/base/error.hpp>
#include <ermine/base/value.hpp>

namespace ermine {

class Params;

/// The base of every kind of plugin.
class ERMINE_API Plugin {
 public:
  virtual ~Plugin() = default;
};

/// The host's service that builds a plugin by name.
class ERMINE_API PluginSource {
 public:
  virtual ~PluginSource() = default;
  /// Builds the plugin of this kind that `params` names.
  [[nodiscard]] virtual std::unique_ptr<Plugin> create(const std::string& kind, Params& params) const = 0;
};

/// The numbers that a parameter may take.
struct ERMINE_API Range {
  double low = -infinity;
  double high = infinity;
  bool open = false;  ///< whether the ends are left out

  [[nodiscard]] bool holds(double x) const { return open ? x > low && x < high : x >= low && x <= high; }
  [[nodiscard]] std::string text() const;
};
inline constexpr Range any_number;
inline constexpr Range positive{0, infinity, true};
inline constexpr Range non_negative{0, infinity};
inline constexpr Range probability{0, 1};

/// In place of a default: the spec must give this parameter.
inline constexpr std::nullopt_t required = std::nullopt;

struct ParamDoc {
  std::string name;
  std::string type;
  std::string fallback;
  std::string help;
};

/// One map of a spec. Each call reads one key, and that one line gives its name, type, default, range and help
/// to validation, `ermine plugins` and the saved spec. A key that nobody reads is an error.
class ERMINE_API Params {
 public:
  using Name = const std::string&;

  /// `owner` names the map in messages. When `describing`, absent required keys get placeholders.
  Params(Value given, std::string owner, const PluginSource* plugins = nullptr, bool describing = false);

  double real(Name name, std::optional<double> fallback, Range range, Name help);
  std::optional<double> optional_real(Name name, Range range, Name help);
  Index integer(Name name, std::optional<Index> fallback, Range range, Name help);
  std::optional<Index> optional_integer(Name name, Range range, Name help);
  bool flag(Name name, bool fallback, Name help);
  /// With a default of "", the key is optional.
  std::string text(Name name, const std::optional<std::string>& fallback, Name help);
  std::string choice(Name name, Name fallback, const std::vector<std::string>& options, Name help);
  /// A choice as the enumerator in the same place. The first is the default.
  template <class Enumeration>
  Enumeration pick(Name name, const std::vector<std::string>& options, Name help) {
    return static_cast<Enumeration>(
        std::find(options.begin(), options.end(), choice(name, options[0], options, help)) - options.begin());
  }
  /// An absolute path, from one relative to where it was typed.
  std::string path(Name name, const std::optional<std::string>& fallback, Name help);
  /// A list, or one value for a list of one.
  std::vector<double> reals(Name name, const std::vector<double>& fallback, Range range, Name help);
  std::vector<std::string> texts(Name name, Name help);
  /// The value as it was typed, or null, for a key with a shape of its own. `save` records what it came to.
  Value raw(Name name, Name type, Name help);
  void save(Name name, Value value);

  /// A nested setting: a bare name, or a map with `name`, one of `options`.
  Params& section(Name name, Name fallback, const std::vector<std::string>& options, Name help);

  /// A nested plugin. An empty `fallback` makes it required.
  template <class Kind>
  std::shared_ptr<const Kind> plugin(Name name, Name fallback, Name help) {
    return std::dynamic_pointer_cast<const Kind>(any_plugin(Kind::kind, name, fallback, help));
  }

  /// The `name` of this section or plugin.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool has(Name name) const;
  /// Where the key was typed, or else this map.
  [[nodiscard]] std::string where(Name name = "") const;
  /// Throws InputError at the key. When describing, it does nothing.
  void refuse(Name name, Name what, Name remedy) const;

  /// Runs `read`, then refuses the keys that it left unread. If `read` refuses first and a key looks like a
  /// misspelling, that is the error reported, as it is the likely cause.
  void read_all(const std::function<void()>& read);

  /// Refuses at once any key but these.
  void allow_only(const std::vector<std::string>& keys) const;
  /// A reader for another map, with the same plugins.
  [[nodiscard]] Params nested(Value given, std::string owner) const {
    return {std::move(given), std::move(owner), plugins_};
  }

  /// Every setting that was read, with defaults filled in.
  [[nodiscard]] Value resolved() const;
  [[nodiscard]] const std::vector<ParamDoc>& docs() const { return docs_; }

 private:
  const Value* declare(ParamDoc doc);
  [[nodiscard]] double to_number(const Value& value, Name name, Range range, bool whole) const;
  [[nodiscard]] std::string to_text(const Value& value, Name name) const;
  std::optional<double> number(Name name, std::optional<double> fallback, bool needed, Range range, bool whole,
                               Name help);
  Params& child(Name name, Name fallback, Name type, Name help);
  std::shared_ptr<const Plugin> any_plugin(Name kind, Name name, Name fallback, Name help);
  void refuse_unread(bool misspelt_only) const;

  Value given_;
  std::string owner_;
  const PluginSource* plugins_;
  bool describing_;
  Value resolved_ = Value::empty(Value::Kind::map);
  std::vector<ParamDoc> docs_;
  std::list<Params> children_;
};

}  // namespace ermine
