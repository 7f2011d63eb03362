#pragma once

#include "mlpsweep/farm/cluster.hpp"

namespace mlpsweep {

// The ranks that mpirun or srun started. A process that is alone does not start MPI at all, which
// would take longer than a small sweep.
class MpiCluster final : public Cluster {
 public:
  MpiCluster();  // Throws an InputError if the launcher belongs to another MPI.
  MpiCluster(const MpiCluster&) = delete;
  MpiCluster& operator=(const MpiCluster&) = delete;
  ~MpiCluster() override;

  const Placement& placement() const override { return placement_; }
  void send(int rank, Tag tag, std::string bytes) override;
  std::optional<Message> receive() override;
  bool is_sending() override;
  std::shared_ptr<const void> share(const void* bytes, std::size_t size) override;
  void spread_over(std::size_t cores) override;
  void abandon() override { abandoned_ = true; }
  bool is_abandoned() const override { return abandoned_; }

  // Every rank calls this last, and rank 0's call dismisses the others. If this rank has abandoned
  // them, or one does not answer, it ends the whole launch with `status` and does not return.
  void leave(int status);

 private:
  struct State;

  std::unique_ptr<State> state_;  // Null for a process that is alone.
  Placement placement_;
  int launcher_ = 0;  // Its process id.
  bool abandoned_ = false;
};

}  // namespace mlpsweep
