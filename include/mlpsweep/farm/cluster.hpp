#pragma once

#include <memory>
#include <optional>
#include <string>

#include "mlpsweep/data/table.hpp"

namespace mlpsweep {

enum class Tag { begin, batch, interrupt, end, dismiss, reports };

struct Message {
  Tag tag;
  std::string bytes;  // They may be followed by padding.
};

// The ranks of this job: the only user of MPI, and for main threads only. A process that is alone
// does not start MPI at all, which would take longer than a small sweep.
class Cluster {
 public:
  Cluster();  // Throws an InputError if the launcher belongs to another MPI.
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();  // On rank 0, dismisses the others.

  static std::string library_version();

  bool has_launcher() const { return launcher_ != 0; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  int ranks_on_node() const { return ranks_on_node_; }

  // Neither blocks: a blocked MPI call spins, on the core that a worker needs.
  void send(int rank, Tag tag, std::string bytes = {});
  std::optional<Message> receive();
  bool is_sending();

  // These two are for all ranks together, and take what rank 0 has.
  void broadcast(std::string& bytes);
  // Points the table's values at one copy on each node, which lasts as long as the cluster.
  void share(Table& table);

  [[noreturn]] static void abort();

 private:
  struct State;

  std::unique_ptr<State> state_;
  int launcher_ = 0;  // Its process id.
  int rank_ = 0;
  int size_ = 1;
  int ranks_on_node_ = 1;
};

}  // namespace mlpsweep
