#include <algorithm>

#include <fmt/format.h>

#include <ermine/base/memory.hpp>
#include <ermine/base/text.hpp>
#include <ermine/numerics/cone_projection.hpp>
#include <ermine/numerics/factor.hpp>
#include <ermine/numerics/row_span.hpp>
#include <ermine/solve/separation.hpp>
#include <ermine/solve/solve.hpp>

// Below, a row is "held" if no separating direction moves it.
namespace ermine {
namespace {

/// A loss's slope here stands for its limit.
constexpr double far_prediction = 1e100;
/// Rows of unit length that differ by less than this differ by rounding, as in a sum of standardised dummies.
constexpr double negligible_move = 1e-10;
/// A cosine above this is no rounding. Rows with a smaller one are looked at again, so it may be generous.
constexpr double clear_cosine = 1e-7;
/// The rounding of a long sum, relative to the sum of its terms' sizes.
constexpr double sum_rounding = 1e-14;

template <class Condition>
std::vector<Index> indices_where(Index count, const Condition& holds) {
  std::vector<Index> found = index_range(count);
  std::erase_if(found, [&](Index i) { return !holds(i); });
  return found;
}

/// Whether the slopes g prove that no direction separates any of the rows x, whose columns have these `units`.
///
/// Each g_j points away from its row's free side. So for a separating d, and with r = X'g, |r.d| is the sum of
/// |g_j| |x_j.d|. Let M = sum |g_j| x_j x_j', where rows with no free side may have any weight, as d does not
/// move them. Then d'Md <= max |x_j.d| |r.d| <= max |x_j| |r| |d|^2. If M's eigenvalues are all larger, there
/// is no d.
bool slopes_hold_all(const MatrixIn& x, const Vector& units, const Vector& slopes, const Vector& sides,
                     const Vector& weights) {
  if (x.size() == 0) return true;
  if (!slopes.allFinite()) return false;
  const Vector usual_slopes = slopes.lpNorm<1>() / weights.sum() * weights;
  const Vector pulls = (sides.array() == 0).select(slopes.cwiseAbs() + usual_slopes, slopes.cwiseAbs());
  const Vector lengths = (x * units.cwiseInverse().asDiagonal()).rowwise().norm();
  const double residual =
      (x.transpose() * slopes).cwiseQuotient(units).norm() + sum_rounding * pulls.dot(lengths);
  Matrix excess = weighted_gram(x, pulls);
  excess.diagonal() -= 2 * lengths.maxCoeff() * residual * units.cwiseAbs2();
  return cholesky_in_place(excess);
}

/// The search for separated rows, in standardised columns and with each row at unit length.
class Search {
 public:
  Search(const Problem& problem, Vector sides) : problem_(problem), sides_(std::move(sides)) {
    constexpr int matrix_copies = 6;  // room for the scaled rows, their selections and their factorisations
    require_memory(matrix_copies * static_cast<double>(problem.x().size()), "",
                   "deciding whether the data are separable");
    rows_ = problem.x() * problem.features->rms().cwiseInverse().asDiagonal();
    lengths_ = rows_.rowwise().norm();
    for (Index i = 0; i < rows_.rows(); ++i) rows_.row(i).normalize();
  }

  /// The directions that remain once some rows are known to be held. As a fit runs off, the slopes of separated
  /// rows fade, and the others' often prove that they are held. That only shrinks the linear programme.
  [[nodiscard]] Matrix open_directions(const Vector& slopes) const {
    const Vector& weights = problem_.weights;
    const double usual = slopes.lpNorm<1>() / weights.sum();
    // Fractions of the usual slope below which a row is guessed to be separated. A wrong guess costs only time,
    // as the proof below then fails.
    constexpr double surely_faded = 1e-6;
    constexpr double probably_faded = 1e-3;
    for (const double faded : {surely_faded, probably_faded}) {
      const std::vector<Index> held = counted_rows(
          [&](Index i) { return sides_[i] == 0 || std::abs(slopes[i]) > faded * usual * weights[i]; });
      if (held.empty()) break;
      const RowSpan span(rows_(held, Eigen::all), negligible_move);
      if (span.inside.cols() == 0) break;
      const Matrix coordinates = lengths_(held).asDiagonal() * Matrix(rows_(held, Eigen::all)) * span.inside;
      if (slopes_hold_all(coordinates, Vector::Ones(coordinates.cols()), slopes(held), sides_(held),
                          weights(held))) {
        return span.outside;
      }
    }
    return directions_that_fix(counted_rows([&](Index i) { return sides_[i] == 0; }));
  }

