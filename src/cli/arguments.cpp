#include "arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

#include "mlpsweep/base/text.hpp"

namespace mlpsweep::cli {
namespace {

namespace po = boost::program_options;

std::vector<std::string_view> names_of(SettingFlags takes) {
  std::vector<std::string_view> names;
  for (const Setting& setting : settings_taken(takes)) names.push_back(setting.name);
  return names;
}

po::options_description describe_flags(const Command& command) {
  po::options_description flags;
  const auto add = [&](const std::string& name, bool is_switch) {
    flags.add_options()(name.c_str(), new po::untyped_value(is_switch));
  };
  add("help,h", true);
  for (const Option& option : command.options)
    add(option.name == output_option.name ? "out,o" : std::string(option.name),
        option.value.empty());
  for (const std::string_view name : names_of(command.settings)) add(std::string(name), false);
  return flags;
}

}  // namespace

std::vector<Setting> settings_taken(SettingFlags takes) {
  constexpr auto spelling =
      std::to_array<std::string_view>({"header", "separator", "decimal", "missing", "encoding"});
  std::vector<Setting> taken;
  all_settings([](std::string_view) {},
               [&](const Setting& setting, auto) {
                 if (takes == SettingFlags::all || (takes == SettingFlags::spelling &&
                                                    std::ranges::count(spelling, setting.name) > 0))
                   taken.push_back(setting);
               });
  return taken;
}

Arguments parse_arguments(const Command& command, const std::vector<std::string>& words) {
  const po::options_description flags = describe_flags(command);
  std::vector<po::option> found;
  try {
    found =
        po::command_line_parser(words)
            .options(flags)
            .allow_unregistered()
            .style(po::command_line_style::default_style & ~po::command_line_style::allow_guessing)
            .run()
            .options;
  } catch (const po::error& error) {
    throw InputError(error.what());
  }

  Arguments arguments;
  InputErrors errors;
  std::vector<std::string_view> known = names_of(command.settings);
  const auto is_setting = [&, count = std::ssize(known)](std::string_view name) {
    return std::count(known.begin(), known.begin() + count, name) > 0;
  };
  for (const Option& option : command.options) known.push_back(option.name);
  const bool has_output = std::ranges::count(known, output_option.name) > 0;
  for (const po::option& flag : found) {
    const std::string& name = flag.string_key;
    const std::string value = flag.value.empty() ? "" : flag.value.front();
    if (has_output && name == "output") {
      errors.attempt(
          [&] { check_not_results_file("--output", flag.unregistered ? "results.h5" : value); });
      if (flag.unregistered) continue;
    }
    if (flag.unregistered) {
      errors.add(fmt::format("{} has no flag {}{}", command.name, flag.original_tokens.front(),
                             suggestion(name, known)));
    } else if (name.empty()) {
      arguments.files.push_back(value);
    } else if (name == "help") {
      return {.help = true};
    } else if (is_setting(name) ? !arguments.settings.emplace(name, Given{value}).second
                                : !arguments.options.emplace(name, value).second) {
      errors.add(fmt::format("--{} is given twice; a list goes in one flag, with commas", name));
    }
  }
  errors.throw_if_any();
  const auto lacks = [&](const Option& option) {
    return option.required && arguments.option(option.name).empty();
  };
  const auto lacking = std::ranges::find_if(command.options, lacks);
  const std::string fault =
      arguments.files.size() > command.most_files
          ? fmt::format("unexpected \"{}\"", arguments.files[command.most_files])
      : arguments.files.size() < command.least_files ? "a file is missing"
      : lacking != command.options.end()
          ? fmt::format("{} {} is missing", flag_of(*lacking), lacking->value)
          : "";
  if (!fault.empty())
    throw InputError(fmt::format("{}; usage: mlpsweep {} {}", fault, command.name, command.usage));
  return arguments;
}

}  // namespace mlpsweep::cli
