#include <mutex>

#include <ermine/base/packing.hpp>
#include <ermine/deletion/leave_one_out.hpp>

namespace ermine {

template <class Io, class Dense>
requires std::is_base_of_v<Eigen::PlainObjectBase<Dense>, Dense>
void dense_fields(Io& io, Dense& dense) {
  Index rows = dense.rows();
  Index columns = dense.cols();
  io(rows, columns);
  dense.resize(rows, columns);
  io.raw(dense.data(), dense.size() * sizeof(double));
}

template <class Io>
void fields(Io& io, DeletionBlock& block) {
  io(block.rows);
  dense_fields(io, block.changes);
  dense_fields(io, block.inexactness);
  dense_fields(io, block.movement);
}

// Every rank has the same fit and factorisation, and solves its share of the blocks. The others then send
// theirs.
void send_deletions(Team& team, const Problem& problem, Fit& polished, LooMethod method) {
  std::mutex mutex;
  std::vector<DeletionBlock> blocks;
  const DeletionSink keep = [&](const DeletionBlock& block) {
    const std::lock_guard lock(mutex);
    blocks.push_back(block);
  };
  Deletions own = leave_one_out(problem, polished, method, keep, {team.rank(), team.size()});
  bool is_block = true;
  for (DeletionBlock& block : blocks) team.send(0, pack(is_block, block));
  is_block = false;
  team.send(0, pack(is_block, own.status, own.refitted, own.approximated));
}

Deletions leave_one_out(Team& team, const Problem& problem, Fit& polished, LooMethod method,
                        const DeletionSink& sink) {
  Deletions all = leave_one_out(problem, polished, method, sink, {team.rank(), team.size()});
  bool is_block = true;
  for (int working = team.size() - 1; working > 0;) {
    const std::string bytes = team.receive().bytes;
    unpack(bytes, is_block);
    if (is_block) {
      DeletionBlock block;
      unpack(bytes, is_block, block);
      sink(block);
      continue;
    }
    Deletions part;
    unpack(bytes, is_block, part.status, part.refitted, part.approximated);
    for (std::size_t i = 0; i < part.status.size(); ++i) {
      if (part.status[i] != "ok") all.status[i] = part.status[i];
    }
    all.refitted += part.refitted;
    all.approximated += part.approximated;
    --working;
  }
  return all;
}

}  // namespace ermine
