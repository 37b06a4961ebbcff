#include <mutex>

#include <ermine/measures/row_measures.hpp>
#include <ermine/numerics/factor.hpp>

namespace ermine {
namespace {

/// sum_j weight_j (x_j.change)^2, the numerator of Cook's distance.
class Movement {
 public:
  explicit Movement(const Problem& problem) : problem_(problem) {}

  Vector of(const Matrix& changes) {
    if (problem_.rows() > problem_.columns()) {
      std::call_once(factorised_, [&] {
        // A little ridge, taken off again below, lets a singular X'X be factorised.
        const double share = ridge_strength(*problem_.penalty) == 0 ? 0 : 1e-7;
        ridge_ = share * problem_.weights.sum() * problem_.features->rms().cwiseAbs2();
        factor_ = Factor::of(problem_.x(), problem_.weights, ridge_);
      });
    }
    if (factor_) return (factor_->quadratic_forms(changes) - changes.cwiseAbs2() * ridge_).cwiseMax(0);
    return (changes * problem_.x().transpose()).cwiseAbs2() * problem_.weights;
  }

 private:
  const Problem& problem_;
  std::once_flag factorised_;
  Vector ridge_;
  std::optional<Factor> factor_;
};

}  // namespace

RowMeasures measure_rows(const Problem& problem, const Fit& fitted, const MeasureOptions& options) {
  Fit polished = fitted;
  const auto n = static_cast<double>(problem.rows());
  const Vector unknown = Vector::Constant(problem.rows(), undefined);
  RowMeasures measures{{}, unknown, unknown, unknown, unknown, unknown, unknown, unknown};
  Matrix digests = Matrix::Constant(options.test_error != nullptr ? problem.rows() : 0, 3, undefined);
  Movement movement(problem);

  const DeletionSink measure = [&](const DeletionBlock& found) {
    // Changes that are all below the rounding of w, as under an exact fit, are 0 and not noise to be ranked.
    std::optional<DeletionBlock> zeroed;
    if (found.changes.size() > 0 && found.changes.cwiseAbs().maxCoeff() < 1e-14 * polished.w.norm()) {
      zeroed = DeletionBlock{found.rows, 0 * found.changes, 0 * found.inexactness};
    }
    const DeletionBlock& block = zeroed ? *zeroed : found;
    for (Index k = 0; k < block.changes.rows(); ++k) {
      const Index i = block.rows[k];
      measures.prediction[i] = polished.z[i] + problem.x().row(i).dot(block.changes.row(k));
      measures.dfbeta[i] = n * block.changes.row(k).head(problem.penalised()).squaredNorm();
      measures.inexactness[i] = block.inexactness[k];
    }
    if (options.cook) {
      const bool given = block.movement.size() > 0 && block.movement.allFinite();
      measures.cook(block.rows) = given ? block.movement : movement.of(block.changes);
    }
    if (options.test_error != nullptr)
      digests(block.rows, Eigen::all) = options.test_error->digest(polished.w, block.changes);
    if (options.also) options.also(block);
  };
  measures.deletions = options.team != nullptr
                           ? leave_one_out(*options.team, problem, polished, options.method, measure)
                           : leave_one_out(problem, polished, options.method, measure);

  measures.w = polished.w;
  measures.cook *= n / misfit_of(problem, polished.z);
  problem.loss->value(in(measures.prediction), in(problem.y), out(measures.loss));
  measures.loss = measures.prediction.array().isFinite().select(measures.loss, undefined);
  if (options.test_error != nullptr) {
    const ErrorDrops drops = options.test_error->drops(polished.w, digests);
    measures.influence = n * drops.drop;
    measures.influence_se = n * drops.standard_error;
    measures.influence_pooled_se = n * drops.pooled_error;
  }
  return measures;
}

}  // namespace ermine
