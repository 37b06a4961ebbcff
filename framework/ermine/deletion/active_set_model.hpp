#pragma once

#include <ermine/problem/local_model.hpp>

namespace ermine {

/// Newton steps for an elastic penalty from one factorisation on the full fit's support, when a few rows have
/// changed their curvature and a few coefficients have left or entered.
///
/// In whitened coordinates each such event is one vector: b_j for a row, R^-T e_k for a coefficient that is
/// held, and R^-T H e_k for one that enters. With U their stack, the step is v = -g - U'y for a small system in
/// y.
class ActiveSetModel {
 public:
  ActiveSetModel(const Problem& problem, std::vector<Index> support, LocalModel local);

  [[nodiscard]] const LocalModel& local() const { return local_; }
  [[nodiscard]] const std::vector<Index>& support() const { return support_; }
  [[nodiscard]] bool in_support(Index k) const { return in_support_[k] != 0; }

  struct Events {
    std::vector<Index> rows;
    std::vector<double> curvature_changes;
    std::vector<Index> held;     ///< in the support, and to be moved to zero
    std::vector<Index> outside;  ///< not in the support, and free or to be moved to zero
  };

  /// `whitened` is the support's gradient on entry and its step on exit; the outside coefficients' steps are
  /// put in `step`. `signs` is 0 for a coefficient that must go to zero. False if the system is singular.
  bool solve(const Events& events, const Vector& w, const Vector& signs, const Vector& gradient,
             MatrixOut whitened, MatrixOut step) const;

 private:
  const Problem& problem_;
  std::vector<Index> support_;
  std::vector<char> in_support_;
  LocalModel local_;
  double ridge_;
  Vector units_;    ///< the root of each coefficient's diagonal entry of the Hessian, to balance the system
  Matrix columns_;  ///< X' diag(sqrt c), over `units_`
  Matrix vectors_;  ///< each coefficient's event, in `units_`
};

}  // namespace ermine
