#include <ermine/base/parallel.hpp>
#include <ermine/base/progress.hpp>
#include <ermine/infer/debias.hpp>
#include <ermine/model/least_squares.hpp>

namespace ermine {

Debiased debias_nodewise(const Problem& problem, const Response& response) {
  const Index d = problem.penalised();
  const auto n = static_cast<double>(problem.rows());
  const Matrix unit_columns =
      problem.x().leftCols(d) * problem.features->rms().head(d).cwiseInverse().asDiagonal();
  // A quarter of the usual sqrt(2 log d / n): the usual strength leaves more bias, and covers less.
  const double strength = std::sqrt(2 * std::log(static_cast<double>(d) + 1) / n) / 4;
  Debiased result{Vector(d), Vector(d)};
  Progress progress("regressing each feature on the others", d);
  parallel_for(d, [&](Index j) {
    Matrix others = unit_columns;
    others.col(j).setZero();
    const Problem node{std::make_shared<Features>(std::move(others), false), unit_columns.col(j),
                       Vector::Ones(problem.rows()), std::make_shared<LeastSquares>(),
                       std::make_shared<ElasticPenalty>(ElasticWeights{strength, 1e-9})};
    const Vector residual = node.y - fit(node, 1e-6).z;
    const double gain = response.trace() * residual.dot(problem.x().col(j)) / n;
    result.correction[j] = residual.dot(response.psi) / gain;
    result.standard_error[j] = residual.norm() * response.psi.norm() / (std::sqrt(n) * gain);
    progress.advance(1);
  });
  return result;
}

}  // namespace ermine
