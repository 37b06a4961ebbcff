#pragma once

#include <ermine/data/table.hpp>
#include <ermine/data/zip_archive.hpp>

namespace ermine {

/// Whether it is an Excel workbook (.xlsx).
bool is_workbook(const ZipArchive& zip);

/// One sheet, by the rules of delimited text for titles, headers and empty rows. Without `options.sheet`, it is
/// the only sheet with cells, or else the only one that names the target.
std::unique_ptr<Table> read_workbook(const ZipArchive& zip, const ReadOptions& options);

}  // namespace ermine
