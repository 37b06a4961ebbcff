#pragma once

#include <ermine/data/table.hpp>
#include <ermine/data/zip_archive.hpp>

namespace ermine {

/// An array of numbers as a table: the first axis is the rows, and the others are flattened in C order. It
/// keeps the file's own type and converts a row at a time, so choosing 1000 of 60,000 images costs little
/// memory.
class ERMINE_API ArrayTable : public Table {
 public:
  struct Layout {
    char kind;  ///< NumPy's: b, i, u or f
    Index item_bytes;
    bool big_endian;
    bool fortran_order;
    std::vector<Index> shape;

    /// The bytes that it claims. InputError if they could not fit in memory.
    [[nodiscard]] std::size_t bytes(const std::string& where) const;
  };

  ArrayTable(Layout layout, std::string bytes, const std::string& where);

  [[nodiscard]] In row(Index i, std::vector<double>& scratch) const override;
  [[nodiscard]] double cell(Index i, Index j) const override;
  /// Puts the rows of an array of the same type and width below these.
  void stack(const ArrayTable& other);

 private:
  Layout layout_;
  std::string bytes_;
  void (*convert_)(const char*, Out) = nullptr;
};

/// Whether it starts as a .npy or IDX file does.
bool is_array_file(ByteSource& source);
std::unique_ptr<Table> read_array_file(ByteSource& source);

struct NamedArray {
  std::string name;
  Index rows = 0;
  std::shared_ptr<Table> table;  ///< null for an array of Python objects, which only Python can read
};

ERMINE_API bool is_npz(const ZipArchive& zip);
/// Every array of a .npz file, but for single values.
ERMINE_API std::vector<NamedArray> read_npz(const ZipArchive& zip);

}  // namespace ermine
