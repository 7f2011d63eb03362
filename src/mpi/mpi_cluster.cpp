#include "mlpsweep/mpi/mpi_cluster.hpp"

#include <fmt/format.h>
#include <mpi.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <cstring>
#include <list>
#include <utility>

#include "launcher.hpp"
#include "mlpsweep/base/error.hpp"
#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/base/matrix.hpp"
#include "node_memory.hpp"

// MPI's default error handler ends the job, so no call here returns a failure. MPI has no time-outs
// either, so nothing that needs another rank is done by a blocking call.
namespace mlpsweep {
namespace {

// MPI counts in int. Messages are counted in cells, which lets one hold 128 GB.
constexpr size_t cell_bytes = 64;

constexpr double answer_seconds = 15;
constexpr double slowest_bytes_per_second = 5e6;

int cells_in(size_t bytes) {
  const size_t cells = round_up(bytes, cell_bytes) / cell_bytes;
  if (!std::in_range<int>(cells)) throw std::length_error("a message between ranks is too large");
  return static_cast<int>(cells);
}

std::string mpi_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

// MPI may not notice that its launcher was killed, and an orphan would hold the output for hours.
void exit_if_orphaned(int launcher) {
  if (launcher != 0 && getppid() != launcher) std::_Exit(EXIT_FAILURE);
}

}  // namespace

struct MpiCluster::State {
  struct Sending {
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  // Waits for `request`, which moves that many bytes, and returns false if it takes too long. Only
  // rank 0 gives up. The others must be able to wait while it writes, and it ends them if it fails.
  bool completes(size_t bytes) {
    const double patience = answer_seconds + static_cast<double>(bytes) / slowest_bytes_per_second;
    for (const Stopwatch waited; rank != 0 || waited.seconds() < patience;) {
      int done = 0;
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
      if (done != 0) return true;
      exit_if_orphaned(launcher);
    }
    return false;
  }

  int rank = 0;
  int launcher = 0;
  MPI_Request request = MPI_REQUEST_NULL;  // The one that is being waited for.
  MPI_Datatype cell = MPI_DATATYPE_NULL;
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm leaders = MPI_COMM_NULL;  // Each node's first rank; null on the others.
  std::list<Sending> sending;
  std::string arriving;
};

MpiCluster::MpiCluster() : placement_{.library = mpi_version()} {
  const int tasks = launched_tasks();
  if (tasks == 0) return;
  launcher_ = getppid();
  placement_.cores_per_rank = cores_per_task(tasks);
  if (tasks == 1) return;

  int provided = 0;
  int& rank = placement_.rank;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &placement_.ranks);
  if (placement_.ranks != tasks) {
    MPI_Finalize();
    throw InputError(
        fmt::format("the launcher started {} tasks, but MPI sees {}: it belongs to another MPI. "
                    "Use the mpirun of {}, or srun --mpi=pmix",
                    tasks, placement_.ranks, placement_.library));
  }
  state_ = std::make_unique<State>(State{.rank = rank, .launcher = launcher_});
  MPI_Type_contiguous(cell_bytes, MPI_BYTE, &state_->cell);
  MPI_Type_commit(&state_->cell);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &state_->node);
  MPI_Comm_size(state_->node, &placement_.ranks_on_node);
  int rank_on_node = 0;
  MPI_Comm_rank(state_->node, &rank_on_node);
  MPI_Comm_split(MPI_COMM_WORLD, rank_on_node == 0 ? 0 : MPI_UNDEFINED, rank, &state_->leaders);
}

MpiCluster::~MpiCluster() = default;

void MpiCluster::leave(int status) {
  if (!state_) return;
  for (int rank = 1; placement_.rank == 0 && rank < placement_.ranks; ++rank)
    send(rank, Tag::dismiss, {});
  if (!abandoned_) MPI_Ibarrier(MPI_COMM_WORLD, &state_->request);
  if (abandoned_ || !state_->completes(0)) MPI_Abort(MPI_COMM_WORLD, status);
  for (State::Sending& message : state_->sending) MPI_Wait(&message.request, MPI_STATUS_IGNORE);
  MPI_Finalize();
}

void MpiCluster::send(int rank, Tag tag, std::string bytes) {
  if (abandoned_) return;
  bytes.resize(round_up(bytes.size(), cell_bytes));
  State::Sending& message = state_->sending.emplace_back(State::Sending{std::move(bytes)});
  MPI_Isend(message.bytes.data(), cells_in(message.bytes.size()), state_->cell, rank,
            static_cast<int>(tag), MPI_COMM_WORLD, &message.request);
}

std::optional<Message> MpiCluster::receive() {
  exit_if_orphaned(launcher_);
  if (!state_ || abandoned_) return std::nullopt;
  int found = 0;
  MPI_Status status;
  // Open MPI looks for a match first and makes progress afterwards, so one call can miss a message
  // that has arrived.
  for (int tries = 0; tries < 2 && found == 0; ++tries) {
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &status);
  }
  if (found == 0) return std::nullopt;
  int cells = 0;
  MPI_Get_count(&status, state_->cell, &cells);
  std::string& bytes = state_->arriving;
  bytes.resize(static_cast<size_t>(cells) * cell_bytes);
  MPI_Irecv(bytes.data(), cells, state_->cell, status.MPI_SOURCE, status.MPI_TAG, MPI_COMM_WORLD,
            &state_->request);
  abandoned_ = !state_->completes(bytes.size());
  if (abandoned_) return std::nullopt;
  return Message{status.MPI_SOURCE, static_cast<Tag>(status.MPI_TAG), std::exchange(bytes, {})};
}

bool MpiCluster::is_sending() {
  if (!state_ || abandoned_) return false;
  state_->sending.remove_if([](State::Sending& message) {
    int done = 0;
    MPI_Test(&message.request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  });
  return !state_->sending.empty();
}

std::shared_ptr<const void> MpiCluster::share(const void* bytes, size_t size) {
  State& state = *state_;
  const int cells = cells_in(size + 1);  // An empty mapping is an error.
  const size_t room = static_cast<size_t>(cells) * cell_bytes;
  const auto wait = [&] {
    abandoned_ = !state.completes(room);
    if (abandoned_) throw std::runtime_error("a rank does not answer; has its node failed?");
  };
  const bool leads = state.leaders != MPI_COMM_NULL;
  std::optional<NodeMemory> own;
  NodeMemory::Address address;
  if (leads) {
    address = own.emplace(room).address();
    if (state.rank == 0) std::memcpy(own->bytes().get(), bytes, size);
    MPI_Ibcast(own->bytes().get(), cells, state.cell, 0, state.leaders, &state.request);
    wait();
  }
  MPI_Ibcast(&address, sizeof address, MPI_BYTE, 0, state.node, &state.request);
  wait();
  std::shared_ptr<void> shared = own ? own->bytes() : NodeMemory::find(address, room);
  int all_have_it = shared ? 1 : 0;
  MPI_Iallreduce(MPI_IN_PLACE, &all_have_it, 1, MPI_INT, MPI_MIN, state.node, &state.request);
  wait();
  if (all_have_it != 0) return shared;

  if (!own) shared = own.emplace(room).bytes();
  MPI_Ibcast(shared.get(), cells, state.cell, 0, state.node, &state.request);
  wait();
  return shared;
}

void MpiCluster::spread_over(size_t cores) {
  if (launcher_ != 0 && cores > allowed_cores()) undo_binding();
}

}  // namespace mlpsweep
