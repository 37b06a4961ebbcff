#include <ermine/measures/coefficient_changes.hpp>

namespace ermine {

CoefficientChanges::CoefficientChanges(const Model& model, std::vector<Index> kept)
    : changes(Matrix::Constant(model.problem.rows(), std::ssize(kept), undefined)),
      most_moved(model.problem.rows(), -1),
      most_moved_by(Vector::Constant(model.problem.rows(), undefined)),
      largest_change(Vector::Zero(model.scaling.scale().size() + 1)),
      largest_from(largest_change.size(), -1),
      model_(model),
      kept_(std::move(kept)) {}

void CoefficientChanges::add(const DeletionBlock& block) {
  const Scaling& scaling = model_.scaling;
  const Index penalised = model_.problem.penalised();
  if (!kept_.empty()) changes(block.rows, Eigen::all) = scaling.to_user(block.changes)(Eigen::all, kept_);
  // The block's own largest changes, in the solver's units, and the intercept's in the user's.
  const Vector intercepts = block.changes * scaling.intercept_form();
  Vector largest = Vector::Zero(penalised + 1);
  std::vector<Index> from(penalised + 1, -1);
  const auto consider = [](double change, Index row, double& best, Index& best_row) {
    if (std::abs(change) < std::abs(best) || (std::abs(change) == std::abs(best) && row > best_row)) return;
    best = change;
    best_row = row;
  };
  for (Index k = 0; k < block.changes.rows(); ++k) {
    const double* change = block.changes.row(k).data();
    Index place = 0;
    double most = 0;
    for (Index j = 0; j < penalised; ++j) {
      consider(change[j], block.rows[k], largest[j], from[j]);
      if (std::abs(change[j]) > most) most = std::abs(change[place = j]);
    }
    consider(intercepts[k], block.rows[k], largest[penalised], from[penalised]);
    if (most == 0) continue;
    most_moved[block.rows[k]] = scaling.kept()[place];
    most_moved_by[block.rows[k]] = change[place] / scaling.scale()[scaling.kept()[place]];
  }
  const std::lock_guard lock(mutex_);
  for (Index k = 0; k <= penalised; ++k) {
    const Index j = k < penalised ? scaling.kept()[k] : scaling.scale().size();
    consider(k < penalised ? largest[k] / scaling.scale()[j] : largest[k], from[k], largest_change[j],
             largest_from[j]);
  }
}

}  // namespace ermine
