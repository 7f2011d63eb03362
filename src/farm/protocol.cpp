#include "protocol.hpp"

#include "mlpsweep/base/packing.hpp"

namespace mlpsweep {
namespace {

// A broadcast is faster than a copy for each rank, but makes rank 0 wait for all of them.
constexpr size_t most_copied_bytes = size_t{1} << 16;

}  // namespace

void announce(Cluster& cluster, Tag tag, const std::string& bytes) {
  const bool is_copied = bytes.size() <= most_copied_bytes;
  const std::string message = Packer().put(bytes.size()).take() + (is_copied ? bytes : "");
  for (int rank = 1; rank < cluster.placement().ranks; ++rank) cluster.send(rank, tag, message);
  if (!is_copied) cluster.share(bytes.data(), bytes.size());
}

std::string hear(Cluster& cluster, const Message& announcement) {
  const auto size = Unpacker(announcement.bytes).get<size_t>();
  if (size <= most_copied_bytes) return announcement.bytes.substr(sizeof size, size);
  return {static_cast<const char*>(cluster.share(nullptr, size).get()), size};
}

void share_values(Cluster& cluster, Source& source) {
  if (source.dataset.is_random()) return;
  Table& table = source.table;
  table.values = std::static_pointer_cast<const double>(
      cluster.share(table.values.get(), table.rows * table.width * sizeof(double)));
}

}  // namespace mlpsweep
