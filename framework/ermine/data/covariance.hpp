#pragma once

#include <ermine/base/random.hpp>
#include <ermine/model/design.hpp>

namespace ermine {

/// Reads a d x d covariance matrix, checks that it is symmetric and positive definite, and records the file.
ERMINE_API RowMatrix read_covariance(const std::string& path, Index d, std::vector<InputFile>& files);

/// The lower triangular L with L L' = covariance. InputError at `where` if it is not positive definite.
ERMINE_API RowMatrix covariance_root(RowMatrix covariance, const std::string& where);

/// The key `covariance` of a synthetic design.
class ERMINE_API CovarianceChoice {
 public:
  explicit CovarianceChoice(Params& design);

  [[nodiscard]] bool is_identity() const { return name_ == "identity"; }
  /// Empty for the identity.
  [[nodiscard]] RowMatrix draw(Index n, Index d, const DrawRequest& request,
                               std::vector<InputFile>& files) const;

 private:
  std::string name_;
  double rho_ = 0;
  bool redraw_ = false;
  std::string path_;
};

}  // namespace ermine
