#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <ermine/base/api.hpp>
#include <ermine/base/array.hpp>

namespace ermine {

// A cell is a double: a number, `undefined` if it is missing, or a NaN whose payload says which text it holds.
inline double text_cell(Index text) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(undefined) + 1 + static_cast<std::uint64_t>(text));
}
/// -1 for a missing cell. Only for cells that are NaN.
inline Index text_index(double cell) {
  return static_cast<Index>(std::bit_cast<std::uint64_t>(cell) - std::bit_cast<std::uint64_t>(undefined)) - 1;
}
inline bool is_missing(double cell) { return std::isnan(cell) && text_index(cell) < 0; }
inline bool is_text(double cell) { return std::isnan(cell) && text_index(cell) >= 0; }

/// A double holds every whole number of so many digits.
inline constexpr std::size_t most_exact_digits = 15;

/// How a file writes its numbers.
struct NumberMarks {
  char decimal = '.';
  bool settled =
      true;  ///< false if nothing in the file's first rows shows which of '.' and ',' is the decimal mark
};

/// A file's cells, whatever its format.
class ERMINE_API Table {
 public:
  virtual ~Table() = default;

  std::string path;
  std::string hash;
  std::vector<std::string> names;
  std::vector<std::string> notes;
  Index rows = 0;
  bool sparse = false;        ///< if so, its first column is the label, and a column that it lacks is zero
  bool numbers_only = false;  ///< an array, with no words, ids or totals in it
  bool typed = false;         ///< its format tells numbers from text
  bool has_header = true;     ///< if not, its columns are x1, x2, ...
  NumberMarks marks;
  std::optional<Index> totals_row;  ///< it held the sums of the others, and has been cleared

  [[nodiscard]] Index columns() const { return std::ssize(names); }
  /// A row's cells. They may be put in `scratch`.
  [[nodiscard]] virtual In row(Index i, std::vector<double>& scratch) const = 0;
  /// A cell of row i as text; "" if it is missing.
  [[nodiscard]] std::string text(Index i, double cell) const;
  /// The text of a cell of row i for which `is_text` holds.
  [[nodiscard]] virtual std::string_view word(Index /*i*/, double /*cell*/) const { return {}; }
  /// Makes every cell of a row missing. A table of `numbers_only` ignores it.
  virtual void clear_row(Index /*i*/) {}
  /// "data.csv:12"
  [[nodiscard]] virtual std::string line(Index i) const;

  /// "data.csv:12, column 3 ('age')"
  [[nodiscard]] std::string where(Index i, Index j) const;
  [[nodiscard]] virtual std::vector<double> column(Index j) const;
  [[nodiscard]] std::vector<std::string> texts(Index j) const;
  [[nodiscard]] Index data_rows() const { return totals_row ? rows - 1 : rows; }
  /// A table that must build its rows overrides this, or reading a wide one by columns would take quadratic
  /// time.
  [[nodiscard]] virtual double cell(Index i, Index j) const;
  /// The column of this name, in any letter case if none matches exactly.
  [[nodiscard]] std::optional<Index> find(const std::string& name) const;
  /// As `find`, but an InputError at `asked_at` if there is none.
  [[nodiscard]] Index require(const std::string& name, const std::string& asked_at) const;
};

struct ReadOptions {
  std::string encoding;   ///< "" for UTF-8
  std::string separator;  ///< "" to detect it
  std::string decimal;    ///< "" to detect it
  std::string thousands;  ///< "" to detect it
  std::optional<Index> header_lines;
  std::string sheet;  ///< of a workbook, or the file in a zip archive
  bool transpose = false;
  std::string target;  ///< tells a workbook's sheets apart
  std::vector<std::string>
      verbatim;  ///< columns kept as typed, so that the id 1.10 stays 1.10; so are those named like ids
  std::vector<std::string> numeric;  ///< columns that keep their numbers, where the file has labels for them
};

class ZipArchive;

/// Reads any format but .npz, compressed or not. The content decides, not the file's name.
ERMINE_API std::unique_ptr<Table> read_table(const std::string& path, const ReadOptions& options = {});
ERMINE_API std::unique_ptr<Table> read_table(const ZipArchive& zip, const ReadOptions& options);

/// All of a table as numbers. Text or a missing cell is an InputError.
ERMINE_API RowMatrix as_numbers(const Table& table);

/// Whether a column's name says that it identifies rows: id, patientId, row_id, or no name at all.
ERMINE_API bool names_an_id(const std::string& name);

}  // namespace ermine
