#pragma once

#include <ermine/deletion/deletion.hpp>
#include <ermine/problem/local_model.hpp>

namespace ermine {

/// Solves blocks of deletions under a penalty that is not quadratic, and gives them to the job's sink.
class BlockSolver {
 public:
  virtual ~BlockSolver() = default;

  /// Gives the rows that did not converge. Thread-safe.
  [[nodiscard]] virtual std::vector<Index> solve(const std::vector<Index>& rows) const = 0;
};

// `local` is LocalModel::active at the job's fit.

/// For an elastic penalty: low-rank updates of one factorisation follow each deletion across the active set.
/// With `one_step` it gives the first step, and how far that is from the answer.
std::unique_ptr<BlockSolver> elastic_solver(const DeletionJob& job, LocalModel local, bool one_step);

/// For any other penalty, from its prox alone.
std::unique_ptr<BlockSolver> prox_solver(const DeletionJob& job, LocalModel local);

}  // namespace ermine
