#pragma once

#include <ermine/data/table.hpp>

namespace ermine {

/// How a delimited file is laid out.
struct Dialect {
  char separator = ',';
  bool single_quotes = false;
  NumberMarks marks;
  bool has_header = true;
  std::vector<std::string> names;
  std::size_t data_start = 0;  ///< bytes before the first row of data
  Index lines_before = 0;
  std::vector<std::string> notes;
};

/// Works out the layout from the first records of a file, where the options leave it open.
Dialect detect_dialect(std::string_view start, const std::string& path, const ReadOptions& options);

}  // namespace ermine
