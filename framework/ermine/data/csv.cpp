#include <algorithm>
#include <array>
#include <deque>
#include <unordered_map>

#include <fmt/format.h>

#include <ermine/base/error.hpp>
#include <ermine/base/memory.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/csv.hpp>
#include <ermine/data/dialect.hpp>
#include <ermine/data/number_spelling.hpp>
#include <ermine/data/records.hpp>

namespace ermine {
namespace {

constexpr std::size_t piece_bytes = std::size_t{1} << 18U;
constexpr std::size_t longest_record = std::size_t{1} << 26U;
constexpr Index pieces_at_once = 6;
/// Once so many cells are read, they are taken to be typical of the whole file.
constexpr double telling_cells = 1 << 24U;

/// The rows of one piece of the file.
struct CsvBlock {
  std::vector<double> cells;
  std::vector<std::string> texts;
  std::vector<Index> lines;  ///< of each row, counted within the piece until the block is placed
  Index line_count = 0;
  std::string fault;  ///< of the record at lines.back(); parsing stopped there
  std::string remedy;
};

class CsvTable : public Table {
 public:
  [[nodiscard]] In row(Index i, std::vector<double>& /*scratch*/) const override {
    return In(places_[i].block->cells).subspan(places_[i].row * names.size(), names.size());
  }
  [[nodiscard]] std::string_view word(Index i, double cell) const override {
    return places_[i].block->texts[text_index(cell)];
  }
  [[nodiscard]] std::vector<double> column(Index j) const override {
    std::vector<double> cells;
    cells.reserve(rows);
    for (const CsvBlock& block : blocks_) {
      for (std::size_t k = j; k < block.cells.size(); k += names.size()) cells.push_back(block.cells[k]);
    }
    return cells;
  }
  void clear_row(Index i) override {
    std::fill_n(places_[i].block->cells.data() + places_[i].row * names.size(), names.size(), undefined);
  }
  [[nodiscard]] std::string line(Index i) const override {
    return fmt::format("{}:{}", path, places_[i].block->lines[places_[i].row]);
  }

  void append(CsvBlock parsed, Index lines_before, double share_read) {
    CsvBlock& block = blocks_.emplace_back(std::move(parsed));
    for (Index& line : block.lines) line += lines_before + 1;
    if (!block.fault.empty()) {
      throw InputError(fmt::format("{}:{}", path, block.lines.back()), block.fault, block.remedy);
    }
    for (std::size_t k = 0; k < block.lines.size(); ++k) places_.push_back({&block, k});
    rows = std::ssize(places_);
    const double cells = static_cast<double>(rows) * static_cast<double>(columns() + 3);
    require_memory(2 * (cells > telling_cells ? cells / share_read : cells), path, "the table");
  }

 private:
  struct Place {
    CsvBlock* block;
    std::size_t row;
  };
  std::deque<CsvBlock> blocks_;
  std::vector<Place> places_;
};

class BlockParser {
 public:
  BlockParser(std::string_view piece, const Dialect& dialect, const std::vector<char>& verbatim)
      : cursor_(piece, dialect.separator, dialect.single_quotes), dialect_(dialect), verbatim_(verbatim) {
    const std::size_t lines = std::count(piece.begin(), piece.end(), '\n') + 1;
    block_.cells.reserve(std::min(lines * verbatim.size(), piece.size() + 1));
  }

  CsvBlock parse(const std::string& path) && {
    while (!cursor_.done() && block_.fault.empty()) parse_record();
    block_.line_count = cursor_.lines();
    std::string all_text;
    for (const std::string& text : block_.texts) all_text += text + ' ';
    if (!all_text.empty()) to_utf8(all_text, "UTF-8", path);
    return std::move(block_);
  }

 private:
  double to_cell(std::string_view text, bool verbatim) {
    if (text.empty()) return undefined;
    // A category's few words are found by their length and ends, without hashing.
    Index& recent = recent_[(text.size() + 7 * static_cast<unsigned char>(text[0]) +
                             31 * static_cast<unsigned char>(text.back())) %
                            recent_.size()];
    if (!verbatim && recent > 0 && block_.texts[recent - 1] == text) return text_cell(recent - 1);
    const bool as_typed = is_digit_code(text) || (verbatim && !std::all_of(text.begin(), text.end(), is_digit));
    if (const auto number = as_typed ? std::nullopt : parse_decimal(text, dialect_.marks.decimal))
      return *number;
    const auto [known, is_new] = known_texts_.try_emplace(std::string(text), std::ssize(block_.texts));
    if (is_new) block_.texts.emplace_back(text);
    if (!verbatim) recent = known->second + 1;
    return text_cell(known->second);
  }

