#include "mlpsweep/base/steps.hpp"

#include <future>

namespace mlpsweep {
namespace {

// Inner work may refer to the outer's variables, so it goes first.
void destroy_steps(Steps::Handle& handle) {
  if (!handle) return;
  destroy_steps(handle.promise().inner);
  std::exchange(handle, {}).destroy();
}

bool take_step(Steps::Handle handle) {
  if (Steps::Handle& inner = handle.promise().inner) {
    if (take_step(inner)) return true;
    destroy_steps(inner);
  }
  if (!handle.done()) handle.resume();
  return !handle.done();
}

}  // namespace

Steps::~Steps() { destroy_steps(handle_); }

bool Steps::advance() { return take_step(handle_); }

void Steps::finish() {
  while (advance()) {
  }
}

Steps in_background(std::function<void()> work) {
  std::future<void> done = std::async(std::launch::async, std::move(work));
  while (done.wait_for(std::chrono::milliseconds(2)) != std::future_status::ready)
    co_yield Steps::Pause{};
  done.get();
}

}  // namespace mlpsweep
