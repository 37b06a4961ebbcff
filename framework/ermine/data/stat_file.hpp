#pragma once

#include <ermine/data/byte_source.hpp>
#include <ermine/data/table.hpp>

namespace ermine {

/// Whether it starts as a file of Stata (.dta), SPSS (.sav, .zsav) or SAS (.sas7bdat, .xpt) does.
bool is_stat_file(ByteSource& source);

/// Reads it with ReadStat. The file's own missing codes are missing, dates become ISO 8601 text, and a column
/// whose values all have labels holds the labels.
std::unique_ptr<Table> read_stat_file(ByteSource& source, const ReadOptions& options);

}  // namespace ermine
