#include <atomic>
#include <future>
#include <thread>

#include <ermine/base/packing.hpp>
#include <ermine/base/parallel.hpp>
#include <ermine/base/team.hpp>

namespace ermine {

// Sleeping between polls leaves the core to whoever is computing.
Team::Message Team::receive() {
  while (true) {
    if (std::optional<Message> message = poll()) return std::move(*message);
    check_interrupt();
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

void share_tasks(Team& team, const std::vector<Index>& tasks, const std::function<std::string(Index)>& compute,
                 const std::function<void(Index, const std::string&)>& collect) {
  constexpr Index none = -1;
  Index task = none;
  std::string answer;
  if (team.rank() != 0) {
    while (true) {
      team.send(0, pack(task, answer));
      unpack(team.receive().bytes, task);
      if (task == none) throw PartDone();
      answer = compute(task);
    }
  }
  std::atomic<std::size_t> next = 0;
  const auto take = [&] {
    const std::size_t place = next++;
    return place < tasks.size() ? tasks[place] : none;
  };
  std::future<void> own_work = std::async(std::launch::async, [&, threads = thread_count()] {
    set_thread_count(threads);
    try {
      for (Index own = take(); own != none; own = take()) collect(own, compute(own));
    } catch (...) {
      next = tasks.size();
      throw;
    }
  });
  try {
    for (int working = team.size() - 1; working > 0;) {
      const Team::Message message = team.receive();
      unpack(message.bytes, task, answer);
      Index following = take();
      team.send(message.from, pack(following));
      if (following == none) --working;
      if (task != none) collect(task, answer);
    }
  } catch (...) {
    next = tasks.size();
    throw;
  }
  own_work.get();
}

}  // namespace ermine
