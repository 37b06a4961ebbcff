#pragma once

#include <ermine/data/byte_source.hpp>
#include <ermine/data/table.hpp>

namespace ermine {

/// Whether the first lines have the form "label index:value ...".
bool is_libsvm(ByteSource& source);

/// The columns are `label`, then x1, x2, ... by index (from x0 if the file uses index 0).
std::unique_ptr<Table> read_libsvm(ByteSource& source);

}  // namespace ermine
