#include <ermine/base/random.hpp>
#include <ermine/deletion/deletion_model.hpp>

namespace ermine {
namespace {

/// Rows whose mean outer product is the identity.
Matrix random_rows(Index count, Index columns) {
  Matrix rows(count, columns);
  Random(0, "sketch").fill_normal({rows.data(), static_cast<std::size_t>(rows.size())});
  return rows / std::sqrt(static_cast<double>(count));
}

}  // namespace

DeletionModel::DeletionModel(const DeletionJob& job, LocalModel local)
    : problem_(job.problem), w_(job.w), rows_(problem_.rows()), local_(std::move(local)) {
  const Index columns = problem_.columns();
  const double lambda = ridge_strength(*problem_.penalty).value();
  shifts_ = Vector::Zero(problem_.rows());
  if (lambda > 0)
    shifts_ = (lambda * (problem_.weights.sum() - problem_.weights.array()) - local_.ridge) / local_.ridge;

  Matrix gradients(2, columns);
  gradients.row(0) = problem_.on_penalised(local_.ridge).cwiseProduct(job.w);
  gradients.row(1) = gradients.row(0) + local_.slopes.transpose() * problem_.x();
  local_.factor.whiten(gradients);
  penalty_gradient_ = gradients.row(0);
  gradient_ = gradients.row(1);

  // A length measured through k random rows is off by about 1 / sqrt(2 k): an eighth here, which is enough for
  // an estimate of an error.
  constexpr Index sketch_rows = 32;
  const Index features = problem_.penalised();
  sketch_.setZero(std::min(features, sketch_rows) + 1, columns);
  if (features <= sketch_rows) {
    sketch_.topLeftCorner(features, features).setIdentity();
  } else {
    sketch_.topLeftCorner(sketch_rows, features) = random_rows(sketch_rows, features);
  }
  if (problem_.intercept()) sketch_(sketch_.rows() - 1, features) = 1;
  local_.factor.whiten(sketch_);
  measure_rounding();

  constexpr int most_sampled = 255;  // evenly spaced rows; enough for a median that only sets a scale
  const Index sampled = std::min<Index>(problem_.rows(), most_sampled);
  Matrix starts(sampled, columns);
  for (Index k = 0; k < sampled; ++k) starts.row(k) = one_step(k * problem_.rows() / sampled);
  typical_step_ = median_size(sizes(starts));
}

// The equations take B' diag(c) B + Z to be the identity. A few probes show by how much it is not.
void DeletionModel::measure_rounding() {
  constexpr int probe_count = 4;  // only the defect's order of magnitude matters
  const Matrix probes = random_rows(probe_count, problem_.columns());
  Matrix defect = probes;
  local_.factor.unwhiten(defect);
  defect *= problem_.on_penalised(local_.ridge).asDiagonal();
  local_.factor.whiten(defect);
  const Matrix responses = local_.curvatures.asDiagonal() * (local_.whitened * probes.transpose());
  defect += responses.transpose() * local_.whitened - probes;
  overall_defect_ = defect.norm() / probes.norm();
  const Vector along_rows = (local_.whitened * defect.transpose()).rowwise().norm();
  constexpr int least_roundings = 4;  // a few operations' worth, even where the probes show none
  defects_ = along_rows.cwiseProduct(local_.curvatures.cwiseSqrt()).array() + least_roundings * epsilon;
}

void DeletionModel::offer(const Matrix& x, Vector z, Vector y) {
  offered_ = x;
  local_.factor.whiten(offered_);
  offered_z_ = std::move(z);
  offered_y_ = std::move(y);
  const Vector shifted = offered_z_ - offered_ * gradient_;
  Vector moved(x.rows());
  for (Index k = 0; k < x.rows(); ++k) {
    problem_.loss->prox({&shifted[k], 1}, {&offered_y_[k], 1}, offered_.row(k).squaredNorm(), {&moved[k], 1});
  }
  offered_slopes_.resize(x.rows());
  offered_curvatures_.resize(x.rows());
  problem_.loss->slope(in(moved), in(offered_y_), out(offered_slopes_));
  problem_.loss->curvature(in(moved), in(offered_y_), out(offered_curvatures_));
}

Vector DeletionModel::linear_gradient(Index i, const Vector& v) const {
  const auto b = own_row(i);
  if (i < rows_)
    return gradient_ + shifts_[i] * penalty_gradient_ + v -
           (local_.slopes[i] + local_.curvatures[i] * b.dot(v)) * b;
  const double z = offered_z_[i - rows_] + b.dot(v);
  double slope = 0;
  problem_.loss->slope({&z, 1}, {&offered_y_[i - rows_], 1}, {&slope, 1});
  return gradient_ + v + slope * b;
}

void DeletionModel::precondition(Index i, Vector& v) const {
  v += own_curvature(i) * own_row(i).dot(v) / gap(i) * own_row(i);
}

Vector DeletionModel::one_step(Index i) const {
  if (i >= rows_) return -gradient_ - offered_slopes_[i - rows_] * own_row(i);
  Vector v = local_.slopes[i] * own_row(i) - gradient_ - shifts_[i] * penalty_gradient_;
  precondition(i, v);
  return v;
}

double DeletionModel::model_norm(Index i, const Vector& v) const {
  return std::sqrt(std::max(0.0, v.squaredNorm() - own_curvature(i) * square(own_row(i).dot(v))));
}

std::vector<ChangeSize> DeletionModel::sizes(const MatrixIn& rows) const {
  const Matrix sketched = rows * sketch_.transpose();
  const Index last = sketched.cols() - 1;
  std::vector<ChangeSize> found;
  for (const auto& row : sketched.rowwise()) found.push_back({row.head(last).norm(), std::abs(row[last])});
  return found;
}

ChangeSize DeletionModel::total_stretch() const {
  return {sketch_.topRows(sketch_.rows() - 1).norm(), sketch_.bottomRows(1).norm()};
}

ChangeSize DeletionModel::greatest_stretch() const {
  ChangeSize stretch = total_stretch();
  if (local_.ridge > 0) stretch.features = std::min(stretch.features, 1 / std::sqrt(local_.ridge));
  return stretch;
}

Matrix DeletionModel::penalty_hessian() const {
  Matrix root = problem_.on_penalised(std::sqrt(local_.ridge)).asDiagonal();
  local_.factor.whiten(root);
  Matrix hessian = weighted_gram(root, Vector::Ones(root.rows()));
  symmetrise(hessian);
  return hessian;
}

}  // namespace ermine
