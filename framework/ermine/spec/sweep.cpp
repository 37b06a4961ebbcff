#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <ermine/base/text.hpp>
#include <ermine/model/params.hpp>
#include <ermine/spec/sweep.hpp>

namespace ermine {
namespace {

std::vector<Value> range_values(const Value& given) {
  Params range(given, "the range of " + in_quotes(given.key));
  range.allow_only({"from", "to", "count", "scale", "round"});
  const bool logarithmic = range.choice("scale", "linear", {"linear", "log"}, "the spacing") == "log";
  const double from = range.real("from", required, logarithmic ? positive : any_number, "the first value");
  const double to = range.real("to", required, logarithmic ? positive : any_number, "the last value");
  const Index count = range.integer("count", required, {2, most_cells}, "how many values");
  const bool whole = range.flag("round", false, "round to whole numbers");
  std::vector<Value> values;
  for (Index k = 0; k < count; ++k) {
    const double share = static_cast<double>(k) / static_cast<double>(count - 1);
    const double value = logarithmic ? from * std::pow(to / from, share) : from * (1 - share) + to * share;
    constexpr double range_rounding = 1e-14;  // relative to the range; a value this small was meant to be 0
    const bool is_zero = !logarithmic && std::abs(value) < range_rounding * std::abs(to - from);
    // Rounding to twelve digits turns 0.30000000000000004 into 0.3, so that a value typed later finds the same
    // cell.
    const double tidied = is_zero ? 0 : parse_number(fmt::format("{:.12g}", value)).value_or(value);
    values.emplace_back(whole ? std::round(value) : tidied);
    values.back().origin = given.origin;
  }
  return values;
}

std::vector<Value> axis_values(const Value& given) {
  if (given.is_map()) return range_values(given);
  if (given.is_list() && !given.items.empty()) return given.items;
  throw InputError(given.origin.where, "the sweep of " + in_quotes(given.key) + " has no list of values",
                   "Give [a, b, ...] or {from, to, count}");
}

void copy_paths(Value& typed, const Value& resolved) {
  if (typed.is_scalar() && resolved.text.starts_with('/')) typed.text = resolved.text;
  for (Value& item : typed.items) {
    if (const Value* same = resolved.find(item.key)) copy_paths(item, *same);
  }
}

}  // namespace

Sweep::Sweep(Value given) : given_(std::move(given)) {
  if (!given_.is_null() && !given_.is_map()) {
    throw InputError(given_.origin.where, "'sweep' must be a map", "Write it as {penalty.lambda: [0.1, 1]}");
  }
  double size = 1;
  for (auto axis = given_.items.rbegin(); axis != given_.items.rend(); ++axis) {
    const bool paired = axis->key == "paired";
    if (paired && !axis->is_map())
      throw InputError(axis->origin.where, "'paired' must be a map", "Give each setting a list");
    const std::vector<Value> members = paired ? axis->items : std::vector{*axis};
    for (auto member = members.rbegin(); member != members.rend(); ++member) {
      if (std::any_of(swept_.begin(), swept_.end(),
                      [&](const Swept& other) { return other.path == member->key; })) {
        throw InputError(member->origin.where, in_quotes(member->key) + " is swept twice", "Keep one");
      }
      swept_.insert(swept_.begin(), {member->key, axis_values(*member), paired, static_cast<Index>(size)});
      if (member != members.rbegin() && swept_[0].values.size() != swept_[1].values.size()) {
        throw InputError(member->origin.where, "the paired lists differ in length",
                         "Give each the same number of values");
      }
    }
    if (!members.empty()) size *= static_cast<double>(swept_[0].values.size());
    if (size > most_cells) {
      throw InputError(given_.origin.where,
                       fmt::format("the sweep has more settings than the limit of {}", most_cells), "Split it");
    }
  }
  size_ = static_cast<Index>(size);
}

std::vector<std::string> Sweep::paths() const {
  std::vector<std::string> all;
  for (const Swept& one : swept_) all.push_back(one.path);
  return all;
}

std::vector<Value> Sweep::values(Index setting) const {
  std::vector<Value> all;
  for (const Swept& one : swept_) all.push_back(one.values[one.place(setting)]);
  return all;
}

Spec Sweep::apply(Spec spec, Index setting) const {
  // A whole plugin goes in before its parameters.
  std::vector<const Swept*> order;
  for (const Swept& one : swept_) order.push_back(&one);
  std::stable_sort(order.begin(), order.end(),
                   [](const Swept* a, const Swept* b) { return a->path.size() < b->path.size(); });
  for (const Swept* one : order) spec.set(one->path, one->values[one->place(setting)]);
  return spec;
}

void Sweep::adopt_paths(Index setting, const Spec& resolved) {
  for (const Swept& one : swept_) {
    Value& list = (one.paired ? given_.entry("paired") : given_).entry(one.path);
    const Value* found = resolved.find(one.path);
    if (list.is_list() && found != nullptr) copy_paths(list.items[one.place(setting)], *found);
  }
}

}  // namespace ermine
