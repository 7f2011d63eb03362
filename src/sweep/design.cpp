#include "mlpsweep/sweep/design.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>

#include "mlpsweep/base/text.hpp"

namespace mlpsweep {
namespace {

constexpr size_t most_job_bytes = size_t{1} << 24;
constexpr size_t nowhere = std::string_view::npos;

bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_quote(char c) { return c == '"' || c == '\''; }

// Turns every system's line ends into `\n`, and the no-break spaces of text that was pasted from a
// web page into plain ones.
std::string plain_lines(std::string text) {
  boost::replace_all(text, "\r\n", "\n");
  boost::replace_all(text, "\u00A0", " ");
  std::ranges::replace(text, '\r', '\n');
  return text;
}

// Whether a `#` could be part of this setting's value. Paths, columns' names and cells may hold
// one. Numbers, choices and a lone comma cannot.
bool may_hold_hash(std::string_view name, std::string_view value) {
  bool is_free_text = false;
  all_settings([](std::string_view) {},
               [&]<class T, class Owner>(const Setting& setting, T Owner::*) {
                 if (setting.name == name)
                   is_free_text = std::is_same_v<T, std::string> && setting.choices.empty();
               });
  return is_free_text && !value.starts_with(',') && (name != "split" || value.find(':') != nowhere);
}

// Where a comment begins in a value that may hold a `#`, if it does. `#N/A`, `run#3`, `Item #` and
// `Sensor #2` are whole values, and `id # a note` has a comment.
size_t comment_in_text(std::string_view value) {
  bool starts_item = true;
  for (size_t i = 0; i < value.size(); ++i) {
    const char c = value[i];
    if (starts_item && is_quote(c) && value.find(c, i + 1) != nowhere) {
      i = value.find(c, i + 1);
      if (trim(value.substr(i + 1)).starts_with('#')) return i + 1;
    } else if (c == '#' && i + 1 < value.size()) {
      const char next = value[i + 1];
      if (!starts_item && is_blank(value[i - 1]) && next != ',' && (next < '0' || next > '9'))
        return i;
      if (is_blank(next)) {
        throw InputError(fmt::format(
            "does the # in \"{:.60}\" begin a comment? Put the value in quotes", value));
      }
    }
    starts_item = c == ',' || (starts_item && is_blank(c));
  }
  return nowhere;
}

// `text` is what follows the `=`. Any comment, and any quotes around the value, are removed.
std::string parse_value(std::string_view name, std::string_view text) {
  text = trim(text);
  text = trim(text.substr(0, may_hold_hash(name, text) ? comment_in_text(text) : text.find('#')));
  const bool is_quoted =
      text.size() >= 2 && is_quote(text.front()) && text.find(text.front(), 1) == text.size() - 1;
  return std::string(is_quoted ? text.substr(1, text.size() - 2) : text);
}

// Quotes the value only if it would not read back as it stands.
std::string job_line(const std::string& name, const std::string& value) {
  for (const std::string& text : {value, '"' + value + '"', '\'' + value + '\''}) {
    bool reads_back = false;
    InputErrors().attempt([&] { reads_back = parse_value(name, text) == value; });
    if (reads_back && value.find_first_of("\r\n") == nowhere)
      return fmt::format("{} = {}\n", name, text);
  }
  throw InputError(fmt::format("{} = {} cannot be written in a job file", name, value));
}

class JobParser {
 public:
  explicit JobParser(std::string path) : path_(std::move(path)) {}

  bool has_nothing_yet() const { return sections_.empty() && shared_.empty(); }

  void add_line(std::string_view line) {
    if (line.empty() || line.front() == '#' || line.front() == ';') return;
    if (line.front() == '[') return begin_section(line);
    const size_t equals = line.find('=');
    if (equals == nowhere || line.find('#') < equals)
      throw InputError(fmt::format("expected key = value, but found \"{:.60}\"", line));
    const std::string name = setting_name(trim(line.substr(0, equals)));
    add_setting(name, parse_value(name, line.substr(equals + 1)));
  }

  Design finish() {
    if (sections_.empty()) sections_.emplace_back();
    for (Section& section : sections_) section.settings.insert(shared_.begin(), shared_.end());
    return std::move(sections_);
  }

