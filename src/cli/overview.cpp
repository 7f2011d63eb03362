#include "overview.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "contest.hpp"
#include "mlpsweep/base/layout.hpp"
#include "mlpsweep/base/text.hpp"

namespace mlpsweep::cli {
namespace {

// A contest that exceeds these limits gets a list of its best configs in place of maps.
constexpr size_t most_maps = 8;
constexpr size_t most_map_rates = 12;
constexpr size_t most_lines = 32;
constexpr size_t most_profile_values = 8;
constexpr size_t profile_stretches = 4;
constexpr double papers_rate = 32;
constexpr std::string_view guessing_words = "no better than guessing";

std::int32_t rank_of(const Contestant* contestant) { return contestant->summary->rank; }
bool is_map_axis(std::string_view name) { return name == "hidden" || name == "rate"; }
bool is_any_axis(std::string_view) { return true; }

std::string best_text(const Contest& contest, const Contestants& among, std::string_view title,
                      bool (*shows_axis)(std::string_view)) {
  const Contestant& best = **std::ranges::min_element(among, {}, rank_of);
  const Summary& summary = *best.summary;
  if (among.size() == 1) return {};
  if (summary.is_broken()) return "  Every config diverged or failed.\n";
  if (contest.counts_epochs() && summary.converged == 0) return "  No run converged.\n";
  std::string text = fmt::format("  {}: {}: {} {}", title, contest.label(best, shows_axis),
                                 contest.measure(best), contest.measure_name());
  if (!std::isnan(summary.test_error_mean))
    text += fmt::format(" (test: {})", error_text(summary.test_error_mean, contest.task()));
  return summary.guessing ? fmt::format("{}, which is {}\n", text, guessing_words) : text + '\n';
}

// Shibata and Ikeda, Eqs. (12) and (13), beside the nearest cell of the grid.
std::string rule_text(const Contest& contest, const Contestants& panel) {
  const Config& any = *panel.front()->config;
  const double width = std::round(std::sqrt(1.0 * any.inputs * any.outputs));
  const Contestant& nearest =
      **std::ranges::min_element(panel, {}, [&](const Contestant* contestant) {
        const Config& config = *contestant->config;
        return std::pair{std::abs(std::log(config.hidden / width)),
                         std::abs(std::log(config.effective_rate * config.hidden / papers_rate))};
      });
  return fmt::format("  The paper's rule: hidden {}, rate {} / hidden. Nearest here: {}: {} {}\n",
                     width, papers_rate, contest.label(nearest, is_map_axis),
                     contest.measure(nearest), contest.measure_name());
}

// The letters after a map's cell. Each is explained in `legend`.
std::string marks_of(const Contest& contest, const Summary& summary,
                     std::set<std::string>& legend) {
  std::string marks;
  const auto mark = [&](char letter, std::string_view meaning) {
    marks += letter;
    legend.insert(fmt::format("{} {}", letter, meaning));
  };
  if (!summary.cause.empty()) {
    mark(summary.cause.front(), summary.cause);
  } else if (contest.counts_epochs() && summary.converged < summary.runs) {
    mark('+', "some runs did not converge");
  }
  if (summary.guessing && !contest.counts_epochs()) mark('?', guessing_words);
  return marks;
}

// Empty if the panel does not make a map that fits a screen and is at least half full.
std::string map_text(const Contest& contest, const Contestants& panel) {
  const auto hidden_axis = std::ranges::find(contest.axes(), "hidden");
  if (hidden_axis == contest.axes().end()) return {};
  const auto axis = static_cast<size_t>(hidden_axis - contest.axes().begin());
  std::map<std::pair<std::int32_t, std::string>, std::map<double, const Contestant*>> cells;
  std::set<double> rates;
  std::set<std::string> legend;
  size_t mark_width = 1;
  for (const Contestant* contestant : panel) {
    if (std::isnan(contestant->config->rate)) return {};
    cells[{contestant->config->hidden, contestant->values[axis]}][contestant->config->rate] =
        contestant;
    rates.insert(contestant->config->rate);
    mark_width = std::max(mark_width, marks_of(contest, *contestant->summary, legend).size());
  }
  if (cells.size() < 2 || cells.size() > most_lines || rates.size() < 2 ||
      rates.size() > most_map_rates || 2 * panel.size() < cells.size() * rates.size())
    return {};

  Cells rows{{"hidden"}};
  for (const std::string& rate : brief_numbers(std::vector(rates.begin(), rates.end())))
    rows.front().push_back(rate + std::string(mark_width, ' '));
  for (auto& [hidden, by_rate] : cells) {
    rows.push_back({hidden.second});
    for (const double rate : rates) {
      const Contestant* contestant = by_rate[rate];
      rows.back().push_back(contestant == nullptr
                                ? ""
                                : fmt::format("{}{:<{}}", contest.measure(*contestant),
                                              marks_of(contest, *contestant->summary, legend),
                                              mark_width));
    }
  }
  const double exponent = panel.front()->config->rate_exponent;
  const std::string across = exponent == 0   ? "rate"
                             : exponent == 1 ? "rate x hidden"
                                             : fmt::format("rate x hidden^{}", exponent);
  return fmt::format("  Mean {}, by {}:\n{}{}", contest.measure_name(), across, align(rows),
                     legend.empty() ? "" : fmt::format("  ({})\n", fmt::join(legend, "; ")));
}

std::string table_text(const Contest& contest, const Contestants& listed) {
  Cells rows(listed.size() + 1);
  const auto add_column = [&](std::string_view title, auto text) {
    const auto is_blank = [&](const Contestant* one) {
      return text(*one).empty() || text(*one) == "-";
    };
    if (std::ranges::all_of(listed, is_blank)) return;
    rows.front().emplace_back(title);
    for (size_t i = 0; i < listed.size(); ++i) rows[i + 1].push_back(text(*listed[i]));
  };
  const auto add_mean = [&](std::string_view title, double Summary::*mean) {
    add_column(title, [&](const Contestant& one) { return figure(one.summary->*mean); });
  };
  const auto add_error = [&](std::string_view title, double Summary::*mean) {
    add_column(title, [&](const Contestant& one) {
      return error_text(one.summary->*mean, contest.task());
    });
  };
  for (size_t axis = 0; axis < contest.axes().size(); ++axis)
    add_column(contest.axes()[axis], [&](const Contestant& one) { return one.values[axis]; });
  add_column("runs", [](const Contestant& one) { return with_commas(one.summary->runs); });
  if (contest.counts_epochs())
    add_column("converged",
               [](const Contestant& one) { return with_commas(one.summary->converged); });
  add_mean(std::ranges::count(contest.axes(), "epochs") > 0 ? "epochs run" : "epochs",
           &Summary::epochs_mean);
  add_mean("effective weights", &Summary::effective_weights_mean);
  add_mean("training loss", &Summary::train_loss_mean);
  add_error("validation error", &Summary::validation_error_mean);
  add_error("test error", &Summary::test_error_mean);
  add_error("sd", &Summary::test_error_sd);
  add_column("cause", [](const Contestant& one) { return one.summary->cause; });
  add_column("", [](const Contestant& one) {
    return std::string(one.summary->guessing ? guessing_words : "");
  });
  return align(rows);
}

// "2: 5.0%, 4: 3.3%", or for many values "2 to 16: 3.3%, 17 to 90: 4.1%".
std::string axis_profile(const Contest& contest, size_t axis, const Contestants& best_first) {
  std::map<std::pair<double, std::string>, const Contestant*> by_value;
  for (const Contestant* contestant : best_first) {
    const std::string& value = contestant->values[axis];
    if (!value.empty())
      by_value.try_emplace({std::strtod(value.c_str(), nullptr), value}, contestant);
  }
  Contestants best;
  for (const auto& [value, contestant] : by_value) best.push_back(contestant);
  const size_t count = best.size() <= most_profile_values ? best.size() : profile_stretches;
  std::vector<std::string> items;
  for (size_t i = 0; i < count; ++i) {
    const size_t first = i * best.size() / count;
    const auto stretch = std::span(best).subspan(first, (i + 1) * best.size() / count - first);
    items.push_back(fmt::format("{}{}: {}", stretch.front()->values[axis],
                                stretch.size() == 1 ? "" : " to " + stretch.back()->values[axis],
                                contest.measure(*std::ranges::min(stretch, {}, rank_of))));
  }
  return fmt::format("{}", fmt::join(items, ", "));
}

// A list of the best configs alone would hide most values of each axis.
std::string profile_text(const Contest& contest, const Contestants& best_first) {
  Cells rows;
  for (size_t axis = 0; axis < contest.axes().size(); ++axis) {
    if (std::string profile = axis_profile(contest, axis, best_first); !profile.empty())
      rows.push_back({std::string(contest.axes()[axis]), std::move(profile)});
  }
  return fmt::format("  The best {} along each axis:\n{}", contest.measure_name(), align(rows, 2));
}

std::string list_text(const Contest& contest, Contestants listed) {
  std::ranges::sort(listed);
  if (listed.size() <= most_lines) return table_text(contest, listed);
  std::ranges::sort(listed, {}, rank_of);
  const auto guessing =
      std::ranges::count_if(listed, [](const Contestant* one) { return one->summary->guessing; });
  const std::string heading = fmt::format(
      "{}\n  The best {} of {} configs{}; --csv has all:\n", profile_text(contest, listed),
      most_lines / 2, with_commas(std::ssize(listed)),
      guessing == 0 ? "" : fmt::format(" ({} {})", with_commas(guessing), guessing_words));
  listed.resize(most_lines / 2);
  return heading + table_text(contest, listed);
}

std::string contest_text(const Contest& contest, const std::string& title, bool is_random) {
  const Contestants all = contest.contestants();
  std::map<std::string, Contestants> panels;
  long long runs = 0;
  for (const Contestant* contestant : all) {
    panels[contest.label(*contestant, std::not_fn(is_map_axis))].push_back(contestant);
    runs += contestant->summary->runs;
  }
  std::string text = fmt::format("{}: {} of {}\n", title, counted(runs, "run"),
                                 counted(std::ssize(all), "config"));
  Contestants listed;
  for (const auto& [label, panel] : panels) {
    const std::string map = panels.size() <= most_maps ? map_text(contest, panel) : "";
    if (map.empty()) {
      listed.insert(listed.end(), panel.begin(), panel.end());
      continue;
    }
    if (!label.empty()) text += fmt::format("\n  With {}\n", label);
    text += map + best_text(contest, panel, "Best", is_map_axis);
    if (is_random) text += rule_text(contest, panel);
  }
  if (listed.size() == all.size())
    return text + list_text(contest, listed) + best_text(contest, all, "Best", is_any_axis);
  if (panels.size() == 1) return text;
  if (!listed.empty()) text += '\n' + list_text(contest, listed);
  return text + '\n' + best_text(contest, all, "Best of all", is_any_axis);
}

// A data set's file name. If another has the same name, its path and the flags that it was read
// with are given instead.
std::string title_of(const Dataset& dataset, const std::vector<Dataset>& all) {
  const auto name = [](const Dataset& one) {
    return std::filesystem::path(one.path).filename().string();
  };
  if (std::ranges::count(all, name(dataset), name) == 1) return name(dataset);
  if (dataset.is_random()) return fmt::format("{} --patterns {}", dataset.path, dataset.rows);
  std::string title = dataset.path;
  reader_settings([&](const Setting& setting, auto member) {
    if (!(dataset.*member).empty()) title += fmt::format(" --{} {}", setting.name, dataset.*member);
  });
  return title;
}

// The flags that set a config's contest apart from the others on its data.
std::string terms_of(const Config& config, const std::vector<const Config*>& others) {
  std::string text;
  const auto add = [&](std::string_view name, auto member, const auto& value) {
    const auto differs = [&](const Config* other) { return other->*member != config.*member; };
    if (std::ranges::any_of(others, differs)) text += fmt::format(" --{} {}", name, value);
  };
  add("split", &Config::split, config.split);
  add("stop-on", &Config::stop_on, name_of(config.stop_on));
  add("tolerance", &Config::tolerance, config.tolerance);
  return text;
}

}  // namespace

std::string overview_text(const Overview& overview) {
  const Catalog& catalog = overview.catalog;
  std::map<std::int32_t, std::vector<Contestant>> contests;
  for (size_t row = 0; row < catalog.configs.size(); ++row) {
    const Summary& summary = overview.summary[row];
    if (summary.is_ranked()) contests[summary.contest].push_back({&catalog.configs[row], &summary});
  }
  std::map<std::int32_t, std::vector<const Config*>> by_dataset;  // A config of each contest.
  for (const auto& [number, contestants] : contests)
    by_dataset[contestants.front().config->dataset].push_back(contestants.front().config);

  std::vector<std::string> texts;
  for (auto& [number, contestants] : contests) {
    const Config& any = *contestants.front().config;
    const Dataset& data = catalog.datasets[static_cast<size_t>(any.dataset)];
    const std::string title =
        title_of(data, catalog.datasets) + terms_of(any, by_dataset[any.dataset]);
    const Contest contest(std::move(contestants), parse_name<Task>(data.task));
    texts.push_back(contest_text(contest, title, data.is_random()));
  }
  return without_controls(fmt::format("{}", fmt::join(texts, "\n")));
}

}  // namespace mlpsweep::cli
