// Which reader a file goes to. Its content decides, not its name.
#include <algorithm>

#include <fmt/format.h>

#include <ermine/base/error.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/array_file.hpp>
#include <ermine/data/arrow_file.hpp>
#include <ermine/data/csv.hpp>
#include <ermine/data/libsvm.hpp>
#include <ermine/data/stat_file.hpp>
#include <ermine/data/stored_table.hpp>
#include <ermine/data/workbook.hpp>

namespace ermine {
namespace {

using namespace std::string_view_literals;

struct UnreadFormat {
  std::string_view signature;
  std::size_t offset;
  const char* name;
  const char* remedy;
};

constexpr const char* save_as_workbook = "Save it as .xlsx or CSV";
constexpr const char* write_from_r = "In R, load it and write the table with write.csv";
constexpr const char* write_from_python = "In Python, load it and write the table with to_csv or numpy.save";
constexpr const char* unpack_first = "Unpack it first";

constexpr UnreadFormat unread_formats[] = {
    {"\xD0\xCF\x11\xE0", 0, "an old Excel file (.xls), or a workbook with a password", save_as_workbook},
    {"RDX2\n", 0, "an R data file", write_from_r},
    {"RDX3\n", 0, "an R data file", write_from_r},
    {"X\n\0\0\0"sv, 0, "an R data file", write_from_r},
    {"\x89HDF", 0, "an HDF5 file", write_from_python},
    {"MATLAB ", 0, "a MATLAB file", "In MATLAB, write the table with writetable or writematrix"},
    {"\x80\x02", 0, "a Python pickle", write_from_python},
    {"\x80\x03", 0, "a Python pickle", write_from_python},
    {"\x80\x04", 0, "a Python pickle", write_from_python},
    {"\x80\x05", 0, "a Python pickle", write_from_python},
    {"{\"", 0, "JSON", write_from_python},
    {"[{", 0, "JSON", write_from_python},
    {"[\n", 0, "JSON", write_from_python},
    {"{\n", 0, "JSON", write_from_python},
    {"<?xml", 0, "XML", save_as_workbook},
    {"<!DOCTYPE", 0, "a web page", "Download the data file itself"},
    {"<!doctype", 0, "a web page", "Download the data file itself"},
    {"%PDF", 0, "a PDF document", "Copy the table into a spreadsheet, and save that"},
    {"SQLite format 3", 0, "an SQLite database", "Export the table with sqlite3 -header -csv"},
    {"7z\xBC\xAF", 0, "a 7z archive", unpack_first},
    {"Rar!\x1A", 0, "a RAR archive", unpack_first},
    {"ustar\0"sv, 257, "a tar archive", unpack_first},
    {"ustar  \0"sv, 257, "a tar archive", unpack_first},
    {"PK\x03\x04", 0, "a zip archive inside another", unpack_first}};

[[noreturn]] void refuse_format(const std::string& path, const std::string& name, const std::string& remedy) {
  throw InputError(path, "this is " + name + ", which ermine does not read", remedy);
}

void refuse_unread_formats(ByteSource& source) {
  const std::string_view start = source.peek(4096);
  for (const UnreadFormat& format : unread_formats) {
    if (start.substr(std::min(format.offset, start.size())).starts_with(format.signature))
      refuse_format(source.path(), format.name, format.remedy);
  }
  if (lower_case(start).find("\n@attribute") != std::string::npos)
    refuse_format(source.path(), "an ARFF file", "In Weka, save it as CSV");
}

std::unique_ptr<Table> read_single_table(ByteSource& source, const ReadOptions& options) {
  if (is_array_file(source)) return read_array_file(source);
  if (is_stat_file(source)) return read_stat_file(source, options);
  if (is_arrow_file(source)) return read_arrow_file(source);
  refuse_unread_formats(source);
  if (!options.encoding.empty()) source.decode(options.encoding);
  if (std::string mark; source.peek(3) == "\xEF\xBB\xBF") source.read(mark, 3);
  return is_libsvm(source) ? read_libsvm(source) : read_csv(source, options);
}

std::unique_ptr<Table> read_zipped_file(const ZipArchive& zip, const ReadOptions& options) {
  if (zip.has("content.xml")) refuse_format(zip.path(), "an OpenDocument file", save_as_workbook);
  if (zip.has("xl/workbook.bin")) refuse_format(zip.path(), "a binary workbook (.xlsb)", save_as_workbook);
  if (options.sheet.empty() && zip.names().size() != 1) {
    throw InputError(zip.path(), "the archive holds " + count_of(std::ssize(zip.names()), "file"),
                     "Choose one with --sheet: " + join(zip.names()));
  }
  const std::string& name = zip.names().size() == 1 ? zip.names()[0] : options.sheet;
  ByteSource source(fmt::format("{} ({})", zip.path(), printable(name)), zip.content(name));
  if (is_zip(source)) {
    const ZipArchive inner(source);
    if (is_workbook(inner)) return read_workbook(inner, options);
    throw InputError(source.path(), "this is a zip archive inside another", unpack_first);
  }
  return read_single_table(source, options);
}

std::unique_ptr<Table> finished(std::unique_ptr<Table> table, const std::string& hash,
                                const ReadOptions& options) {
  if (table->rows > 0 && options.transpose) table = transposed(*table);
  if (table->rows == 0 || table->columns() == 0)
    throw InputError(table->path, "there are no rows of data", "Check that this is the right file");
  table->hash = hash;
  return table;
}

}  // namespace

std::unique_ptr<Table> read_table(const ZipArchive& zip, const ReadOptions& options) {
  if (is_npz(zip))
    throw InputError(zip.path(), "a .npz file cannot stand here", "Save this table as CSV or .npy");
  return finished(is_workbook(zip) ? read_workbook(zip, options) : read_zipped_file(zip, options), zip.hash(),
                  options);
}

std::unique_ptr<Table> read_table(const std::string& path, const ReadOptions& options) {
  ByteSource source(path);
  if (is_zip(source)) return read_table(ZipArchive(source), options);
  if (!options.sheet.empty())
    throw InputError(path, "a sheet is named, but this is no workbook or zip archive", "Leave out --sheet");
  std::unique_ptr<Table> table = read_single_table(source, options);
  return finished(std::move(table), source.finish(), options);
}

}  // namespace ermine
