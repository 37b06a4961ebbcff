#include <atomic>
#include <future>
#include <thread>

#include <ermine/base/packing.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/base/team.hpp>

namespace ermine {
namespace {

constexpr Index no_task = -1;

}  // namespace

// Sleeping between polls leaves the core to whoever is computing.
Team::Message Team::receive() {
  while (true) {
    if (std::optional<Message> message = poll()) return std::move(*message);
    check_interrupt();
    // Leaves the core to others, and adds little to a message's delay.
    constexpr int pause_microseconds = 200;
    std::this_thread::sleep_for(std::chrono::microseconds(pause_microseconds));
  }
}

void require_same_job(Team& team, const Job& job) {
  std::vector<std::string> values;
  for (const JobPart& part : job) values.push_back(part.value);
  if (team.rank() != 0) {
    team.send(0, pack(values));
    team.receive();  // the leader's word to go on
    return;
  }
  for (int others = team.size() - 1; others > 0; --others) {
    const Team::Message message = team.receive();
    std::vector<std::string> theirs;
    unpack(message.bytes, theirs);
    theirs.resize(job.size());
    for (std::size_t k = 0; k < job.size(); ++k) {
      if (theirs[k] == values[k]) continue;
      throw InputError(
          "", "ranks 0 and " + std::to_string(message.from) + " have different " + job[k].name,
          "The ranks of one mpirun share one job, so give them the same. For several settings, use a "
          "'sweep'; for separate jobs, start each without mpirun");
    }
  }
  for (int rank = 1; rank < team.size(); ++rank) team.send(rank, "");
}

void serve_tasks(Team& team, const std::function<std::string(Index)>& answer_to) {
  Index task = no_task;
  std::string answer;
  while (true) {
    team.send(0, pack(task, answer));
    unpack(team.receive().bytes, task);
    if (task == no_task) return;
    answer = answer_to(task);
  }
}

void share_tasks(Team& team, const std::vector<Index>& tasks, const std::function<void(Index)>& do_here,
                 const std::function<void(Index, const std::string&)>& collect) {
  std::atomic<std::size_t> next = 0;
  const auto take = [&] {
    const std::size_t place = next++;
    return place < tasks.size() ? tasks[place] : no_task;
  };
  std::future<void> own_work = std::async(std::launch::async, [&, threads = thread_count()] {
    set_thread_count(threads);
    try {
      for (Index own = take(); own != no_task; own = take()) do_here(own);
    } catch (...) {
      next = tasks.size();
      throw;
    }
  });
  try {
    for (int working = team.size() - 1; working > 0;) {
      const Team::Message message = team.receive();
      Index task = no_task;
      std::string answer;
      unpack(message.bytes, task, answer);
      Index following = take();
      team.send(message.from, pack(following));
      if (following == no_task) --working;
      if (task != no_task) collect(task, answer);
    }
  } catch (...) {
    next = tasks.size();
    throw;
  }
  own_work.get();
}

}  // namespace ermine
