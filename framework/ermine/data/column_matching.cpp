#include <algorithm>
#include <unordered_map>

#include <fmt/format.h>

#include <ermine/base/error.hpp>
#include <ermine/base/text.hpp>
#include <ermine/data/column_matching.hpp>

namespace ermine {
namespace {

/// The indices of a LIBSVM file, or the columns of an array, which count from 1.
struct IndexRange {
  Index first;
  Index count;
};

IndexRange indices(const std::vector<std::string>& names, bool sparse) {
  if (!sparse) return {1, std::ssize(names)};
  return {names.size() > 1 && names[1] == "x0" ? 0 : 1, std::ssize(names) - 1};
}

/// LIBSVM files count from 0 or from 1, and do not say which. Only an index 0 shows it.
std::vector<Index> match_by_index(const TableOutline& train, const Table& table) {
  const IndexRange known = indices(train.names, train.sparse);
  const IndexRange given = indices(table.names, table.sparse);
  const bool all_are_features = train.sparse || train.features.size() == train.names.size();
  if (train.has_header || table.has_header || !all_are_features) {
    throw InputError(table.path,
                     "its columns cannot be matched with those of " + train.path +
                         ", since only one of them is a LIBSVM file",
                     "Save both in one format");
  }
  const bool same_width = known.count == given.count;
  const bool fits = table.sparse ? train.sparse || given.count <= known.count : given.count >= known.count;
  if (!fits ||
      (known.first != given.first && !same_width && (given.first == 0 || given.count >= known.count))) {
    throw InputError(
        table.path,
        fmt::format("its features are numbered {} to {}, and those of {} are numbered {} to {}", given.first,
                    given.first + given.count - 1, train.path, known.first, known.first + known.count - 1),
        "Number the features of both files alike");
  }
  // Files of one width line up end to end. Otherwise an index means the same in both.
  const Index shift = same_width ? 0 : known.first - given.first;
  std::vector<Index> places;
  for (const Index j : train.features) {
    const Index k = j - (train.sparse ? 1 : 0) + shift;
    places.push_back(k >= 0 && k < given.count ? k + (table.sparse ? 1 : 0) : -1);
  }
  return places;
}

}  // namespace

TableOutline::TableOutline(const Table& table, std::vector<Index> feature_places)
    : path(table.path),
      names(table.names),
      features(std::move(feature_places)),
      sparse(table.sparse),
      has_header(table.has_header) {}

std::vector<Index> matching_columns(const TableOutline& train, const Table& table) {
  const auto numbered = [](const std::vector<std::string>& names) {
    return std::ranges::count(names, "x1") > 0;
  };
  const bool by_own_names =
      (train.has_header && numbered(train.names)) || (table.has_header && numbered(table.names));
  if ((train.sparse || table.sparse) && !by_own_names) return match_by_index(train, table);
  if (table.sparse && table.find("x0").has_value() != (std::ranges::count(train.names, "x0") > 0))
    throw InputError(table.path, "only one of it and " + train.path + " counts its features from 0",
                     "Number the features of both files alike");
  if (!train.has_header && !table.has_header && table.columns() != std::ssize(train.names)) {
    throw InputError(
        table.path,
        fmt::format("it has {} columns, and {} has {}", table.columns(), train.path, train.names.size()),
        "Give the test rows the same columns");
  }
  std::unordered_map<std::string, Index> by_name;
  for (Index j = 0; j < table.columns(); ++j) by_name[table.names[j]] = j;
  std::vector<Index> places;
  for (const Index j : train.features) {
    const std::string& name = train.names[j];
    const auto found = by_name.find(name);
    if (name.empty() && j < table.columns() && table.names[j].empty()) {
      places.push_back(j);
    } else if (found != by_name.end()) {
      places.push_back(found->second);
    } else {
      const bool absent_index = table.sparse && name.starts_with('x') && parse_number(name.substr(1));
      places.push_back(absent_index ? -1 : table.require(name, ""));
    }
  }
  return places;
}

}  // namespace ermine
