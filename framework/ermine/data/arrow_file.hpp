#pragma once

#include <ermine/data/byte_source.hpp>
#include <ermine/data/table.hpp>

namespace ermine {

/// Whether it starts as a Parquet or Feather file does.
bool is_arrow_file(ByteSource& source);

/// Reads it through the module arrow_reader.so. That is loaded only now, since Arrow takes longer to load than
/// a small run takes. InputError if this build has no such module.
std::unique_ptr<Table> read_arrow_file(ByteSource& source);

/// What the module exports as `ermine_read_arrow`.
using ArrowReader = void(std::string_view bytes, const std::string& path, std::unique_ptr<Table>& table);

}  // namespace ermine
