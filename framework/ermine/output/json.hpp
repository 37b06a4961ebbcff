#pragma once

#include <ermine/base/value.hpp>

namespace ermine {

/// Numbers round-trip, and an undefined one is null.
std::string to_json(const Value& value);

/// Null if the file is absent or is not JSON.
Value read_json_file(const std::string& path);

}  // namespace ermine
