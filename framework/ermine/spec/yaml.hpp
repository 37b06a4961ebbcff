#pragma once

#include <ermine/base/value.hpp>

namespace ermine {

inline constexpr std::size_t largest_spec_bytes = 1U << 20U;
inline constexpr std::size_t deepest_nesting = 32;
inline constexpr Index most_spec_values = 200000;

/// Reads one YAML document. Each value knows its file, line and column. A repeated key is an InputError.
Value read_yaml_file(const std::string& path);

/// The same for a piece of text, all of whose values have this origin.
Value parse_yaml(const std::string& text, const Origin& origin);

std::string to_yaml(const Value& value);

}  // namespace ermine
