#pragma once

#include <span>
#include <string>
#include <vector>

#include "mlpsweep/select/summary.hpp"

namespace mlpsweep::cli {

struct Contestant {
  const Config* config = nullptr;
  const Summary* summary = nullptr;
  std::vector<std::string>
      values;  // On each of the contest's axes; empty where one does not apply.
};
using Contestants = std::vector<const Contestant*>;

// Configs that are ranked together, and how to print what they differ in and are ranked by.
class Contest {
 public:
  // The contestants' values are filled in here, numbers with as few digits as tell them apart.
  Contest(std::vector<Contestant> contestants, Task task);

  // The settings that have more than one value among the configs that use them.
  const std::vector<std::string_view>& axes() const { return axes_; }
  Contestants contestants() const;
  Task task() const { return task_; }

  bool counts_epochs() const { return ranked_by() == "epochs"; }
  std::string_view measure_name() const;
  std::string measure(const Contestant& contestant) const;

  // "trainer adam, hidden 8", for the axes whose names pass `is_wanted`.
  template <class Filter>
  std::string label(const Contestant& contestant, Filter is_wanted) const {
    std::string text;
    for (size_t axis = 0; axis < axes_.size(); ++axis) {
      if (contestant.values[axis].empty() || !is_wanted(axes_[axis])) continue;
      text += (text.empty() ? "" : ", ") + std::string(axes_[axis]) + ' ' + contestant.values[axis];
    }
    return text;
  }

 private:
  const std::string& ranked_by() const { return contestants_.front().summary->ranked_by; }
  void find_axes();
  void shorten(size_t axis);

  std::vector<Contestant> contestants_;
  Task task_;
  std::vector<std::string_view> axes_;
};

// Three digits of each number, or more if that would make two of them look alike.
std::vector<std::string> brief_numbers(std::span<const double> distinct);

}  // namespace mlpsweep::cli
