#pragma once

#include <functional>
#include <optional>
#include <string>

#include <ermine/base/api.hpp>
#include <ermine/base/array.hpp>

namespace ermine {

/// Processes that work on one run. Rank 0 leads, and alone writes results. Only one thread may call it.
class ERMINE_API Team {
 public:
  virtual ~Team() = default;

  struct Message {
    int from;
    std::string bytes;
  };
  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  virtual void send(int to, const std::string& bytes) = 0;
  /// A message from any rank, if one has arrived.
  virtual std::optional<Message> poll() = 0;
  /// With a code other than 0, it ends every rank.
  virtual void leave(int exit_code) = 0;

  Message receive();
};

/// One thing that all ranks must have in common.
struct JobPart {
  std::string name;  ///< completes "the ranks have different ..."
  std::string value;
};
using Job = std::vector<JobPart>;

/// Every rank calls this with its own job. If one differs, the leader throws InputError, which ends them all.
ERMINE_API void require_same_job(Team& team, const Job& job);

/// The leader hands out the tasks as ranks free up. It does some itself, with `do_here`, and meanwhile collects
/// the others' answers on another thread.
ERMINE_API void share_tasks(Team& team, const std::vector<Index>& tasks,
                            const std::function<void(Index)>& do_here,
                            const std::function<void(Index, const std::string&)>& collect);
/// The other ranks answer tasks until none is left.
ERMINE_API void serve_tasks(Team& team, const std::function<std::string(Index)>& answer_to);

}  // namespace ermine
