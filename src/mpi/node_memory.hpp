#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace mlpsweep {

// Memory that the other processes on a node can map. It is a file without a name, so it needs
// neither MPI's shared windows, which some sites turn off, nor room in /dev/shm, and a killed
// launch leaves nothing behind.
class NodeMemory {
 public:
  // How another process finds it.
  struct Address {
    std::int64_t process = 0;
    std::int64_t descriptor = -1;
    std::uint64_t device = 0;
    std::uint64_t inode = 0;
  };

  // Where the system refuses such a file, the memory is private and others will not find it.
  explicit NodeMemory(std::size_t size);
  NodeMemory(const NodeMemory&) = delete;
  NodeMemory& operator=(const NodeMemory&) = delete;
  ~NodeMemory();  // The bytes outlive it, but its address does not.

  const std::shared_ptr<void>& bytes() const { return bytes_; }
  const Address& address() const { return address_; }

  // Null if it is out of reach, as when each rank has a container of its own.
  static std::shared_ptr<void> find(const Address& address, std::size_t size);

 private:
  Address address_;
  std::shared_ptr<void> bytes_;
};

}  // namespace mlpsweep
