#include "node_memory.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <new>

namespace mlpsweep {
namespace {

std::shared_ptr<void> map_memory(std::size_t size, int protection, int flags, int descriptor) {
  void* start = mmap(nullptr, size, protection, flags, descriptor, 0);
  if (start == MAP_FAILED) return nullptr;
  return {start, [size](void* mapped) { munmap(mapped, size); }};
}

}  // namespace

NodeMemory::NodeMemory(std::size_t size) {
  const int descriptor = memfd_create("mlpsweep", MFD_CLOEXEC);
  struct stat file {};
  if (ftruncate(descriptor, static_cast<off_t>(size)) == 0 && fstat(descriptor, &file) == 0)
    bytes_ = map_memory(size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor);
  if (bytes_) {
    address_ = {getpid(), descriptor, file.st_dev, file.st_ino};
    return;
  }
  close(descriptor);
  bytes_ = map_memory(size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  if (!bytes_) throw std::bad_alloc();
}

NodeMemory::~NodeMemory() { close(static_cast<int>(address_.descriptor)); }

std::shared_ptr<void> NodeMemory::find(const Address& address, std::size_t size) {
  const std::string path = fmt::format("/proc/{}/fd/{}", address.process, address.descriptor);
  struct stat file {};
  if (stat(path.c_str(), &file) != 0 || file.st_dev != address.device ||
      file.st_ino != address.inode)
    return nullptr;
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  std::shared_ptr<void> bytes = map_memory(size, PROT_READ, MAP_SHARED, descriptor);
  close(descriptor);
  return bytes;
}

}  // namespace mlpsweep
