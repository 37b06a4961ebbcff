// A library of its own, loaded only under mpirun, so that the runner neither needs MPI nor waits for it to
// load.
#include <mpi.h>

#include <ermine/base/error.hpp>
#include <ermine/base/team.hpp>

namespace ermine {

class MpiTeam : public Team {
 public:
  MpiTeam() {
    int granted = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  void send(int to, const std::string& bytes) override {
    if (bytes.size() > std::numeric_limits<int>::max())
      throw ComputeError("a cell's tables exceed 2 GB. Set 'keep_cells: false'");
    MPI_Send(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, to, 0, MPI_COMM_WORLD);
  }

  std::optional<Message> poll() override {
    int arrived = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &arrived, &status);
    if (arrived == 0) return std::nullopt;
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    Message message{status.MPI_SOURCE, std::string(size, '\0')};
    MPI_Recv(message.bytes.data(), size, MPI_BYTE, message.from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return message;
  }

  void leave(int exit_code) override { exit_code == 0 ? MPI_Finalize() : MPI_Abort(MPI_COMM_WORLD, exit_code); }

 private:
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace ermine

extern "C" ERMINE_API ermine::Team* ermine_join_team() { return new ermine::MpiTeam(); }
