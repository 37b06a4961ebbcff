#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <sstream>

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <ermine/base/error.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/byte_source.hpp>
#include <ermine/spec/yaml.hpp>

namespace ermine {
namespace {

/// Builds a Value from the parser's events, which unlike yaml-cpp's own nodes show repeated keys.
class ValueBuilder : public YAML::EventHandler {
 public:
  ValueBuilder(Origin origin, bool with_lines) : origin_(std::move(origin)), with_lines_(with_lines) {}

  Value build(const std::string& text) {
    text_ = text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
    std::istringstream stream(text_);
    try {
      YAML::Parser parser(stream);
      if (parser.HandleNextDocument(*this)) parser.HandleNextDocument(*this);
    } catch (const YAML::Exception& error) {
      throw InputError(at(error.mark).where, "this is not valid YAML (" + error.msg + ")", remedy(error.mark));
    }
    return std::move(root_);
  }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { ++documents_; }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    place(make(Value::Kind::null, mark), anchor, 1);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    if (tag == "!") require_closed(mark);
    Value value = make(tag == "!" ? Value::Kind::text : Value::Kind::word, mark);
    value.text = text;
    place(std::move(value), anchor, 1 + std::ssize(text) / 100);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto known = anchors_.find(anchor);
    if (known == anchors_.end())
      throw InputError(at(mark).where, "this alias refers to itself", "Write the value out");
    // An alias could otherwise stack nested values into one far deeper than the limit.
    if (open_.size() + depth(known->second.first) > deepest_nesting) refuse_depth(mark);
    place(known->second.first, 0, known->second.second);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Value::Kind::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Value::Kind::map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Value value;
    YAML::anchor_t anchor;
    Index values_before;
    std::optional<Value> key;
    std::set<std::string> keys;
  };

  [[nodiscard]] std::string_view text_from(const YAML::Mark& mark) const {
    return std::string_view(text_).substr(std::min<std::size_t>(mark.pos, text_.size()));
  }

  [[nodiscard]] std::string remedy(const YAML::Mark& mark) const {
    if (text_from(mark).starts_with('?')) return "Inside brackets, text with a question mark needs quotes";
    if (!open_quote_.empty())
      return "Check that the quote which opens at " + open_quote_ + " is closed on its line";
    return "Check the brackets and quotes, indent with spaces, and put a space after each colon";
  }

  /// yaml-cpp lets a quote run to the end of the file, and so swallow every setting after it.
  void require_closed(const YAML::Mark& mark) {
    const std::string_view rest = text_from(mark);
    if (!rest.starts_with('"') && !rest.starts_with('\'')) return;
    const char escape = rest[0] == '"' ? '\\' : '\'';
    for (std::size_t k = 1; k < rest.size(); ++k) {
      if (rest[k] == '\n' && open_quote_.empty()) open_quote_ = at(mark).where;
      if (rest[k] == escape && (escape == '\\' || rest.substr(k).starts_with("''"))) {
        ++k;
      } else if (rest[k] == rest[0]) {
        return;
      }
    }
    throw InputError(at(mark).where, "a quote that opens here is never closed", "Close it");
  }

  /// The key << brings in the entries of other maps, where this one has none of its own.
  static void merge_keys(Value& map) {
    const auto merge = std::ranges::find(map.items, "<<", &Value::key);
    if (merge == map.items.end()) return;
    const Value sources = std::move(*merge);
    map.items.erase(merge);
    for (const Value& source : sources.as_list()) {
      if (!source.is_map())
        throw InputError(sources.origin.where, "the key << merges maps, and this is none",
                         "Give it an alias of a map");
      for (const Value& item : source.items) {
        if (map.find(item.key) == nullptr) map.items.push_back(item);
      }
    }
  }

  static std::size_t depth(const Value& value) {
    std::size_t deepest = 0;
    for (const Value& item : value.items) deepest = std::max(deepest, 1 + depth(item));
    return deepest;
  }

  [[nodiscard]] Origin at(const YAML::Mark& mark) const {
    return with_lines_
               ? Origin{fmt::format("{}:{}:{}", origin_.where, mark.line + 1, mark.column + 1), origin_.folder}
               : origin_;
  }

