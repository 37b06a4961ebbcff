#include <ermine/base/memory.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/fit/local_model.hpp>

namespace ermine {

std::optional<LocalModel> LocalModel::at(const Problem& problem, const Vector& z, double ridge, Matrix gram) {
  require_memory(
      3.5 * static_cast<double>(problem.x().size()) + 3 * square(static_cast<double>(problem.columns())), "",
      "the factorised Hessian with its whitened rows");
  Vector curvatures = problem.curvatures(z);
  auto factor = Factor::of(problem.x(), curvatures, problem.on_penalised(ridge), std::move(gram));
  if (!factor) return std::nullopt;
  Matrix whitened(problem.rows(), problem.columns());
  Vector reach(problem.rows());
  parallel_blocks(problem.rows(), 1024, [&](Index first, Index size) {
    auto rows = whitened.middleRows(first, size);
    rows = problem.x().middleRows(first, size);
    factor->whiten(rows);
    reach.segment(first, size) = rows.rowwise().squaredNorm();
  });
  return LocalModel{z,
                    problem.slopes(z),
                    std::move(curvatures),
                    ridge,
                    std::move(*factor),
                    std::move(whitened),
                    std::move(reach)};
}

}  // namespace ermine
