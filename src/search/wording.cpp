#include "mlpsweep/search/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "mlpsweep/base/layout.hpp"
#include "mlpsweep/base/text.hpp"
#include "mlpsweep/select/summary.hpp"

namespace mlpsweep {
namespace {

constexpr size_t most_named_columns = 5;

std::string net_text(std::int32_t hidden, const std::string& widths, double rate) {
  const std::string width = hidden == 0      ? "a linear model"
                            : widths.empty() ? fmt::format("hidden {}", hidden)
                                             : "hidden " + widths;
  return std::isnan(rate) ? width : fmt::format("{}, rate {:.3g}", width, rate);
}

std::string advice_text(const Selection& s) {
  std::string text = fmt::format("Recommended: {}, with {}\n  {}\n",
                                 net_text(s.hidden, s.widths, s.rate), s.trainer, s.flags);
  if (!s.at_bound.empty()) {
    text += fmt::format(
        "  The best {} is on the search's bound, so a better one may lie beyond it.\n", s.at_bound);
  }
  text += "Smallest net that does about as well: ";
  if (s.smallest_flags == s.flags) return text + "the same\n";
  return text + fmt::format("{} ({} out of fold, against {})\n  {}\n",
                            net_text(s.smallest_hidden, s.smallest_widths, s.smallest_rate),
                            error_text(s.smallest_error, s.task),
                            error_text(s.uncorrected_error, s.task), s.smallest_flags);
}

std::string interval_text(const Metrics& m) {
  return fmt::format("95% interval {} to {}", error_text(m.error_low, m.task),
                     error_text(m.error_high, m.task));
}

std::string errors_text(const Selection& s) {
  const auto error = [&](double value) {
    return std::isnan(value) ? "diverged" : error_text(value, s.task);
  };
  const bool classifies = s.task == Task::classify;
  const Cells rows{
      {"the stored model", error(s.error), interval_text(s)},
      {classifies ? "always the commonest class" : "always the mean", error(s.baseline_error)},
      {"a linear model", error(s.linear_error)},
      {"Shibata and Ikeda's rule", error(s.rule_error), net_text(s.rule_hidden, "", s.rule_rate)}};
  return fmt::format("{} to expect on new data, corrected for selection:\n{}",
                     classifies ? "Error" : "RMSE", align(rows, 3));
}

std::string rivals_text(const Selection& s) {
  const std::string_view guess = s.task == Task::classify ? "the commonest class" : "the mean";
  if (!s.learnt)
    return fmt::format("Nothing was learnt: no model clearly beats always guessing {}.\n", guess);
  std::string text;
  if (!s.beats_baseline) {
    text += fmt::format(
        "The model does not clearly beat the error of guessing {}, though its outputs are "
        "better.\n",
        guess);
  }
  if (s.is_linear) {
    text += "The linear model did best, and so it is the one that is stored.\n";
    if (s.error > 1.02 * s.linear_error)
      text += "Its first figure is the one to trust: it allows for the luck of being picked.\n";
  } else if (s.trails_linear) {
    text += "The linear model is clearly better than any of these nets.\n";
  } else if (!s.beats_linear && !std::isnan(s.linear_error)) {
    text += "No net clearly beats the linear model: this table may need no hidden neurons.\n";
  }
  if (!s.beats_rule && !std::isnan(s.rule_error))
    text += "The model does not clearly beat the net from Shibata and Ikeda's rule.\n";
  if (!text.empty()) return text;
  return s.beats_rule && s.beats_linear
             ? "The model clearly beats all three.\n"
             : "The model clearly beats those of them that have a score.\n";
}

std::string cautions_text(const Selection& s) {
  std::string text = s.leaks;
  if (s.weighted) {
    text += s.task == Task::classify ? "That verdict counts each class alike.\n"
                                     : "That verdict, like R squared, counts each target alike; "
                                       "the RMSE pools their units.\n";
  }
  if (s.outlier_row >= 0) {
    text += fmt::format(
        "Row {} of those with a target makes over half of the squared error: check its values.\n",
        with_commas(s.outlier_row + 1));
  }
  return text;
}

std::string measures_text(const Metrics& m) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view name, double value, const std::string& text) {
    if (!std::isnan(value)) parts.push_back(fmt::format("{} {}", name, text));
  };
  const bool classifies = m.task == Task::classify;
  add(classifies ? "Accuracy" : "RMSE", m.error,
      error_text(classifies ? 1 - m.error : m.error, m.task));
  add("balanced accuracy", m.balanced_accuracy, error_text(m.balanced_accuracy, m.task));
  add("AUC", m.auc, fmt::format("{:.3f}", m.auc));
  add("log loss", m.log_loss, figure(m.log_loss));
  add("mean absolute error", m.mae, figure(m.mae));
  add("R squared", m.r_squared, fmt::format("{:.3f}", m.r_squared));
  std::string text = fmt::format("{}.\n", fmt::join(parts, ", "));
  if (m.targets.size() < 2) return text;
  Cells rows{{"target", "RMSE", "R squared"}};
  for (const TargetScore& target : m.targets)
    rows.push_back({target.name, figure(target.error), fmt::format("{:.6f}", target.r_squared)});
  return text + align(rows, 1);
}

std::string importance_text(const Answer& answer) {
  std::vector<std::string> parts;
  for (const auto& [column, value] : answer.importance) {
    if (parts.size() < most_named_columns && value > answer.importance.front().value / 100)
      parts.push_back(fmt::format("{} {:.2g}", column, value));
  }
  if (parts.empty() || !answer.selection.learnt) return {};
  return fmt::format("Columns that matter most, by the rise in loss when shuffled: {}.\n",
                     fmt::join(parts, ", "));
}

std::string search_text(const Selection& s) {
  std::string text;
  if (!std::isnan(s.seed_sd)) {
    text = fmt::format("Noise in one fold's score (sd): {} from the seed, {} from the split.\n",
                       error_text(s.seed_sd, s.task), error_text(s.split_sd, s.task));
  }
  text += fmt::format("From {} of {} in {}.", counted(s.units, "unit"),
                      counted(s.configs, "config"), counted(s.rounds, "round"));
  if (s.members > 1) {
    text += fmt::format(" The stored model is the mean of {} scored nets, of {}.", s.members,
                        counted(s.member_configs, "config"));
  }
  return text + '\n';
}

}  // namespace

std::string answer_text(const Answer& answer) {
  const Selection& s = answer.selection;
  return fmt::format("{}\n{}{}{}\n{}{}{}", advice_text(s), errors_text(s), rivals_text(s),
                     cautions_text(s), measures_text(s), importance_text(answer), search_text(s));
}

std::string metrics_text(const Metrics& metrics) {
  return fmt::format("{} on {}: {}, {}\n{}", metrics.task == Task::classify ? "Error" : "RMSE",
                     counted(metrics.rows, "row"), error_text(metrics.error, metrics.task),
                     interval_text(metrics), measures_text(metrics));
}

}  // namespace mlpsweep
