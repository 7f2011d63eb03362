#pragma once

#include <coroutine>
#include <functional>
#include <utility>

namespace mlpsweep {

// Long work that its caller does a step at a time, between other things. A function that returns
// Steps is a coroutine: `co_yield Steps::Pause{}` ends a step, and `co_yield other_steps()` goes
// through those first. Destroying it abandons the work.
class [[nodiscard]] Steps {
 public:
  struct Pause {};
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  // The language calls these on an object, so none can be static.
  // NOLINTBEGIN(readability-convert-member-functions-to-static)
  struct promise_type {
    Handle inner;

    Steps get_return_object() { return Steps(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(Pause) { return {}; }
    std::suspend_always yield_value(Steps&& steps) {
      inner = std::exchange(steps.handle_, {});
      return {};
    }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
  // NOLINTEND(readability-convert-member-functions-to-static)

  Steps(Steps&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  ~Steps();

  // Takes one step, and returns false once none is left. An exception from any depth comes out
  // here, and the work cannot go on after it.
  bool advance();
  void finish();

 private:
  explicit Steps(Handle handle) : handle_(handle) {}

  Handle handle_;
};

// Runs a call that blocks on another thread. Each step waits for it for a few milliseconds.
Steps in_background(std::function<void()> work);

}  // namespace mlpsweep
