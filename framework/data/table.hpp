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

/// A file's cells, whatever its format.
class ERMINE_API Table {
 public:
  virtual ~Table() = default;

  std::string path;
  std::string hash;
  std::vector<std::string> names;
  std::vector<std::string> notes;
  Index rows = 0;
  bool sparse = false;  ///< if so, its first column is the label, and a column that it lacks is zero

  [[nodiscard]] Index columns() const { return std::ssize(names); }
  /// A row's cells. They may be put in `scratch`.
  [[nodiscard]] virtual In row(Index i, std::vector<double>& scratch) const = 0;
  /// A cell of row i as text; "" if it is missing.
  [[nodiscard]] virtual std::string text(Index i, double cell) const;
  /// "data.csv:12"
  [[nodiscard]] virtual std::string line(Index i) const;

  /// "data.csv:12, column 3 ('age')"
  [[nodiscard]] std::string where(Index i, Index j) const;
  [[nodiscard]] virtual std::vector<double> column(Index j) const;
  [[nodiscard]] std::vector<std::string> texts(Index j) const;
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
  std::optional<bool> header;
  std::vector<std::string>
      verbatim;  ///< columns kept as typed, so that the id 007 stays 007; so are those named like ids
  std::vector<std::string> features;  ///< columns that are numbers whatever their names
};

/// Reads a delimited text file, .npy, IDX or LIBSVM, gzipped or not. The content decides, not the file's name.
ERMINE_API std::unique_ptr<Table> read_table(const std::string& path, const ReadOptions& options = {});

/// All of a table as numbers. Text or a missing cell is an InputError.
ERMINE_API RowMatrix as_numbers(const Table& table);

/// Whether a column's name says that it identifies rows: id, patientId, row_id, index, or no name at all.
ERMINE_API bool names_an_id(const std::string& name);

}  // namespace ermine
