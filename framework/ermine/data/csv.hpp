#pragma once

#include <ermine/data/byte_source.hpp>
#include <ermine/data/table.hpp>

namespace ermine {

/// Reads delimited text in pieces, which threads parse while the next ones arrive. Numbers are correctly
/// rounded.
std::unique_ptr<Table> read_csv(ByteSource& source, const ReadOptions& options);

}  // namespace ermine
