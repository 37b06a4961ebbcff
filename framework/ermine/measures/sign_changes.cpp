#include <ermine/measures/sign_changes.hpp>

namespace ermine {

SignChanges::SignChanges(const Problem& problem, const Vector& w)
    : signs_(w.head(problem.penalised()).array().sign()), against_(0 * signs_), rows_(signs_.size(), -1) {}

void SignChanges::add(const DeletionBlock& block) {
  const std::lock_guard lock(mutex_);
  for (Index k = 0; k < block.changes.rows(); ++k) {
    const double* changes = block.changes.row(k).data();
    for (Index j = 0; j < signs_.size(); ++j) {
      if (!(-signs_[j] * changes[j] > against_[j])) continue;
      against_[j] = -signs_[j] * changes[j];
      rows_[j] = block.rows[k];
    }
  }
}

std::vector<SignChange> SignChanges::found(const RowMeasures& measures) const {
  constexpr double rounding_of_fit = 1e-12;
  const auto n = static_cast<double>(measures.dfbeta.size());
  const double typical = median(to_std(measures.dfbeta));
  const double least_error = rounding_of_fit * measures.w.norm();
  std::vector<Index> columns = index_range(signs_.size());
  std::erase_if(columns, [&](Index j) {
    const Index i = rows_[j];
    if (i < 0) return true;
    const double length = std::sqrt(std::max(measures.dfbeta[i], typical) / n);
    const double error = least_error + 2 * std::max(measures.inexactness[i], deletion_tolerance) * length;
    const double size = signs_[j] * measures.w[j];
    return size <= error || against_[j] - size <= error;
  });
  std::vector<SignChange> changes;
  for (const Index j : columns) changes.push_back({j, rows_[j]});
  return changes;
}

}  // namespace ermine
