#include <algorithm>

#include <fmt/core.h>

#include <ermine/data/row_choice.hpp>

namespace ermine {

std::vector<Index> stratified_sample(std::vector<Index> rows, In labels, Index count, Random& random) {
  // Sort by label with ties in random order, cut into `count` equal stretches, and draw one row from each.
  random.shuffle(rows);
  const auto key = [&](Index i) { return labels[i] == labels[i] ? labels[i] : infinity; };
  std::stable_sort(rows.begin(), rows.end(), [&](Index a, Index b) { return key(a) < key(b); });
  const Index total = std::ssize(rows);
  const Index phase = count > 0 ? random.below(total) : 0;
  std::vector<Index> drawn;
  for (Index k = 0; k < count; ++k) drawn.push_back(rows[(k * total + phase) / count]);
  std::sort(drawn.begin(), drawn.end());
  return drawn;
}

RowChoice::RowChoice(Params& design) : where_(design.where("rows")) {
  const Value given = design.raw("rows", "a count, {from, to} or a list",
                                 "rows to use: so many drawn at random (stratified), a range, or row numbers");
  const Range from_one{1, infinity};
  const auto whole_number = [&](const Value& value) {
    Value map;
    map.set("rows", value);
    return Params(map, "the design").integer("rows", required, from_one, "");
  };
  if (given.is_scalar()) {
    count_ = whole_number(given);
    return;
  }
  if (given.is_null()) return;
  for (const Value& item : given.is_list() ? given.items : std::vector{given}) {
    if (!item.is_map()) {
      ranges_.emplace_back(whole_number(item), whole_number(item));
      continue;
    }
    Params range(item, "'rows'");
    range.read_all([&] {
      const Index first = range.integer("from", 1, from_one, "the first row");
      ranges_.emplace_back(
          first, range.integer("to", required, {static_cast<double>(first), infinity}, "the last row"));
    });
  }
}

std::vector<Index> RowChoice::apply(std::vector<Index> usable, In labels, Random& random) const {
  if (count_) {
    if (*count_ > std::ssize(usable)) {
      throw InputError(where_,
                       fmt::format("'rows' is {}, and only {} rows can be used", *count_, usable.size()),
                       "Ask for fewer");
    }
    return stratified_sample(std::move(usable), labels, *count_, random);
  }
  if (ranges_.empty()) return usable;
  std::vector<char> chosen(labels.size());
  for (const auto& [first, last] : ranges_) {
    if (last > std::ssize(labels)) {
      throw InputError(where_, fmt::format("'rows' names row {}, and the file has {}", last, labels.size()),
                       "Rows count from 1, without the header");
    }
    std::fill(chosen.begin() + first - 1, chosen.begin() + last, 1);
  }
  std::erase_if(usable, [&](Index i) { return chosen[i] == 0; });
  return usable;
}

}  // namespace ermine
