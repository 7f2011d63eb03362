#include "protocol.hpp"

#include "mlpsweep/base/packing.hpp"

namespace mlpsweep {

void share_job(Cluster& cluster, Job& job, Orders& orders) {
  const auto each_part = [&](auto&& move) {
    std::apply([&](auto&... parts) { (move(parts), ...); },
               std::tie(job.sources, job.configs, job.keep, orders.threads, orders.simd));
  };
  Packer packer;
  if (cluster.rank() == 0) each_part([&](const auto& part) { packer.put(part); });
  std::string bytes = packer.take();
  cluster.broadcast(bytes);
  if (Unpacker unpacker(bytes); cluster.rank() != 0)
    each_part([&](auto& part) { unpacker.get(part); });
  for (Source& source : job.sources) {
    if (!source.dataset.is_random()) cluster.share(source.table);
  }
}

}  // namespace mlpsweep