  /// Solves the linear programme. Let A hold the undecided rows, turned to their free sides, in coordinates
  /// that make its columns orthonormal. Let d = A'(1 + u), with u >= 0, be the projection of A'1 on the cone Ad
  /// >= 0. If a unit vector e separates, then |d| >= d.e >= sum (Ae)_j >= |Ae| = 1. So |d| is either 0 or at
  /// least 1, and no fine tolerance decides it. The rows that d moves are separated. A large multiple of d
  /// outweighs what any other direction does to them, so the search goes on without them.
  [[nodiscard]] std::vector<Index> separated_rows(const Matrix& open) const {
    if (open.cols() == 0) return {};
    const Matrix turned = sides_.asDiagonal() * (rows_ * open);
    constexpr int clear_of_rounding = 100;  // a margin, so that no row is kept for its rounding alone
    std::vector<Index> undecided =
        counted_rows([&](Index i) { return turned.row(i).norm() > clear_of_rounding * negligible_move; });
    std::vector<Index> separated;
    while (!undecided.empty()) {
      const Matrix own = turned(undecided, Eigen::all);
      const RowSpan span(own, negligible_move);
      if (span.inside.cols() == 0) break;
      const Matrix a = own * span.inside;
      // |d| is 0 or at least 1, as shown above.
      constexpr double between_zero_and_one = 0.5;
      const Vector d = project_on_cone(a, a.colwise().sum(), between_zero_and_one);
      std::vector<Index> unmoved;
      for (Index k = 0; k < a.rows(); ++k) {
        const bool moved = a.row(k).dot(d) > clear_cosine * a.row(k).norm() * d.norm();
        (moved ? separated : unmoved).push_back(undecided[k]);
      }
      if (unmoved.size() == undecided.size()) break;
      undecided = std::move(unmoved);
    }
    std::sort(separated.begin(), separated.end());
    return separated;
  }

  [[nodiscard]] Separation describe(std::vector<Index> separated) const {
    if (separated.empty()) return {};
    const Matrix open = directions_that_fix(
        counted_rows([&](Index i) { return !std::binary_search(separated.begin(), separated.end(), i); }));
    return {std::move(separated),
            indices_where(open.rows(), [&](Index j) { return open.row(j).norm() > clear_cosine; }),
            open.transpose() * problem_.features->rms().cwiseInverse().asDiagonal()};
  }

  template <class Condition>
  [[nodiscard]] std::vector<Index> counted_rows(const Condition& holds) const {
    return indices_where(rows_.rows(), [&](Index i) { return problem_.weights[i] > 0 && holds(i); });
  }

 private:
  [[nodiscard]] Matrix directions_that_fix(const std::vector<Index>& held) const {
    if (held.empty()) return Matrix::Identity(rows_.cols(), rows_.cols());
    return RowSpan(rows_(held, Eigen::all), negligible_move).outside;
  }

  const Problem& problem_;
  Vector sides_;
  Matrix rows_;
  Vector lengths_;
};

}  // namespace

bool Separation::leaves_open(const Vector& form) const {
  for (Index k = 0; k < directions.rows(); ++k) {
    if (std::abs(directions.row(k).dot(form)) > clear_cosine * directions.row(k).norm() * form.norm())
      return true;
  }
  return false;
}

Vector free_sides(const Problem& problem) {
  Vector sides = Vector::Zero(problem.rows());
  for (const double side : {-1.0, 1.0}) {
    const Vector rises = side * problem.slopes(Vector::Constant(problem.rows(), side * far_prediction));
    sides = (rises.array() <= 0 && problem.weights.array() > 0).select(side, sides);
  }
  return sides;
}

Separation find_separation(const Problem& problem, const Vector& z) {
  const Vector sides = free_sides(problem);
  if (sides.isZero(0)) return {};
  const Vector slopes = problem.slopes(z);
  if (slopes_hold_all(problem.x(), problem.features->rms(), slopes, sides, problem.weights)) return {};
  const Search search(problem, sides);
  const double clear_margin = clear_cosine * z.lpNorm<Eigen::Infinity>();
  const bool w_separates_all =
      search.counted_rows([&](Index i) { return !(sides[i] * z[i] > clear_margin); }).empty();
  if (w_separates_all) return search.describe(search.counted_rows([](Index /*row*/) { return true; }));
  return search.describe(search.separated_rows(search.open_directions(slopes)));
}

Separation find_separation(const Problem& problem) {
  if (free_sides(problem).isZero(0)) return {};
  Problem unpenalised = problem;
  unpenalised.penalty = std::make_shared<ElasticPenalty>(ElasticWeights{});
  const Solution solution = solve(unpenalised, {}, to_rounding);
  if (solution.outcome == Outcome::converged) return {};  // the solver has made sure
  return find_separation(problem, problem.x() * solution.w);
}

NoFiniteEstimate::NoFiniteEstimate(Separation found, const std::string& subject)
    : ComputeError(
          fmt::format("no finite estimate exists for {}: the data are separable. These coefficients can "
                      "grow without bound, fitting {} perfectly and no row worse. Add a penalty, such "
                      "as ridge",
                      subject, count_of(std::ssize(found.rows), "row"))),
      separation(std::move(found)) {}

}  // namespace ermine
