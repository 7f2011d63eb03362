#include "overview.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "layout.hpp"
#include "mlpsweep/base/text.hpp"
#include "mlpsweep/store/merge.hpp"

namespace mlpsweep::cli {
namespace {

constexpr size_t most_maps = 8;  // For one dataset. Past these limits the best configs are listed.
constexpr size_t most_map_rates = 12;
constexpr size_t most_lines = 32;
constexpr double papers_rate = 32;

struct Line {
  const Config* config;
  const Summary* summary;
  std::vector<SettingText> settings;
};
using Lines = std::vector<const Line*>;

bool has_broken(const Line& line) {
  return 2 * (line.summary->diverged + line.summary->failed) >= line.summary->runs;
}

// What configs are compared by. It is never a test score.
class Measure {
 public:
  Measure(const Lines& lines, Task task) : task_(task) {
    if (std::ranges::all_of(lines, [](const Line* line) { return line->config->tolerance > 0; })) {
      column_ = &Summary::epochs_mean;
      name_ = "epochs to converge";
    } else if (std::ranges::any_of(lines, [](const Line* line) {
                 return !std::isnan(line->summary->validation_error_mean);
               })) {
      column_ = &Summary::validation_error_mean;
      name_ = task == Task::classify ? "validation error" : "validation RMSE";
    }
  }

  std::string_view name() const { return name_; }
  bool is_epochs() const { return column_ == &Summary::epochs_mean; }
  std::string error(double value) const { return error_text(value, task_); }

  std::string text(const Line& line) const {
    const double value = line.summary->*column_;
    if (std::isnan(value)) return "-";
    return is_epochs()                            ? fmt::format("{:.0f}", value)
           : column_ == &Summary::train_loss_mean ? figure(value)
                                                  : error(value);
  }

  // Errors are counts and often tie, so the loss decides then.
  std::pair<double, double> operator()(const Line* line) const {
    const auto rank = [](double value) {
      return std::isnan(value) ? INFINITY : static_cast<float>(value);
    };
    return {has_broken(*line) && !is_epochs() ? INFINITY : rank(line->summary->*column_),
            rank(line->summary->validation_loss_mean)};
  }

