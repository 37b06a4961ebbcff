#include <algorithm>

#include <fmt/format.h>

#include <ermine/base/text.hpp>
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

RowRanges::RowRanges(const Value& given) : where_(given.origin.where) {
  for (Value item : given.as_list()) {
    if (item.is_scalar()) {
      const std::string text = item.show();
      const std::size_t dash = text.find('-');
      Value end = Value::empty(Value::Kind::word);
      end.origin = item.origin;
      end.text = text.substr(0, dash);
      item.set("from", end);
      end.text = text.substr(dash + 1);  // all of it, if there is no dash
      item.set("to", end);
    }
    Params range(item, "'rows'");
    range.read_all([&] {
      const Index first = range.integer("from", 1, {1, infinity}, "the first row");
      ranges_.emplace_back(
          first, range.integer("to", required, {static_cast<double>(first), infinity}, "the last row"));
    });
  }
}

std::vector<char> RowRanges::marks(Index rows) const {
  std::vector<char> marked(rows);
  for (const auto& [first, last] : ranges_) {
    if (last > rows)
      throw InputError(where_, fmt::format("row {} is named, and there are {}", last, rows),
                       "Rows count from 1, without the header");
    std::fill(marked.begin() + first - 1, marked.begin() + last, 1);
  }
  return marked;
}

RowChoice::RowChoice(Params& design) : where_(design.where("rows")) {
  const Value given = design.raw("rows", "a count, or row numbers and ranges",
                                 "rows to use: so many drawn at random (stratified), or those named");
  if (given.is_scalar() && parse_number(given.show())) {
    count_ = design.integer("rows", required, {1, infinity}, "");
  } else if (!given.is_null()) {
    ranges_.emplace(given);
  }
}

std::vector<Index> RowChoice::named(std::vector<Index> usable, Index input_rows) const {
  if (count_ > std::ssize(usable)) {
    throw InputError(where_, fmt::format("'rows' is {}, and only {} rows can be used", *count_, usable.size()),
                     "Ask for fewer");
  }
  if (!ranges_) return usable;
  const std::vector<char> chosen = ranges_->marks(input_rows);
  std::erase_if(usable, [&](Index i) { return chosen[i] == 0; });
  return usable;
}

}  // namespace ermine
