#pragma once

#include <nlohmann/json.hpp>

#include <ermine/base/value.hpp>

namespace ermine {

/// nlohmann-json's tree, for the files that write JSON or CBOR. Maps keep their order.
using JsonTree = nlohmann::ordered_json;

JsonTree tree_of(const Value& value);
Value value_of(const JsonTree& json);

}  // namespace ermine
