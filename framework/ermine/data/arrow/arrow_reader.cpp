// The optional module that reads Parquet and Feather.
#include <arrow/api.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/feather.h>
#include <parquet/arrow/reader.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>

#include <ermine/base/error.hpp>
#include <ermine/base/memory.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/arrow_file.hpp>
#include <ermine/data/stored_table.hpp>

namespace ermine {
namespace {

[[noreturn]] void refuse_damage(const std::string& path, const std::string& reason) {
  throw InputError(path, "the file is cut short or damaged (" + printable(reason, 200) + ")",
                   "Copy or save it again");
}

void require(const arrow::Status& status, const std::string& path) {
  if (!status.ok()) refuse_damage(path, status.message());
}

template <class Item>
Item value_of(arrow::Result<Item> result, const std::string& path) {
  require(result.status(), path);
  return std::move(result).ValueUnsafe();
}

std::shared_ptr<arrow::Table> load(std::string_view bytes, const std::string& path) {
  const auto file = std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(bytes));
  if (!bytes.starts_with("PAR1")) {
    std::shared_ptr<arrow::Table> table;
    require(value_of(arrow::ipc::feather::Reader::Open(file), path)->Read(&table), path);
    return table;
  }
  const auto reader = value_of(parquet::arrow::OpenFile(file, arrow::default_memory_pool()), path);
  const auto metadata = reader->parquet_reader()->metadata();
  require_memory(3 * static_cast<double>(metadata->num_rows()) * metadata->num_columns(), path,
                 "the table, once unpacked,");
  return value_of(reader->ReadTable(), path);
}

/// Any type but a double goes through Arrow's own text for it, which spells dates as ISO 8601 does.
void copy_scalar(const arrow::Array& array, Index k, StoredTable& table, Index i, Index j) {
  std::shared_ptr<arrow::Scalar> scalar = value_of(array.GetScalar(k), table.path);
  if (array.type_id() == arrow::Type::DICTIONARY)
    scalar = value_of(static_cast<const arrow::DictionaryScalar&>(*scalar).GetEncodedValue(), table.path);
  if (!scalar->is_valid) return table.set_number(i, j, undefined);
  const std::string text = scalar->ToString();
  const bool exact = !arrow::is_integer(scalar->type->id()) || text.size() <= most_exact_digits;
  const auto number = arrow::is_numeric(scalar->type->id()) && exact ? parse_number(text) : std::nullopt;
  number ? table.set_number(i, j, *number) : table.set_text(i, j, text);
}

void copy_chunk(const arrow::Array& array, StoredTable& table, Index first_row, Index j) {
  for (Index k = 0; k < array.length(); ++k) {
    const Index i = first_row + k;
    if (array.IsNull(k)) {
      table.set_number(i, j, undefined);
    } else if (array.type_id() == arrow::Type::DOUBLE) {
      table.set_number(i, j, static_cast<const arrow::DoubleArray&>(array).Value(k));
    } else if (array.type_id() == arrow::Type::FLOAT) {
      table.set_number(i, j, static_cast<const arrow::FloatArray&>(array).Value(k));
    } else {
      copy_scalar(array, k, table, i, j);
    }
  }
}

std::unique_ptr<Table> read(std::string_view bytes, const std::string& path) {
  const std::shared_ptr<arrow::Table> loaded = load(bytes, path);
  require(loaded->ValidateFull(), path);
  auto table = std::make_unique<StoredTable>(path, loaded->ColumnNames());
  table->require_room(loaded->num_rows());
  for (int j = 0; j < loaded->num_columns(); ++j) {
    Index first_row = 0;
    for (const auto& chunk : loaded->column(j)->chunks()) {
      copy_chunk(*chunk, *table, first_row, j);
      first_row += chunk->length();
    }
  }
  return table;
}

}  // namespace
}  // namespace ermine

extern "C" ERMINE_API ermine::ArrowReader ermine_read_arrow;

void ermine_read_arrow(std::string_view bytes, const std::string& path, std::unique_ptr<ermine::Table>& table) {
  try {
    table = ermine::read(bytes, path);
  } catch (const parquet::ParquetException& error) {
    ermine::refuse_damage(path, error.what());
  }
}
