#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace mlpsweep {

// A fault that the user can mend: exit status 2. The message says where, what and how.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Gathers input faults, so that one attempt reports them all.
class InputErrors {
 public:
  // A message that is already listed is not listed again.
  void add(std::string message);

  template <class Action>
  void attempt(Action&& action) {
    try {
      std::forward<Action>(action)();
    } catch (const InputError& error) {
      add(error.what());
    }
  }

  bool empty() const { return messages_.empty(); }
  void throw_if_any() const;

 private:
  std::vector<std::string> messages_;
  bool more_ = false;
};

}  // namespace mlpsweep
