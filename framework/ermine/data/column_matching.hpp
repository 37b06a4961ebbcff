#pragma once

#include <ermine/data/table.hpp>

namespace ermine {

/// What must be remembered of a training table to find its features in another.
struct ERMINE_API TableOutline {
  TableOutline(const Table& table, std::vector<Index> feature_places);

  std::string path;
  std::vector<std::string> names;
  std::vector<Index> features;  ///< their places
  bool sparse;
  bool has_header;
};

/// Where `table` has each feature; -1 where a sparse table lacks one. InputError unless they can be lined up
/// for sure.
std::vector<Index> matching_columns(const TableOutline& train, const Table& table);

}  // namespace ermine
