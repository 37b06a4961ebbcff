#include <algorithm>

#include <ermine/deletion/sweeps.hpp>
#include <ermine/numerics/linear_system.hpp>
#include <ermine/problem/kinks.hpp>

namespace ermine {
namespace {

class KinkSweeper : public Sweeper {
 public:
  explicit KinkSweeper(const DeletionModel& model) : Sweeper(model), local_(model.local()) {
    const Problem& problem = model.problem();
    for (Index j = 0; j < problem.rows(); ++j) {
      Zone zone{j};
      for (const double kink : problem.loss->kinks(problem.y[j])) {
        const double distance = kink - local_.z[j];
        if (distance <= 0) zone.low = std::max(zone.low, distance);
        if (distance >= 0) zone.high = std::min(zone.high, distance);
      }
      if (std::isinf(zone.low) && std::isinf(zone.high)) continue;
      // A row that stops just short of its kink must be looked at too.
      constexpr double nearly_all = 0.999;
      zone.low *= nearly_all;
      zone.high *= nearly_all;
      zone.safe_length = std::min(-zone.low, zone.high) / std::sqrt(local_.reach[j]);
      if (zone.safe_length < infinity) zones_.push_back(zone);
    }
    std::sort(zones_.begin(), zones_.end(),
              [](const Zone& a, const Zone& b) { return a.safe_length < b.safe_length; });
    if (model.shifted()) penalty_hessian_ = model.penalty_hessian();
  }

 protected:
  void sweep(const std::vector<Track*>& tracks) const override {
    constexpr Index tile_rows = 512;  // enough for fast products, and a tile's moves stay small
    const Index count = std::ssize(tracks);
    Matrix points(count, local_.whitened.cols());
    for (Index k = 0; k < count; ++k) points.row(k) = tracks[k]->v;
    const Matrix shifts =
        model_.shifted() ? Matrix(points * penalty_hessian_) : Matrix::Zero(count, points.cols());
    for (Index k = 0; k < count; ++k) {
      tracks[k]->remainder = model_.shift(tracks[k]->row) * shifts.row(k);
      tracks[k]->crossings.clear();
    }
    // |b_j.v| <= |b_j| |v|, so on tall data all but a few rows are out of reach of their kinks.
    const double longest = points.rowwise().norm().maxCoeff();
    const Index in_reach = std::partition_point(zones_.begin(), zones_.end(),
                                                [&](const Zone& zone) { return zone.safe_length <= longest; }) -
                           zones_.begin();
    Matrix tile;
    for (Index first = 0; first < in_reach; first += tile_rows) {
      tile.resize(std::min(tile_rows, in_reach - first), points.cols());
      for (Index j = 0; j < tile.rows(); ++j) tile.row(j) = local_.whitened.row(zones_[first + j].row);
      const Matrix moves = points * tile.transpose();
      for (Index k = 0; k < count; ++k) {
        for (Index j = 0; j < tile.rows(); ++j) {
          const Zone& zone = zones_[first + j];
          if (moves(k, j) <= zone.low || moves(k, j) >= zone.high) cross(*tracks[k], zone.row, moves(k, j));
        }
      }
    }
  }

  /// The Hessian is I + B_J' D B_J, over the deleted row and those that crossed, with D their change of
  /// curvature.
  Vector next_step(Track& track, const Vector& gradient) const override {
    const Index count = std::ssize(track.crossings) + 1;
    const Index columns = gradient.size();
    track.crossings.emplace_back(track.row, -local_.curvatures[track.row]);
    Matrix rows(count, columns);
    Vector changes(count);
    for (Index k = 0; k < count; ++k) {
      rows.row(k) = local_.whitened.row(track.crossings[k].first);
      changes[k] = track.crossings[k].second;
    }
    // A worse condition would leave fewer than seven digits, too few for the promised 1e-6. The row is then
    // refitted.
    constexpr double least_reciprocal = 1e-9;
    std::optional<Vector> step;
    if (count > columns) {
      const Matrix scaled = changes.asDiagonal() * rows;
      step = solve_system(Matrix::Identity(columns, columns) + rows.transpose() * scaled, -gradient,
                          least_reciprocal);
    } else {  // by Woodbury's identity
      const Matrix products = row_products(rows);
      step = solve_system(Matrix::Identity(count, count) + changes.asDiagonal() * products,
                          changes.cwiseProduct(rows * gradient), least_reciprocal);
      if (step) step = (rows.transpose() * *step - gradient).eval();
    }
    if (!step) track.state = Track::State::failed;
    return step.value_or(gradient);
  }

  // Between kinks the objective is quadratic, so a Newton step on the right pieces ends at the answer. Its
  // length is then the error before it, and overstates the error after it.
  double error_after(Track& track, const ErrorScale& /*scale*/) const override { return track.step_length; }

 private:
  /// How far a row's prediction may move before it meets a kink.
  struct Zone {
    Index row;
    double low = -infinity;
    double high = infinity;
    double safe_length = 0;  ///< no shorter v reaches one
  };

  void cross(Track& track, Index j, double move) const {
    if (j == track.row) return;
    const Problem& problem = model_.problem();
    const double z = local_.z[j] + move;
    double slope = 0;
    problem.loss->slope({&z, 1}, {&problem.y[j], 1}, {&slope, 1});
    const double u = problem.weights[j] * slope - local_.slopes[j] - local_.curvatures[j] * move;
    track.remainder += u * local_.whitened.row(j).transpose();
    const double change = least_curvatures(problem, j, {&z, 1}, local_.z, on_kink)[0] - local_.curvatures[j];
    if (change != 0) track.crossings.emplace_back(j, change);
  }

  const LocalModel& local_;
  std::vector<Zone> zones_;
  Matrix penalty_hessian_;
};

}  // namespace

std::unique_ptr<Sweeper> kink_sweeper(const DeletionModel& model) {
  return std::make_unique<KinkSweeper>(model);
}

}  // namespace ermine