  void parse_record() {
    const std::size_t width = verbatim_.size();
    const std::size_t start = block_.cells.size();
    block_.lines.push_back(cursor_.lines());
    std::size_t fields = 0;
    std::size_t last_filled = 0;
    do {
      const bool verbatim = fields >= width || verbatim_[fields] != 0;
      double cell = 0;
      ++fields;
      const bool whole_only = verbatim || dialect_.marks.decimal != '.';
      if (whole_only ? cursor_.short_number(cell, true) : cursor_.plain_number(cell)) {
        last_filled = fields;
      } else {
        const std::string_view text = cursor_.field();
        if (!text.empty()) last_filled = fields;
        cell = to_cell(text, verbatim);
      }
      if (fields <= width) block_.cells.push_back(cell);
    } while (!cursor_.record_ended());

    const auto named = [](const std::string& name) { return !name.empty(); };
    if (cursor_.fault() != RecordCursor::Fault::none) {
      block_.fault = cursor_.fault() == RecordCursor::Fault::quote_never_closed
                         ? "a quote that opens here is never closed"
                         : "a quote that opens here is not closed at the end of its cell";
      block_.remedy = "Close it; inside quotes, a quote is written twice";
    } else if (last_filled == 0) {
      block_.cells.resize(start);
      block_.lines.pop_back();
    } else if (last_filled > width ||
               (fields < width && std::any_of(dialect_.names.begin() + static_cast<Index>(fields),
                                              dialect_.names.end(), named))) {
      block_.fault =
          fmt::format("this line has {}, but the table has {}", count_of(static_cast<Index>(fields), "cell"),
                      count_of(static_cast<Index>(width), "column"));
      block_.remedy = "Mend or remove the line; a cell that holds the separator needs quotes";
    } else {
      block_.cells.resize(start + width, undefined);
    }
  }

  RecordCursor cursor_;
  const Dialect& dialect_;
  const std::vector<char>& verbatim_;
  CsvBlock block_;
  std::unordered_map<std::string, Index> known_texts_;
  std::array<Index, 256> recent_{};  ///< places in the block's texts, from 1
};

/// Cuts a source into pieces that end where records end.
class PieceReader {
 public:
  PieceReader(ByteSource& source, const Dialect& dialect) : source_(source), dialect_(dialect) {}

  /// Refills `pieces`, keeping their memory. Those past the end of the file are left empty.
  void refill(std::vector<std::string>& pieces) {
    for (std::string& piece : pieces) {
      piece = rest_;
      std::size_t whole = 0;
      while (whole == 0 && source_.read(piece, std::max(piece_bytes, piece.size()))) {
        whole = whole_records(piece, dialect_.separator, dialect_.single_quotes);
        if (whole == 0 && piece.size() > longest_record) {
          throw InputError(source_.path(), "a row is longer than the limit of 64 MB",
                           "Look for a quote that is never closed");
        }
      }
      rest_ = whole == 0 ? "" : piece.substr(whole);
      piece.resize(piece.size() - rest_.size());
    }
  }

 private:
  ByteSource& source_;
  const Dialect& dialect_;
  std::string rest_;
};

/// The file's first lines: all of a small file, and at least a few lines of a wide one.
std::string_view opening_lines(ByteSource& source) {
  for (std::size_t size = std::size_t{1} << 16U;; size *= 4) {
    const std::string_view start = source.peek(size);
    if (start.size() < size || size >= longest_record) return start;
    if (std::count_if(start.begin(), start.end(), [](char c) { return c == '\n' || c == '\r'; }) >= 16) {
      return start.substr(0, start.find_last_of('\n') == std::string_view::npos ? start.rfind('\r') + 1
                                                                                : start.rfind('\n') + 1);
    }
  }
}

}  // namespace

std::unique_ptr<Table> read_csv(ByteSource& source, const ReadOptions& options) {
  const Dialect dialect = detect_dialect(opening_lines(source), source.path(), options);
  auto table = std::make_unique<CsvTable>();
  table->path = source.path();
  table->names = dialect.names;
  table->notes = dialect.notes;
  table->marks = dialect.marks;
  table->has_header = dialect.has_header;
  std::vector<char> verbatim(dialect.names.size());
  std::transform(dialect.names.begin(), dialect.names.end(), verbatim.begin(),
                 [&](const std::string& name) { return !options.transpose && names_an_id(name); });
  for (const std::string& name : options.verbatim) {
    if (const auto column = table->find(name); column && !options.transpose) verbatim[*column] = 1;
  }

  std::string header;
  source.read(header, dialect.data_start);
  PieceReader reader(source, dialect);
  std::vector<std::string> pieces(pieces_at_once);
  std::vector<std::string> next_pieces(pieces_at_once);
  Index lines_before = dialect.lines_before;
  for (reader.refill(pieces); !pieces[0].empty(); pieces.swap(next_pieces)) {
    std::vector<CsvBlock> blocks(pieces_at_once - std::count(pieces.begin(), pieces.end(), ""));
    parallel_for(std::ssize(blocks) + 1, [&](Index task) {
      if (task == 0) return reader.refill(next_pieces);
      blocks[task - 1] = BlockParser(pieces[task - 1], dialect, verbatim).parse(table->path);
    });
    for (CsvBlock& block : blocks) {
      const Index lines = block.line_count;
      table->append(std::move(block), lines_before, source.share_read());
      lines_before += lines;
    }
  }
  return table;
}

}  // namespace ermine
