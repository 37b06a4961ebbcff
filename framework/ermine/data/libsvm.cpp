#include <algorithm>

#include <fmt/format.h>

#include <ermine/base/error.hpp>
#include <ermine/base/memory.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/libsvm.hpp>
#include <ermine/data/records.hpp>

namespace ermine {
namespace {

struct SparseEntry {
  Index index;
  double value;
};

std::optional<SparseEntry> parse_entry(std::string_view word) {
  const std::size_t colon = word.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const auto index = parse_number(word.substr(0, colon));
  const auto value = parse_number(word.substr(colon + 1));
  if (!index || !value || *index < 0 || *index > 1e15 || *index != std::round(*index)) return std::nullopt;
  return SparseEntry{static_cast<Index>(*index), *value};
}

/// Removes the first line from `text`, and gives its words up to any comment.
std::vector<std::string> take_words(std::string_view& text) {
  const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  std::vector<std::string> words = RecordCursor(line.substr(0, line.find('#')), ' ').record();
  std::erase_if(words, [](const std::string& word) { return word.empty() || word.starts_with("qid:"); });
  return words;
}

class SparseTable : public Table {
 public:
  explicit SparseTable(ByteSource& source) {
    path = source.path();
    sparse = numbers_only = typed = true;
    has_header = false;
    std::string content;
    source.read(content);
    Index line_number = 0;
    for (std::string_view rest = content; !rest.empty();) add_row(take_words(rest), ++line_number);
    Index last_index = 0;
    for (const SparseEntry& entry : entries_) {
      first_index_ = std::min(first_index_, entry.index);
      last_index = std::max(last_index, entry.index);
    }
    require_memory(static_cast<double>(2 * rows + 16) * static_cast<double>(last_index), path,
                   fmt::format("a dense matrix of {} x {}", rows, last_index));
    names.emplace_back("label");
    for (Index j = first_index_; j <= last_index; ++j) names.push_back(fmt::format("x{}", j));
  }

  [[nodiscard]] In row(Index i, std::vector<double>& scratch) const override {
    scratch.assign(names.size(), 0);
    scratch[0] = labels_[i];
    for (Index k = starts_[i]; k < starts_[i + 1]; ++k) {
      scratch[entries_[k].index - first_index_ + 1] = entries_[k].value;
    }
    return scratch;
  }
  [[nodiscard]] double cell(Index i, Index j) const override {
    if (j == 0) return labels_[i];
    const Index index = j - 1 + first_index_;
    const auto end = entries_.begin() + starts_[i + 1];
    const auto found = std::partition_point(entries_.begin() + starts_[i], end,
                                            [&](const SparseEntry& entry) { return entry.index < index; });
    return found != end && found->index == index ? found->value : 0;
  }
  [[nodiscard]] std::string line(Index i) const override { return fmt::format("{}:{}", path, lines_[i]); }

 private:
  void add_row(const std::vector<std::string>& words, Index line_number) {
    if (words.empty()) return;
    lines_.push_back(line_number);
    const auto refuse = [&](const std::string& what) {
      throw InputError(line(rows), what, "A LIBSVM line is a label, then pairs such as 3:0.5, each index once");
    };
    const auto label = parse_number(words[0]);
    if (!label && !means_missing(words[0])) refuse("the label " + in_quotes(words[0]) + " is not a number");
    labels_.push_back(label.value_or(undefined));
    for (auto word = words.begin() + 1; word != words.end(); ++word) {
      const auto entry = parse_entry(*word);
      if (!entry) refuse(in_quotes(*word) + " is not index:value");
      entries_.push_back(*entry);
    }
    const auto own = entries_.begin() + starts_.back();
    std::sort(own, entries_.end(),
              [](const SparseEntry& a, const SparseEntry& b) { return a.index < b.index; });
    const auto repeat = std::adjacent_find(
        own, entries_.end(), [](const SparseEntry& a, const SparseEntry& b) { return a.index == b.index; });
    if (repeat != entries_.end()) refuse(fmt::format("the index {} comes twice", repeat->index));
    starts_.push_back(std::ssize(entries_));
    ++rows;
  }

  std::vector<double> labels_;
  std::vector<SparseEntry> entries_;
  std::vector<Index> starts_{0};
  std::vector<Index> lines_;
  Index first_index_ = 1;
};

}  // namespace

bool is_libsvm(ByteSource& source) {
  for (std::string_view rest = source.peek(std::size_t{1} << 14U); !rest.empty();) {
    if (rest.starts_with('"')) return false;
    const std::vector<std::string> words = take_words(rest);
    if (words.empty()) continue;
    if (!parse_number(words[0]) && !means_missing(words[0])) return false;
    if (words.size() > 1) return is_digit(words[1][0]) && words[1].find(':') != std::string::npos;
  }
  return false;
}

std::unique_ptr<Table> read_libsvm(ByteSource& source) { return std::make_unique<SparseTable>(source); }

}  // namespace ermine
