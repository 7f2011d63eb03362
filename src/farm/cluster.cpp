#include "mlpsweep/farm/cluster.hpp"

#include <stdexcept>

namespace mlpsweep {
namespace {

class LoneProcess final : public Cluster {
 public:
  const Placement& placement() const override { return placement_; }
  void send(int, Tag, std::string) override { throw std::logic_error("there is no other rank"); }
  std::optional<Message> receive() override { return std::nullopt; }
  bool is_sending() override { return false; }
  std::shared_ptr<const void> share(const void* bytes, std::size_t) override {
    return {bytes, [](const void*) {}};
  }
  void spread_over(std::size_t) override {}
  void abandon() override {}
  bool is_abandoned() const override { return false; }

 private:
  Placement placement_;
};

}  // namespace

Cluster& lone_process() {
  static LoneProcess cluster;
  return cluster;
}

}  // namespace mlpsweep