 private:
  void begin_section(std::string_view line) {
    const size_t end = std::min(line.find(']'), line.size());
    const std::string name(trim(line.substr(1, end - 1)));
    sections_.push_back({name, {}});
    if (name.empty() || trim(line.substr(end, line.find('#', end) - end)) != "]")
      throw InputError(fmt::format("expected [name], but found \"{:.60}\"", line));
    if (!names_.insert(name).second)
      throw InputError(fmt::format("there are two sections called [{:.60}]", name));
  }

  void add_setting(const std::string& name, const std::string& value) {
    if (name == "output") check_not_results_file("\"output\"", value);
    const bool is_shared = sections_.empty();
    if (!is_shared && is_launch_wide(name)) {
      throw InputError(fmt::format(
          "\"{}\" holds for the whole launch, so it goes above the first section", name));
    }
    Settings& settings = is_shared ? shared_ : sections_.back().settings;
    if (!settings.emplace(name, Given{value, path_, is_shared ? "" : sections_.back().name}).second)
      throw InputError(fmt::format("\"{}\" is set twice", name));
  }

  std::string path_;
  Settings shared_;
  Design sections_;
  std::set<std::string> names_;
};

}  // namespace

std::string setting_name(std::string_view key) {
  std::string name = lower(key);
  std::ranges::replace(name, '_', '-');
  std::vector<std::string_view> known;
  all_settings([](std::string_view) {},
               [&](const Setting& setting, auto) { known.push_back(setting.name); });
  if (std::ranges::count(known, name) == 0)
    throw InputError(fmt::format("unknown key \"{:.60}\"{}", key, suggestion(name, known)));
  return name;
}

bool is_launch_wide(std::string_view name) {
  bool is_of_launch = false;
  LaunchOptions::settings(
      [&](const Setting& setting, auto) { is_of_launch = is_of_launch || setting.name == name; });
  return is_of_launch && name != "splits" && name != "seeds" && name != sample_setting.name;
}

std::string read_job_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (std::array<char, 4096> block{};
       text.size() <= most_job_bytes && file.read(block.data(), block.size()).gcount() > 0;) {
    text.append(block.data(), static_cast<size_t>(file.gcount()));
  }
  if (text.size() > most_job_bytes || text.find('\0') != nowhere) {
    throw InputError(fmt::format(
        "{}: not a job file, which is a little UTF-8 text; a table goes after --data", path));
  }
  if (!file.eof()) throw InputError(fmt::format("{}: {}", path, std::strerror(errno)));
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  return text.starts_with(byte_order_mark) ? text.substr(byte_order_mark.size()) : text;
}

Design parse_job(const std::string& text, const std::string& path) {
  JobParser parser(path);
  InputErrors errors;
  const std::string lines = plain_lines(text);
  for (int number = 0; const std::string_view line : split(lines, '\n')) {
    ++number;
    try {
      parser.add_line(line);
    } catch (const InputError& error) {
      const std::string message = fmt::format("{}:{}: {}", path, number, error.what());
      if (parser.has_nothing_yet() && line.find('=') == nowhere)
        throw InputError(message + ". If this is a table, put --data before it");
      errors.add(message);
    }
  }
  errors.throw_if_any();
  return parser.finish();
}

std::string job_text(const Design& design) {
  std::string text;
  const auto add_lines = [&](const Section& section, bool launch_wide) {
    for (const auto& [name, given] : section.settings) {
      if (is_launch_wide(name) == launch_wide) text += job_line(name, given.text);
    }
  };
  add_lines(design.front(), true);
  for (const Section& section : design) {
    if (!section.name.empty()) text += fmt::format("\n[{}]\n", section.name);
    add_lines(section, false);
  }
  return text;
}

Design apply_flags(Design design, const Settings& flags) {
  for (Section& section : design) {
    for (const auto& [name, given] : flags) section.settings.insert_or_assign(name, given);
  }
  return design;
}

std::string skipped_file(const Settings& settings) {
  const auto skip = settings.find("skip");
  if (skip == settings.end() || skip->second.text.empty()) return {};
  return std::filesystem::path(skip->second.origin).parent_path() / skip->second.text;
}

void check_not_results_file(std::string_view spelling, std::string_view value) {
  if (value.find_first_of("./") == nowhere) return;
  throw InputError(fmt::format(
      "{} is the net's output layer; the results file goes after -o or --out, as in -o {}",
      spelling, value));
}

}  // namespace mlpsweep
