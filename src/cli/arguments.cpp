#include "arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <cstring>
#include <fstream>
#include <sstream>

#include "mlpsweep/base/text.hpp"

namespace mlpsweep::cli {
namespace {

namespace po = boost::program_options;

constexpr size_t most_job_bytes = size_t{1} << 24;

std::vector<std::string_view> names_of(Takes takes) {
  std::vector<std::string_view> names;
  for (const Setting& setting : settings_taken(takes)) names.push_back(setting.name);
  return names;
}

// Keys are also met as `Init_Scale`, which is nearer to how results files spell them.
std::string as_key(std::string_view typed) {
  std::string key = lower(typed);
  std::ranges::replace(key, '_', '-');
  return key;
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

std::string read_text(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (std::array<char, 4096> block{};
       text.size() <= most_job_bytes && file.read(block.data(), block.size()).gcount() > 0;) {
    text.append(block.data(), static_cast<size_t>(file.gcount()));
  }
  if (text.size() > most_job_bytes || text.find('\0') != std::string::npos) {
    throw InputError(fmt::format(
        "{}: not a job file, which is a little UTF-8 text; a table goes after --data", path));
  }
  if (!file.eof()) throw InputError(fmt::format("{}: {}", path, std::strerror(errno)));
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  return text.starts_with(byte_order_mark) ? text.substr(byte_order_mark.size()) : text;
}

// Every system's line ends, and the no-break spaces of text that was pasted from a page.
std::string plain(std::string text) {
  boost::replace_all(text, "\r\n", "\n");
  boost::replace_all(text, "\u00A0", " ");
  std::ranges::replace(text, '\r', '\n');
  return text;
}

std::string unquoted(std::string_view value) {
  const bool is_quoted = value.size() >= 2 && (value.front() == '"' || value.front() == '\'') &&
                         value.find(value.front(), 1) == value.size() - 1;
  return std::string(is_quoted ? value.substr(1, value.size() - 2) : value);
}

// Line by line, since Program_options stops at a file's first fault and does not say where it is.
std::optional<std::pair<std::string, std::string>> parse_line(const std::string& line) {
  if (trim(line).starts_with(';')) return std::nullopt;
  std::istringstream stream(line);
  try {
    const po::parsed_options parsed =
        po::parse_config_file(stream, po::options_description(), true);
    if (parsed.options.empty()) return std::nullopt;
    return std::pair{parsed.options.front().string_key,
                     unquoted(parsed.options.front().value.front())};
  } catch (const po::error&) {
    throw InputError(fmt::format("expected key = value, but found \"{:.60}\"", trim(line)));
  }
}

// No output layer has a dot or a slash in its name.
bool mistakes_output(std::string_view name, std::string_view value) {
  return name == "output" && value.find_first_of("./") != std::string_view::npos;
}

std::string output_advice(std::string_view spelling, std::string_view value) {
  return fmt::format(
      "{} is the net's output layer; the results file goes after -o or --out, as in -o {}",
      spelling, value);
}

}  // namespace

std::vector<Setting> settings_taken(Takes takes) {
  constexpr auto spelling =
      std::to_array<std::string_view>({"header", "separator", "decimal", "missing", "encoding"});
  std::vector<Setting> taken;
  all_settings([](std::string_view) {},
               [&](const Setting& setting, auto) {
                 if (takes == Takes::all ||
                     (takes == Takes::spelling && std::ranges::count(spelling, setting.name) > 0))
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
    if (has_output && (mistakes_output(name, value) || (name == "output" && flag.unregistered))) {
      errors.add(output_advice("--output", value.empty() ? "results.h5" : value));
    } else if (flag.unregistered) {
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

std::string read_job_file(const std::string& path, Settings& settings) {
  std::string text = read_text(path);
  const std::vector<std::string_view> known = names_of(Takes::all);
  Settings own;
  InputErrors errors;
  std::istringstream lines(plain(text));
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    try {
      const auto entry = parse_line(line);
      if (!entry) continue;
      const std::string key = as_key(entry->first);
      if (std::ranges::count(known, key) == 0)
        throw InputError(
            fmt::format("unknown key \"{:.60}\"{}", entry->first, suggestion(key, known)));
      if (mistakes_output(key, entry->second))
        throw InputError(output_advice("\"output\"", entry->second));
      if (!own.emplace(key, Given{entry->second, path}).second)
        throw InputError(fmt::format("\"{}\" is set twice", key));
    } catch (const InputError& error) {
      if (own.empty() && line.find('=') == std::string::npos) {
        throw InputError(fmt::format("{}:{}: {}. If this is a table, put --data before it", path,
                                     number, error.what()));
      }
      errors.add(fmt::format("{}:{}: {}", path, number, error.what()));
    }
  }
  errors.throw_if_any();
  settings.merge(own);
  return text;
}

}  // namespace mlpsweep::cli
