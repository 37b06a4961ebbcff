
#include <ermine/active/offer.hpp>
#include <ermine/deletion/additions.hpp>
#include <ermine/theory/conditional.hpp>

namespace ermine {

Offer::Offer(const Problem& pool, const GrowingFit& fit, SelectionAids aids, Random& random)
    : pool_(pool), fit_(fit), aids_(aids), random_(random), sample_(index_range(pool.rows())) {
  constexpr Index largest_sample = 4000;  // a mean over the pool is then good to a few percent
  random.shuffle(sample_);
  sample_.resize(std::min(pool.rows(), largest_sample));
}

void Offer::present(std::vector<Index> rows) {
  rows_ = std::move(rows);
  predictions_.resize(std::ssize(rows_));
  for (Index k = 0; k < predictions_.size(); ++k) predictions_[k] = pool_.x().row(rows_[k]).dot(fit_.w());
  curvatures_.resize(0);
  solved_.resize(0, 0);
}

Vector Offer::expected_curvatures(const Vector& z) const {
  const auto at = [&](const Vector& labels) {
    Vector result(z.size());
    pool_.loss->curvature(in(z), in(labels), out(result));
    return result;
  };
  Vector means(z.size());
  pool_.loss->response(in(z), out(means));
  if (!two_classes()) return at(means);
  const Eigen::ArrayXd chance = (1 + means.array().min(1).max(-1)) / 2;
  return chance * at(Vector::Ones(z.size())).array() + (1 - chance) * at(-Vector::Ones(z.size())).array();
}

In Offer::curvatures() {
  if (curvatures_.size() == 0) curvatures_ = expected_curvatures(predictions_);
  return in(curvatures_);
}

const Matrix& Offer::solved() {
  if (solved_.size() == 0) {
    x_ = pool_.x()(rows_, Eigen::all);
    solved_ = fit_.solve(x_);
    reaches_ = solved_.cwiseProduct(x_).rowwise().sum().cwiseMax(0);
  }
  return solved_;
}

In Offer::reaches() {
  solved();
  return in(reaches_);
}

void Offer::assume(Index candidate) {
  if (solved_.size() == 0) return;  // this selector does not look at M
  const Eigen::RowVectorXd own = solved_.row(candidate);
  const Vector shared = x_ * own.transpose();
  const double c = curvatures()[candidate];
  const double factor = c / (1 + c * reaches_[candidate]);
  solved_.noalias() -= (factor * shared) * own;
  reaches_ = (reaches_ - factor * shared.cwiseAbs2()).cwiseMax(0);
}

void Offer::step_lengths(Out result) {
  for (Index k = 0; k < std::ssize(result); ++k)
    result[k] = solved().row(k).head(pool_.penalised()).squaredNorm();
}

void Offer::pool_effects(const PoolWeight& weight, Out result) {
  const bool factored = std::ssize(sample_) < pool_.columns();
  if (std::exchange(pool_matrix_at_, fit_.rebuilds()) != fit_.rebuilds()) {
    if (sample_x_.size() == 0) sample_x_ = pool_.x()(sample_, Eigen::all);
    const Vector z = sample_x_ * fit_.w();
    const Vector c = expected_curvatures(z);
    Matrix scaled = fit_.solve(sample_x_);
    for (Index k = 0; k < z.size(); ++k) {
      const double reach = scaled.row(k).dot(sample_x_.row(k));
      const double share = reach > 0 ? weight(z[k], c[k], reach) / static_cast<double>(z.size()) : 0;
      constexpr double least_share = 1e-200;  // smaller ones lead to subnormal numbers, which are slow
      scaled.row(k) = (share > least_share ? std::sqrt(share) : 0) * sample_x_.row(k);
    }
    pool_matrix_ = factored ? std::move(scaled) : weighted_gram(scaled, Vector::Ones(z.size()));
    if (!factored) symmetrise(pool_matrix_);
  }
  const Matrix turned = solved() * pool_matrix_.transpose();
  for (Index k = 0; k < std::ssize(result); ++k)
    result[k] = turned.row(k).dot((factored ? turned : solved_).row(k));
}

// The theory is that of Gaussian rows with sign labels, at this many labels; margins are matched by their
// spread.
void Offer::mean_influences(Out result) {
  constexpr int steps = 80;       // of the tabulated curve, which is read by linear interpolation
  constexpr double farthest = 4;  // in standard deviations of the margin; few rows lie beyond
  if (aids_.error_rate == nullptr)
    throw InputError("", "the theory's curve is for two classes", "Choose another selector");
  if (std::exchange(curve_at_, fit_.rebuilds()) != fit_.rebuilds()) {
    Params defaults({}, "");
    const double alpha = static_cast<double>(fit_.rows().size()) / static_cast<double>(pool_.penalised());
    const double power = pool_.features->rms().head(pool_.penalised()).cwiseAbs2().mean();
    const Limit limit(
        {pool_.loss, {read_label_law(defaults)}, alpha, ridge_strength(*pool_.penalty).value() / power},
        *aids_.error_rate);
    curve_.clear();
    for (int k = 0; k <= steps; ++k)
      curve_.push_back(
          means_given(limit, {std::hypot(limit.point.m, limit.point.s) * farthest * k / steps}).influence);
  }
  constexpr double least_spread = 1e-300;  // avoids 0 / 0 when all predictions are 0
  const double spread = std::sqrt(predictions_.cwiseAbs2().mean()) + least_spread;
  for (Index k = 0; k < std::ssize(result); ++k) {
    constexpr double inside_last_step = 1e-9;  // so that the point after `below` exists
    const double place =
        std::min(steps - inside_last_step, std::abs(predictions_[k]) / spread * steps / farthest);
    const auto below = static_cast<int>(place);
    result[k] = std::lerp(curve_[below], curve_[below + 1], place - below);
  }
}

void Offer::uniform(Out result) {
  for (double& value : result) value = random_.uniform();
}

void Offer::error_drops(Out result) {
  if (aids_.test_error == nullptr)
    throw InputError("", "the selector asks for labels that are hidden", "Declare 'sees_labels' in its traits");
  const Problem labelled = pool_.only(fit_.rows());
  const Fit polished = fit(labelled, to_rounding, fit_.w());
  const Matrix changes = additions(labelled, polished, pool_.x()(rows_, Eigen::all), pool_.y(rows_));
  const Vector drops = aids_.test_error->drops(polished.w, aids_.test_error->digest(polished.w, changes)).drop;
  std::copy(drops.begin(), drops.end(), result.begin());
}

}  // namespace ermine
