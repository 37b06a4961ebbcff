#pragma once

#include <map>

#include <ermine/pipeline/cell.hpp>

// What the journal's records hold. Each is a CBOR map with a `format` number and named fields, so its bytes do
// not depend on any struct. To add a field, read it with a default. To change the meaning of one, raise the
// format and keep a reader of the earlier one, as format_one_record.cpp is for the first.
namespace ermine {

/// A finished cell, and what computed it.
struct StoredCell {
  std::string build;                           ///< the hashes of ermine's own binaries
  std::map<std::string, std::string> plugins;  ///< each one's hash, by name
  Cell cell;
  std::map<std::string, std::string> tables;  ///< as CSV, by name
};

std::string to_record(const StoredCell& stored);
bool is_in_format_one(const std::string& record);
/// Reads every format up to today's. InputError if a later ermine wrote it.
StoredCell read_cell_record(const std::string& record);

/// Which records make up the cells of a finished run. With it a merge finds them without knowing any default.
struct StoredContents {
  std::string spec;                   ///< the run's saved spec, as YAML
  std::string build;                  ///< that computed them
  std::map<Index, std::string> keys;  ///< the journal's key of each cell, by its number from 0
};

/// The journal's key of every such record.
inline constexpr const char* contents_key = "contents";

std::string to_record(const StoredContents& contents);
StoredContents read_contents_record(const std::string& record);

}  // namespace ermine
