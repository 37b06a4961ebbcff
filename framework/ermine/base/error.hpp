#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include <ermine/base/api.hpp>

namespace ermine {

/// A bad spec, file or plugin: the user can mend it. Exit code 2.
class ERMINE_API InputError : public std::runtime_error {
 public:
  /// Reads "where: what. remedy". `where` is file:line:column when that is known.
  InputError(const std::string& where, const std::string& what, const std::string& remedy);
};

/// A computation that has no answer or did not reach it. Exit code 1.
class ERMINE_API ComputeError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The user pressed Ctrl-C. Not a std::runtime_error, so that no handler of failures swallows it.
class ERMINE_API Interrupted : public std::exception {};

/// The known word that `word` most likely misspells, or "".
ERMINE_API std::string closest(const std::string& word, const std::vector<std::string>& known);

/// "Did you mean 'a'? Choose from: a, b, c"
ERMINE_API std::string suggest(const std::string& word, const std::vector<std::string>& known);

}  // namespace ermine
