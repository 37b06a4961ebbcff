#include "support/fixtures.hpp"

#include <cstdlib>
#include <set>

#include <Eigen/Cholesky>

#include <ermine/base/parallel.hpp>
#include <ermine/base/random.hpp>
#include <ermine/pipeline/run.hpp>

namespace ermine::testing {

const Registry& registry() {
  static const Registry shipped;
  return shipped;
}

const std::vector<std::string>& loss_names() {
  static const std::vector<std::string> names{
      "square", "logistic", "huber", "pseudo_huber", "one_sided_logistic", "poisson", "squared_hinge"};
  return names;
}

bool full_size() { return std::getenv("ERMINE_FULL") != nullptr; }

std::string real_data(const std::string& name) { return std::string(ERMINE_SHARED) + "/" + name; }

doctest::skip needs_real_data(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (std::filesystem::exists(real_data(name))) continue;
    fmt::print("a test is skipped: the real data set {} is not present\n", name);
    return doctest::skip(true);
  }
  return doctest::skip(false);
}

std::string ProblemShape::text() const {
  return fmt::format("{}, {}, {} x {}, intercept {}, weights {}, seed {}, tail {}, correlation {}", loss,
                     penalty, n, d, intercept, weighted, seed, tail, correlation);
}

Problem random_problem(const ProblemShape& shape) {
  Random random(shape.seed, "test problem");
  const auto loss = make<Loss>(shape.loss);
  Matrix x = Matrix::Ones(shape.n, shape.d + (shape.intercept ? 1 : 0));
  Vector y(shape.n);
  Vector weights = Vector::Ones(shape.n);
  const Index informative = std::min<Index>(shape.d, 5);
  for (Index i = 0; i < shape.n; ++i) {
    const double scale = std::exp(shape.tail * random.normal());
    const double common = std::sqrt(shape.correlation) * random.normal();
    for (Index j = 0; j < shape.d; ++j)
      x(i, j) = scale * (common + std::sqrt(1 - shape.correlation) * random.normal());
    const double signal = x.row(i).head(informative).sum() / std::sqrt(static_cast<double>(informative));
    y[i] = signal + 0.3 + random.normal() * (i % 7 == 0 ? 3 : 0.6);
    if (loss->traits().labels == Labels::binary) y[i] = y[i] > 0 ? 1 : -1;
    if (loss->traits().labels == Labels::count) y[i] = std::floor(std::exp(std::min(4.0, y[i] / 2)));
    if (shape.weighted) weights[i] = std::exp(0.7 * random.normal());
  }
  return {std::make_shared<Features>(std::move(x), shape.intercept), y, weights, loss,
          make<Penalty>(shape.penalty)};
}

Problem rescaled(Problem problem, double of_labels, double of_first_column) {
  if (problem.loss->traits().labels == Labels::real) problem.y *= of_labels;
  Matrix x = problem.x();
  x.col(0) *= of_first_column;
  problem.features = std::make_shared<Features>(std::move(x), problem.intercept());
  return problem;
}

Problem ridge_problem(const Dataset& data, const std::string& loss, const std::string& penalty,
                      bool intercept) {
  return Model(view_of(data.train), make<Loss>(loss), make<Penalty>(penalty), {intercept, true}).problem;
}

Problem remove_row(const Problem& problem, Index row) {
  std::vector<Index> kept;
  for (Index i = 0; i < problem.rows(); ++i) {
    if (i != row) kept.push_back(i);
  }
  return problem.only(kept);
}

Vector plain_newton(const Problem& problem, Vector w) {
  const Vector ridge = problem.on_penalised(problem.penalty->elastic()->l2 * problem.weights.sum());
  const auto gradient_at = [&](const Vector& point) -> Vector {
    return problem.x().transpose() * problem.slopes(problem.x() * point) + ridge.cwiseProduct(point);
  };
  for (int iteration = 0, small_steps = 0; iteration < 500 && small_steps < 2; ++iteration) {
    const Matrix scaled = problem.curvatures(problem.x() * w).asDiagonal() * problem.x();
    Eigen::MatrixXd hessian = problem.x().transpose() * scaled;
    hessian.diagonal() += (ridge.array() + 1e-11).matrix();
    const Vector gradient = gradient_at(w);
    Vector step = -hessian.llt().solve(gradient);
    if (step.norm() < 1e-10 * w.norm()) ++small_steps;
    for (int halving = 0; halving < 80 && !(gradient_at(w + step).dot(step) <= -1e-3 * gradient.dot(step));
         ++halving)
      step /= 2;
    w += step;
  }
  return w;
}

AllDeletions delete_each(const Problem& problem, LooMethod method) {
  Fit fitted = fit(problem);
  AllDeletions all{fitted.w, Matrix::Constant(problem.rows(), problem.columns(), undefined),
                   Vector::Constant(problem.rows(), undefined)};
  all.info = leave_one_out(problem, fitted, method, [&](const DeletionBlock& block) {
    all.changes(block.rows, Eigen::all) = block.changes;
    all.inexactness(block.rows) = block.inexactness;
  });
  all.w = fitted.w;
  return all;
}

Vector deletion_errors(const Problem& problem, const AllDeletions& found, const std::vector<Index>& rows,
                       const Refit& refit) {
  const Vector w = refit(problem, found.w);
  const double typical = std::max(median(to_std(found.changes.rowwise().norm())), 1e-9 * w.norm() + 1e-300);
  Vector errors = Vector::Constant(std::ssize(rows), undefined);
  parallel_for(std::ssize(rows), [&](Index k) {
    if (found.info.status[rows[k]] != "ok") return;
    const Vector truth = refit(remove_row(problem, rows[k]), w) - w;
    errors[k] = (found.changes.row(rows[k]).transpose() - truth).norm() / std::max(truth.norm(), typical);
  });
  return errors;
}

std::vector<Index> telling_rows(const AllDeletions& found, Index count) {
  std::set<Index> rows;
  for (Index k = 0; k < count; ++k) rows.insert(k * found.changes.rows() / count);
  for (const Vector& key : {Vector(found.changes.rowwise().norm()), found.inexactness, found.info.leverage}) {
    for (const Index i : greatest(key, 1 + count / 4)) rows.insert(i);
  }
  return {rows.begin(), rows.end()};
}

void check_honest(const Problem& problem, const AllDeletions& found, Index count, const Refit& refit) {
  const std::vector<Index> rows = telling_rows(found, count);
  const Vector errors = deletion_errors(problem, found, rows, refit);
  for (Index k = 0; k < errors.size(); ++k) {
    INFO("row ", rows[k], ", error ", errors[k], ", inexactness ", found.inexactness[rows[k]]);
    CHECK(found.info.status[rows[k]] != "not converged");
    CHECK_FALSE(errors[k] > std::max(1e-6, 10 * found.inexactness[rows[k]]));
  }
}

}  // namespace ermine::testing
