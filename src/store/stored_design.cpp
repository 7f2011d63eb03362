#include "mlpsweep/store/stored_design.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "mlpsweep/base/text.hpp"
#include "mlpsweep/store/merge.hpp"

namespace mlpsweep {
namespace {

using PathSet = std::set<std::string>;

// Undoes shell_word(), which quotes with ' and writes that mark itself as \' between quotes.
std::vector<std::string> command_words(std::string_view command) {
  std::vector<std::string> words(1);
  bool is_quoted = false;
  for (size_t i = 0; i < command.size(); ++i) {
    if (command[i] == '\'') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && command[i] == ' ') {
      words.emplace_back();
    } else {
      if (!is_quoted && command[i] == '\\' && i + 1 < command.size()) ++i;
      words.back() += command[i];
    }
  }
  return words;
}

// Every flag of `run` has a value, in the same word or the next.
Settings settings_among(std::span<const std::string> words) {
  Settings flags;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (!word.starts_with("--") || word == "--") continue;
    const size_t equals = word.find('=');
    if (equals == std::string::npos && ++i == words.size()) break;
    const std::string key = word.substr(2, equals - 2);
    if (key != "out" && key != "from")
      flags[setting_name(key)].text =
          equals == std::string::npos ? words[i] : word.substr(equals + 1);
  }
  return flags;
}

// Version 0.1.0, which stored no `units_left`, passed over section headings and over whatever
// followed a `#`.
std::string job_as_it_was_read(const Launch& launch) {
  if (launch.units_left >= 0) return launch.job;
  std::string job = launch.job;
  std::ranges::replace(job, '\r', '\n');
  std::string text;
  for (const std::string_view line : split(job, '\n')) {
    if (!line.starts_with('[')) text += fmt::format("{}\n", line.substr(0, line.find('#')));
  }
  return text;
}

// A launch's working folder is not stored, so a path that was typed is matched to the stored paths
// by its ending.
PathSet paths_ending_as(const std::string& typed, const PathSet& paths) {
  std::string tail = std::filesystem::path(typed).lexically_normal();
  while (tail.starts_with("../")) tail.erase(0, 3);
  PathSet found;
  for (const std::string& path : paths) {
    if (path == tail || path.ends_with('/' + tail)) found.insert(path);
  }
  return found;
}

// Where the data that a launch named is now. `used` holds the tables of that launch's runs, which
// tell namesakes apart and find a table that has been renamed since.
PathSet locate_data(const std::string& typed, const PathSet& used, const PathSet& all) {
  const bool is_one_path = !paths_ending_as(typed, all).empty();
  PathSet located;
  for (const std::string& name :
       is_one_path ? std::vector{typed} : parse_words(typed, data_setting)) {
    PathSet found = names_random_data(name) ? PathSet{name} : paths_ending_as(name, used);
    if (found.empty()) found = paths_ending_as(name, all);
    if (found.empty()) found = used.empty() && all.size() == 1 ? all : used;
    located.merge(found);
  }
  return located;
}

// Unites the sections of many launches. Shards and resumed launches repeat each other's.
class DesignUnion {
 public:
  explicit DesignUnion(std::string path) : path_(std::move(path)) {}

  void add(Section section) {
    Settings& settings = section.settings;
    InputErrors errors;
    LaunchOptions launch;
    LaunchOptions::settings(filling(launch, settings, errors));
    errors.throw_if_any();
    simd_ = launch.simd;
    std::erase_if(settings, [](const auto& entry) { return is_launch_wide(entry.first); });
    const auto [known, is_new] = traces_.try_emplace(job_text({{.settings = settings}}));
    known->second = std::max(known->second, launch.trace);
    if (is_new) design_.push_back(std::move(section));
  }

  // One launch has one level of trace for all sections. The lowest is taken, since a higher one
  // would make stored units run again.
  Design finish() {
    if (design_.empty()) {
      throw InputError(fmt::format(
          "{} holds no sweep of `run` to repeat; for `tune`, give its command again", path_));
    }
    Trace trace = Trace::full;
    for (const auto& [text, own] : traces_) trace = std::min(trace, own);
    for (size_t number = 1; Section & section : design_) {
      section.name = design_.size() == 1 ? "" : fmt::format("grid {}", number++);
      section.settings["trace"].text = name_of(trace);
      if (!simd_.empty()) section.settings["simd"].text = simd_;
      for (auto& [name, given] : section.settings) given = {given.text, path_, section.name};
    }
    return std::move(design_);
  }

 private:
  std::string path_;
  Design design_;
  std::map<std::string, Trace> traces_;  // The fullest that any launch asked of each section.
  std::string simd_;                     // The latest launch's.
};

}  // namespace

StoredDesign read_design(const std::string& path) {
  Merge results(open_results(path));
  const Catalog& catalog = results.catalog();
  PathSet tables;
  for (const Dataset& dataset : catalog.datasets) {
    if (!dataset.is_random()) tables.insert(dataset.path);
  }
  std::vector<PathSet> used(catalog.launches.size());
  const auto note_table = [&](const RunRow& run) {
    const Config& config = catalog.configs[static_cast<size_t>(run.config)];
    const Dataset& dataset = catalog.datasets[static_cast<size_t>(config.dataset)];
    if (!dataset.is_random()) used[static_cast<size_t>(run.launch)].insert(dataset.path);
  };
  if (!tables.empty()) results.for_each_run(note_table);

  DesignUnion sections(path);
  for (size_t row = 0; row < catalog.launches.size(); ++row) {
    const Launch& launch = catalog.launches[row];
    const std::vector<std::string> words = command_words(launch.command);
    if (words.size() < 2 || words[1] != "run") continue;
    const Design job = parse_job(job_as_it_was_read(launch), path);
    for (Section& section : apply_flags(job, settings_among(words))) {
      for (const std::string& data :
           locate_data(section.settings["data"].text, used[row], tables)) {
        section.settings["data"].text = data;
        sections.add(section);
      }
    }
  }
  return {sections.finish(), catalog.datasets};
}

Loader loader_from_results(std::vector<std::string> results) {
  std::erase(results, "");
  return [results, known = std::vector<Dataset>()](
             const std::string& data, const ReadOptions& options, size_t patterns) mutable {
    // Opening a large file takes time, so it waits for the first table.
    for (; !names_random_data(data) && !results.empty(); results.pop_back()) {
      InputErrors().attempt([&] {
        for (const Reader& file : open_results(results.back()))
          known.insert(known.begin(), file.catalog().datasets.begin(),
                       file.catalog().datasets.end());
      });
    }
    return load_source(data, options, patterns, known);
  };
}

}  // namespace mlpsweep
