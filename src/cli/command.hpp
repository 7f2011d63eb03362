#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mlpsweep/study/study.hpp"

namespace mlpsweep::cli {

enum class Exit { done = 0, failure = 1, bad_input = 2, work_left = 75 };

// A command's own option, as against a setting.
struct Option {
  std::string_view name;
  std::string_view value;  // What it takes; empty for a switch.
  std::string_view help;
  bool required = false;
};

struct Arguments {
  std::vector<std::string> files;
  std::map<std::string, std::string, std::less<>> options;
  Settings settings;
  bool help = false;

  bool has(std::string_view name) const { return options.contains(name); }
  std::string option(std::string_view name) const {
    return has(name) ? options.find(name)->second : "";
  }
};

// Which settings a command takes as flags.
enum class SettingFlags { none, spelling, all };

struct Command {
  std::string_view name;
  std::string_view usage;
  std::string_view about;
  std::string_view examples;
  std::string_view note{};
  size_t least_files = 0;
  size_t most_files = 0;
  std::vector<Option> options{};
  SettingFlags settings = SettingFlags::none;
  bool trains = false;  // It stops cleanly on a signal.
  Exit (*run)(Arguments& arguments, Caller& caller) = nullptr;
};

// Not --output, which is the setting for a net's output layer.
inline constexpr Option output_option{"out", "FILE",
                                      "The results file. Units that it holds are kept.", true};

inline std::string flag_of(const Option& option) {
  return option.name == output_option.name ? "-o" : "--" + std::string(option.name);
}

// Each is defined in the file of its name.
Command run_command();
Command plan_command();
Command summary_command();
Command merge_command();
Command replay_command();
Command tune_command();
Command fit_command();
Command predict_command();
Command score_command();
Command settings_command();

}  // namespace mlpsweep::cli
