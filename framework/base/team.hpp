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

/// The leader hands out the tasks as ranks free up, itself among them, and collects each answer. `collect` may
/// run on two threads at once. The other ranks need only `compute`, and end by throwing PartDone.
ERMINE_API void share_tasks(Team& team, const std::vector<Index>& tasks,
                            const std::function<std::string(Index)>& compute,
                            const std::function<void(Index, const std::string&)>& collect);

/// Thrown by a rank other than the leader once its part is done.
class ERMINE_API PartDone : public std::exception {};

}  // namespace ermine