  [[nodiscard]] Value make(Value::Kind kind, const YAML::Mark& mark) const {
    if (documents_ > 1 && kind != Value::Kind::null) {
      throw InputError(at(mark).where, "a second YAML document starts here",
                       "A spec is one document: remove the ---");
    }
    Value value = Value::empty(kind);
    value.origin = at(mark);
    return value;
  }

  [[noreturn]] void refuse_depth(const YAML::Mark& mark) const {
    throw InputError(at(mark).where, fmt::format("the nesting is deeper than the limit of {}", deepest_nesting),
                     "Flatten it");
  }

  void open(Value::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (open_.size() == deepest_nesting) refuse_depth(mark);
    open_.push_back({make(kind, mark), anchor, values_});
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    if (done.value.is_map()) merge_keys(done.value);
    const Index size = 1 + std::exchange(values_, done.values_before) - done.values_before;
    place(std::move(done.value), done.anchor, size);
  }

  void place(Value value, YAML::anchor_t anchor, Index size) {
    if ((values_ += size) > most_spec_values) {
      throw InputError(value.origin.where,
                       fmt::format("there are more values than the limit of {}", most_spec_values),
                       "Use ranges in place of long lists");
    }
    if (anchor != 0) anchors_[anchor] = {value, size};
    if (open_.empty()) {
      if (documents_ == 1) root_ = std::move(value);
      return;
    }
    Open& parent = open_.back();
    if (parent.value.is_list()) {
      parent.value.items.push_back(std::move(value));
    } else if (parent.key) {
      value.key = parent.key->text;
      value.origin = parent.key->origin;
      parent.value.items.push_back(std::move(value));
      parent.key.reset();
    } else {
      if (!value.is_scalar())
        throw InputError(value.origin.where, "a key must be a plain name", "Write it as name: value");
      if (!parent.keys.insert(value.text).second) {
        throw InputError(value.origin.where, "the key " + in_quotes(value.text) + " is given twice",
                         "Keep one; the first is at " + parent.value.find(value.text)->origin.where);
      }
      parent.key = std::move(value);
    }
  }

  Origin origin_;
  bool with_lines_;
  std::string text_;
  std::string open_quote_;  ///< where the first quote that spans lines opens
  int documents_ = 0;
  Index values_ = 0;
  Value root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, std::pair<Value, Index>> anchors_;
};

void emit(YAML::Emitter& yaml, const Value& value, int depth) {
  if (value.is_null()) {
    yaml << YAML::Null;
  } else if (value.is_scalar()) {
    yaml << value.show();
  } else {
    const bool nested = std::any_of(value.items.begin(), value.items.end(),
                                    [](const Value& item) { return !item.is_scalar(); });
    const bool block = depth == 0 || (depth == 1 && (nested || value.show().size() > 70));
    yaml << (block ? YAML::Block : YAML::Flow) << (value.is_map() ? YAML::BeginMap : YAML::BeginSeq);
    for (const Value& item : value.items) {
      if (value.is_map()) yaml << YAML::Key << item.key << YAML::Value;
      emit(yaml, item, depth + 1);
    }
    yaml << (value.is_map() ? YAML::EndMap : YAML::EndSeq);
  }
}

}  // namespace

Value read_yaml_file(const std::string& path) {
  std::string text;
  ByteSource(path).read(text, largest_spec_bytes + 1);
  if (text.size() > largest_spec_bytes)
    throw InputError(path, "a spec may be at most 1 MB", "Check that this is the spec, not the data");
  return ValueBuilder({path, std::filesystem::path(path).parent_path()}, true)
      .build(to_utf8(text, "UTF-8", path));
}

Value parse_yaml(const std::string& text, const Origin& origin) {
  return ValueBuilder(origin, false).build(text);
}

std::string to_yaml(const Value& value) {
  YAML::Emitter yaml;
  emit(yaml, value, 0);
  return std::string(yaml.c_str()) + "\n";
}

}  // namespace ermine
