#include "help.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "arguments.hpp"
#include "mlpsweep/base/text.hpp"

namespace mlpsweep::cli {
namespace {

constexpr size_t line_width = 100;
constexpr size_t flag_width = 26;

constexpr std::string_view list_help =
    "A setting marked * takes a list (`lm,gdx`) or a range (`2..15`, `10..50+10`, `20..1280x2`),\n"
    "and the grid is their product. A job file holds the same settings as `key = value` lines,\n"
    "with `#` before a comment. Its paths are relative to it, and a flag replaces its value.\n"
    "Each `[name]` in it begins a grid of its own, on top of the keys above the first.\n";

template <class T>
std::string explain(const Setting& setting) {
  std::vector<std::string_view> choices(setting.choices.begin(), setting.choices.end());
  if constexpr (Named<T>) {
    if (choices.empty()) std::ranges::copy(names(T{}), std::back_inserter(choices));
  }
  return choices.empty() ? std::string(setting.help)
                         : fmt::format("{} One of `{}`.", setting.help, fmt::join(choices, "`, `"));
}

std::string entry(std::string_view flag, std::string_view text) {
  std::string result = fmt::format("  {:<{}}", flag, flag_width - 3);
  size_t column = result.size();
  for (const std::string_view word : split(text, ' ')) {
    if (column + 1 + word.size() > line_width) {
      result += '\n' + std::string(flag_width - 1, ' ');
      column = flag_width - 1;
    }
    result += fmt::format(" {}", word);
    column += 1 + word.size();
  }
  return result + '\n';
}

std::string settings_help(SettingFlags takes) {
  const std::vector<Setting> taken = settings_taken(takes);
  std::string text;
  std::string heading;
  all_settings([&](std::string_view title) { heading = fmt::format("\n{}:\n", title); },
               [&]<class T, class Owner>(const Setting& setting, T Owner::*) {
                 if (std::ranges::count(taken, setting.name, &Setting::name) == 0) return;
                 std::string about = explain<T>(setting);
                 if (!setting.fallback.empty()) {
                   about += setting.random_fallback.empty()
                                ? fmt::format(" [{}]", setting.fallback)
                                : fmt::format(" [{}; random data: {}]", setting.fallback,
                                              setting.random_fallback);
                 }
                 text += std::exchange(heading, {}) +
                         entry(fmt::format("--{}{}", setting.name, setting.takes_list ? " *" : ""),
                               about);
               });
  return takes == SettingFlags::all ? fmt::format("{}\n{}", text, list_help) : text;
}

Exit print_reference(Arguments&, Caller&) {
  const auto code = [](std::string_view text) {
    return text.empty() ? "" : fmt::format("`{}`", text);
  };
  fmt::print(
      "# Settings\n\nThis page is the output of `mlpsweep settings`.\n\n{}\n"
      "With `random:` data the defaults are Shibata and Ikeda's, but a `rate` that you give is "
      "meant as\n"
      "it stands unless you give `rate-exponent` too. [`tune`](tune.md) has some defaults of its "
      "own.\n"
      "A grid may have {} configs and {} units.\n",
      list_help, with_commas(most_configs), with_commas(most_units));
  all_settings(
      [](std::string_view title) {
        fmt::print(
            "\n## {}\n\n| setting | meaning | default | with `random:` |\n|---|---|---|---|\n",
            title);
      },
      [&]<class T, class Owner>(const Setting& setting, T Owner::*) {
        fmt::print("| `{}`{} | {} | {} | {} |\n", setting.name, setting.takes_list ? " \\*" : "",
                   explain<T>(setting), code(setting.fallback), code(setting.random_fallback));
      });
  return Exit::done;
}

}  // namespace

std::string program_help(std::span<const Command> commands) {
  std::string text =
      "mlpsweep: how many hidden neurons, which learning rate, and how sure can I be?\n\n"
      "Usage: mlpsweep COMMAND [ARGUMENTS], alone or under mpirun or srun\n\nCommands:\n";
  for (const Command& command : commands)
    text += fmt::format("  {:<10}{}\n", command.name, command.about);
  text += "\nExamples:\n";
  for (const Command& command : commands)
    text += fmt::format("  {}\n", split(command.examples, '\n').front());
  return text +
         "\n`mlpsweep COMMAND --help` lists a command's flags, and `mlpsweep --version` the "
         "libraries.\n"
         "Exit status: 0 done, 1 failure, 2 bad input, 75 stopped with work left.\n";
}

std::string command_help(const Command& command) {
  std::string text =
      fmt::format("{}\n\nUsage: mlpsweep {} {}\n\nExamples:\n  {}\n", command.about, command.name,
                  command.usage, fmt::join(split(command.examples, '\n'), "\n  "));
  if (!command.options.empty()) text += "\nOptions:\n";
  for (const Option& option : command.options)
    text += entry(fmt::format("{} {}", flag_of(option), option.value), option.help);
  if (!command.note.empty()) text += fmt::format("\n{}", command.note);
  return text + settings_help(command.settings);
}

Command settings_command() {
  return {.name = "settings",
          .usage = "",
          .about = "Print the reference page of all settings.",
          .examples = "mlpsweep settings > settings.md",
          .run = print_reference};
}

}  // namespace mlpsweep::cli