 private:
  Task task_;
  double Summary::*column_ = &Summary::train_loss_mean;
  std::string_view name_ = "training loss";
};

// The settings that have more than one value among the lines that use them.
std::vector<size_t> varying_settings(const Lines& lines) {
  std::vector<size_t> varying;
  for (size_t i = 0; i < lines.front()->settings.size(); ++i) {
    std::set<std::string_view> values;
    for (const Line* line : lines) {
      if (!line->settings[i].value.empty() && values.size() < 2)
        values.insert(line->settings[i].value);
    }
    if (values.size() > 1) varying.push_back(i);
  }
  return varying;
}

std::string label(const Line& line, std::span<const size_t> settings) {
  std::vector<std::string> words;
  for (const size_t i : settings) {
    if (const auto& [name, value] = line.settings[i]; !value.empty())
      words.push_back(fmt::format("{} {}", name, value));
  }
  return fmt::format("{}", fmt::join(words, ", "));
}

std::string best_text(const Lines& lines, std::span<const size_t> varying, const Measure& measure) {
  const Line& best = **std::ranges::min_element(lines, {}, measure);
  if (lines.size() == 1) return {};
  if (measure.is_epochs() && best.summary->converged == 0) return "  No run converged.\n";
  if (has_broken(best)) return "  Every config diverged or failed.\n";
  std::string text =
      fmt::format("  Best: {}: {} {}", label(best, varying), measure.text(best), measure.name());
  if (const double test = best.summary->test_error_mean; !std::isnan(test))
    text += fmt::format(" (test: {})", measure.error(test));
  return text + '\n';
}

// Shibata and Ikeda, Eqs. (12) and (13), beside the nearest cell of the grid.
std::string rule_text(const Lines& lines, const Measure& measure) {
  const Config& any = *lines.front()->config;
  const double width = std::round(std::sqrt(1.0 * any.inputs * any.outputs));
  const Line& nearest = **std::ranges::min_element(lines, {}, [&](const Line* line) {
    const Config& config = *line->config;
    return std::pair{std::abs(std::log(config.hidden / width)),
                     std::abs(std::log(config.effective_rate * config.hidden / papers_rate))};
  });
  return fmt::format(
      "  The paper's rule: hidden {}, rate {} / hidden. Nearest here: hidden {}, rate {}: {} {}\n",
      width, papers_rate, nearest.config->hidden, nearest.config->rate, measure.text(nearest),
      measure.name());
}

// Empty if the lines do not make a map that fits a screen.
std::string map_text(const Lines& lines, const Measure& measure) {
  std::map<std::int32_t, std::map<double, const Line*>> cells;
  std::set<double> rates;
  for (const Line* line : lines) {
    if (std::isnan(line->config->rate)) return {};
    cells[line->config->hidden][line->config->rate] = line;
    rates.insert(line->config->rate);
  }
  if (cells.size() < 2 || cells.size() > most_lines || rates.size() < 2 ||
      rates.size() > most_map_rates)
    return {};

  Cells rows{{"hidden"}};
  std::set<std::string> marks;
  for (const double rate : rates) rows.front().push_back(fmt::format("{:.4g} ", rate));
  for (auto& [hidden, by_rate] : cells) {
    rows.push_back({fmt::to_string(hidden)});
    for (const double rate : rates) {
      const Line* line = by_rate[rate];
      const std::string cause = line == nullptr ? "" : line->summary->cause;
      const bool is_partial =
          line != nullptr && measure.is_epochs() && line->summary->converged < line->summary->runs;
      const char mark = !cause.empty() ? cause.front() : is_partial ? '+' : ' ';
      if (mark != ' ')
        marks.insert(
            fmt::format("{} {}", mark, cause.empty() ? "some runs did not converge" : cause));
      rows.back().push_back((line == nullptr ? "" : measure.text(*line)) + mark);
    }
  }
  const double exponent = lines.front()->config->rate_exponent;
  const std::string axis = exponent == 0   ? "rate"
                           : exponent == 1 ? "rate x hidden"
                                           : fmt::format("rate x hidden^{}", exponent);
  return fmt::format("  Mean {}, by {}:\n{}{}", measure.name(), axis, align(rows),
                     marks.empty() ? "" : fmt::format("  ({})\n", fmt::join(marks, "; ")));
}

std::string list_text(Lines lines, std::span<const size_t> varying, const Measure& measure) {
  std::string heading;
  if (lines.size() > most_lines) {
    heading = fmt::format("  The best {} of {} configs; --csv has all:\n", most_lines / 2,
                          with_commas(std::ssize(lines)));
    std::ranges::stable_sort(lines, {}, measure);
    lines.resize(most_lines / 2);
  }
  Cells rows(lines.size() + 1);
  const auto add_column = [&](std::string_view title, auto text) {
    if (std::ranges::all_of(
            lines, [&](const Line* line) { return text(*line).empty() || text(*line) == "-"; }))
      return;
    rows.front().emplace_back(title);
    for (size_t i = 0; i < lines.size(); ++i) rows[i + 1].push_back(text(*lines[i]));
  };
  for (const size_t i : varying)
    add_column(lines.front()->settings[i].name,
               [&](const Line& line) { return line.settings[i].value; });
  add_column("runs", [](const Line& line) { return with_commas(line.summary->runs); });
  if (measure.is_epochs())
    add_column("converged", [](const Line& line) { return with_commas(line.summary->converged); });
  add_column("epochs", [](const Line& line) { return figure(line.summary->epochs_mean); });
  add_column("training loss",
             [](const Line& line) { return figure(line.summary->train_loss_mean); });
  add_column("validation error",
             [&](const Line& line) { return measure.error(line.summary->validation_error_mean); });
  add_column("test error",
             [&](const Line& line) { return measure.error(line.summary->test_error_mean); });
  add_column("sd", [&](const Line& line) { return measure.error(line.summary->test_error_sd); });
  add_column("cause", [](const Line& line) { return line.summary->cause; });
  return heading + align(rows);
}

// The file's name. Beside a namesake, its path and the flags that it was read with.
std::string title_of(const Dataset& dataset, const std::vector<Dataset>& all) {
  const auto name = [](const Dataset& one) {
    return std::filesystem::path(one.path).filename().string();
  };
  if (std::ranges::count(all, name(dataset), name) == 1) return name(dataset);
  std::string title = dataset.path;
  reader_settings([&](const Setting& setting, auto member) {
    if (!(dataset.*member).empty()) title += fmt::format(" --{} {}", setting.name, dataset.*member);
  });
  return title;
}

std::string dataset_text(const Dataset& dataset, const std::string& name, const Lines& lines) {
  const Task task = dataset.task == name_of(Task::classify) ? Task::classify : Task::regress;
  const std::vector<size_t> varying = varying_settings(lines);
  std::vector<size_t> others = varying;
  std::erase_if(others, [&](size_t i) {
    return lines.front()->settings[i].name == "hidden" || lines.front()->settings[i].name == "rate";
  });
  std::map<std::string, Lines> panels;
  long long runs = 0;
  for (const Line* line : lines) {
    panels[label(*line, others)].push_back(line);
    runs += line->summary->runs;
  }

  std::string text = fmt::format("{}: {} of {}\n", name, counted(runs, "run"),
                                 counted(std::ssize(lines), "config"));
  Lines listed;
  for (const auto& [title, panel] : panels) {
    const Measure measure(panel, task);
    const std::string map = panels.size() <= most_maps ? map_text(panel, measure) : "";
    if (map.empty()) {
      listed.insert(listed.end(), panel.begin(), panel.end());
      continue;
    }
    if (!title.empty()) text += fmt::format("\n  With {}\n", title);
    text += map + best_text(panel, varying_settings(panel), measure);
    if (dataset.is_random()) text += rule_text(panel, measure);
  }
  if (listed.empty()) return text;
  std::ranges::sort(listed);
  const Measure measure(listed, task);
  return text + (listed.size() < lines.size() ? "\n" : "") + list_text(listed, varying, measure) +
         best_text(listed, varying, measure);
}

}  // namespace

Overview read_overview(const std::string& path) {
  std::vector<Reader> files = open_results(path);
  if (files.size() == 1)
    return {files.front().catalog(), files.front().summary(), files.front().answer()};
  Merge all(std::move(files));
  return {all.catalog(), all.summary(), all.answer()};
}

std::string overview_text(const Overview& overview) {
  const Catalog& catalog = overview.catalog;
  std::vector<Line> lines;
  lines.reserve(catalog.configs.size());
  std::map<size_t, Lines> by_dataset;
  for (const Config& config : catalog.configs) {
    lines.push_back({&config, &overview.summary[lines.size()], setting_texts(config)});
    by_dataset[static_cast<size_t>(config.dataset)].push_back(&lines.back());
  }
  std::vector<std::string> texts;
  texts.reserve(by_dataset.size());
  for (const auto& [dataset, own] : by_dataset) {
    const Dataset& data = catalog.datasets[dataset];
    texts.push_back(dataset_text(data, title_of(data, catalog.datasets), own));
  }
  return texts.empty() ? "No unit has finished yet.\n" : fmt::format("{}", fmt::join(texts, "\n"));
}

}  // namespace mlpsweep::cli
