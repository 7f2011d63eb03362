#include "mlpsweep/farm/cluster.hpp"

#include <fmt/format.h>
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <list>
#include <map>
#include <utility>

#include "mlpsweep/base/error.hpp"
#include "mlpsweep/base/machine.hpp"

// MPI's default error handler ends the job, so no call here returns a failure.
namespace mlpsweep {
namespace {

// MPI counts in int. Messages are counted in cells, which lets one hold 128 GB.
constexpr size_t cell_bytes = 64;

int cells_in(size_t bytes) {
  const size_t cells = round_up(bytes, cell_bytes) / cell_bytes;
  if (!std::in_range<int>(cells)) throw std::length_error("a message between ranks is too large");
  return static_cast<int>(cells);
}

// How many tasks the launcher says that it started; 0 if there is none. mpirun comes first, since
// under SLURM it starts its own helpers with srun. A shell from `srun --pty` is not a launch.
int launched_tasks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const std::string count = environment(name); !count.empty()) return std::stoi(count);
  }
  const std::string count = environment("SLURM_STEP_NUM_TASKS");
  return count.empty() || !environment("SLURM_PTY_PORT").empty() ? 0 : std::stoi(count);
}

}  // namespace

struct Cluster::State {
  struct Sending {
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };
  struct Shared {
    MPI_Win window = MPI_WIN_NULL;
    double* values = nullptr;
  };

  MPI_Datatype cell = MPI_DATATYPE_NULL;
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm leaders = MPI_COMM_NULL;  // Each node's first rank; null on the others.
  std::list<Sending> sending;
  std::map<std::uint64_t, Shared> tables;  // By digest.
};

Cluster::Cluster() {
  const int tasks = launched_tasks();
  launcher_ = tasks > 0 ? getppid() : 0;
  if (tasks <= 1) return;

  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  if (size_ != tasks) {
    MPI_Finalize();
    throw InputError(
        fmt::format("the launcher started {} tasks, but MPI sees {}: it belongs to another MPI. "
                    "Use the mpirun of {}, or srun --mpi=pmix",
                    tasks, size_, library_version()));
  }
  state_ = std::make_unique<State>();
  MPI_Type_contiguous(cell_bytes, MPI_BYTE, &state_->cell);
  MPI_Type_commit(&state_->cell);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &state_->node);
  MPI_Comm_size(state_->node, &ranks_on_node_);
  int rank_on_node = 0;
  MPI_Comm_rank(state_->node, &rank_on_node);
  MPI_Comm_split(MPI_COMM_WORLD, rank_on_node == 0 ? 0 : MPI_UNDEFINED, rank_, &state_->leaders);
}

Cluster::~Cluster() {
  if (!state_) return;
  for (int rank = 1; rank_ == 0 && rank < size_; ++rank) {
    MPI_Send(nullptr, 0, state_->cell, rank, static_cast<int>(Tag::dismiss), MPI_COMM_WORLD);
  }
  for (State::Sending& message : state_->sending) MPI_Wait(&message.request, MPI_STATUS_IGNORE);
  for (auto& [digest, table] : state_->tables) MPI_Win_free(&table.window);
  MPI_Finalize();
}

std::string Cluster::library_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

void Cluster::send(int rank, Tag tag, std::string bytes) {
  bytes.resize(round_up(bytes.size(), cell_bytes));
  State::Sending& message = state_->sending.emplace_back(State::Sending{std::move(bytes)});
  MPI_Isend(message.bytes.data(), cells_in(message.bytes.size()), state_->cell, rank,
            static_cast<int>(tag), MPI_COMM_WORLD, &message.request);
}

std::optional<Message> Cluster::receive() {
  // MPI may not notice that its launcher was killed, and an orphan would hold the output for hours.
  if (launcher_ != 0 && getppid() != launcher_) std::_Exit(EXIT_FAILURE);
  if (!state_) return std::nullopt;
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
  Message message{static_cast<Tag>(status.MPI_TAG),
                  std::string(static_cast<size_t>(cells) * cell_bytes, '\0')};
  MPI_Recv(message.bytes.data(), cells, state_->cell, status.MPI_SOURCE, status.MPI_TAG,
           MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return message;
}

bool Cluster::is_sending() {
  if (!state_) return false;
  state_->sending.remove_if([](State::Sending& message) {
    int done = 0;
    MPI_Test(&message.request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  });
  return !state_->sending.empty();
}

void Cluster::broadcast(std::string& bytes) {
  int cells = cells_in(bytes.size());
  MPI_Bcast(&cells, 1, MPI_INT, 0, MPI_COMM_WORLD);
  bytes.resize(static_cast<size_t>(cells) * cell_bytes);
  MPI_Bcast(bytes.data(), cells, state_->cell, 0, MPI_COMM_WORLD);
}

void Cluster::share(Table& table) {
  const auto [place, is_new] = state_->tables.try_emplace(table.digest);
  auto& [window, values] = place->second;
  if (is_new) {
    const bool leads = state_->leaders != MPI_COMM_NULL;
    const int cells = cells_in(table.rows * table.width * sizeof(double));
    auto bytes = static_cast<MPI_Aint>(leads ? static_cast<size_t>(cells) * cell_bytes : 0);
    int unit = 1;
    MPI_Win_allocate_shared(bytes, unit, MPI_INFO_NULL, state_->node, &values, &window);
    MPI_Win_shared_query(window, 0, &bytes, &unit, &values);
    MPI_Win_fence(0, window);
    if (rank_ == 0) std::copy_n(table.values.get(), table.rows * table.width, values);
    if (leads) MPI_Bcast(values, cells, state_->cell, 0, state_->leaders);
    MPI_Win_fence(0, window);
  }
  table.values = {values, [](const double*) {}};
}

void Cluster::abort() {
  MPI_Abort(MPI_COMM_WORLD, 1);
  std::abort();
}

}  // namespace mlpsweep
