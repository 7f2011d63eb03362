#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

namespace mlpsweep {

enum class Tag { source, begin, batch, interrupt, end, dismiss, reports };

struct Message {
  int sender = 0;
  Tag tag = Tag::end;
  std::string bytes;  // They may be followed by padding.
};

// This process's place among those of its launch.
struct Placement {
  int rank = 0;
  int ranks = 1;
  int ranks_on_node = 1;
  // The cores that a launcher set aside for each rank, or 0 if there is no launcher.
  std::size_t cores_per_rank = 0;
  std::string library{};  // The MPI that the program was built with, if any.
};

// The processes of one launch, as the farm sees them. It is for main threads only.
class Cluster {
 public:
  virtual ~Cluster() = default;

  virtual const Placement& placement() const = 0;

  // None of these three waits for another rank, since a wait in MPI spins on a core that a worker
  // needs. is_sending() also moves the earlier sends along.
  virtual void send(int rank, Tag tag, std::string bytes) = 0;
  virtual std::optional<Message> receive() = 0;
  virtual bool is_sending() = 0;

  // All ranks call this together. Each gets rank 0's bytes, which a node holds once if it can.
  virtual std::shared_ptr<const void> share(const void* bytes, std::size_t size) = 0;

  // Lets this rank's workers use that many cores, if the launcher has confined it to fewer.
  virtual void spread_over(std::size_t cores) = 0;

  // Gives up on the other ranks, because one does not answer. No message passes after this.
  virtual void abandon() = 0;
  virtual bool is_abandoned() const = 0;
};

// The cluster of a process that has only its own threads.
Cluster& lone_process();

}  // namespace mlpsweep
