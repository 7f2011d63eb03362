#include "answer.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "mlpsweep/base/layout.hpp"
#include "mlpsweep/base/text.hpp"
#include "mlpsweep/select/summary.hpp"

namespace mlpsweep::cli {
namespace {

std::string net_text(std::int32_t hidden, double rate) {
  const std::string width = hidden == 0 ? "a linear model" : fmt::format("hidden {}", hidden);
  return std::isnan(rate) ? width : fmt::format("{}, rate {:.3g}", width, rate);
}

std::string advice_text(const Selection& s) {
  std::string text = fmt::format("Recommended: {}, with {}\n  {}\n", net_text(s.hidden, s.rate),
                                 s.trainer, s.flags);
  if (!s.at_bound.empty()) {
    text += fmt::format(
        "  The best {} is on the search's bound, so a better one may lie beyond it.\n", s.at_bound);
  }
  text += "Smallest net that does about as well: ";
  if (s.smallest_flags == s.flags) return text + "the same\n";
  return text + fmt::format("{} ({} out of fold, against {})\n  {}\n",
                            net_text(s.smallest_hidden, s.smallest_rate),
                            error_text(s.smallest_error, s.task),
                            error_text(s.uncorrected_error, s.task), s.smallest_flags);
}

std::string errors_text(const Selection& s) {
  const auto error = [&](double value) {
    return std::isnan(value) ? "diverged" : error_text(value, s.task);
  };
  const bool classifies = s.task == Task::classify;
  const Cells rows{
      {"the recommended net", error(s.error),
       fmt::format("95% interval {} to {}", error(s.error_low), error(s.error_high))},
      {classifies ? "always the commonest class" : "always the mean", error(s.baseline_error)},
      {"a linear model", error(s.linear_error)},
      {"Shibata and Ikeda's rule", error(s.rule_error), net_text(s.rule_hidden, s.rule_rate)}};
  return fmt::format("{} to expect on new data, corrected for selection:\n{}",
                     classifies ? "Error" : "RMSE", align(rows, 3));
}

std::string verdict_text(const Selection& s) {
  const std::string_view guess = s.task == Task::classify ? "the commonest class" : "the mean";
  std::string text;
  if (!s.learnt) {
    text = fmt::format("Nothing was learnt: no net clearly beats always guessing {}.\n", guess);
  } else {
    if (!s.beats_baseline)
      text += fmt::format(
          "No net clearly beats the error of guessing {}, though its outputs are better.\n", guess);
    if (!s.beats_linear) {
      text += "No net clearly beats the linear model";
      text += s.trails_linear ? ", which is clearly better; --layers 0 stores one.\n"
                              : ": this table may need no hidden neurons.\n";
    }
    if (!s.beats_rule) text += "No net clearly beats the one from Shibata and Ikeda's rule.\n";
    if (text.empty()) text = "The net clearly beats all three.\n";
  }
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

std::string details_text(const Selection& s) {
  const auto error = [&](double value) { return error_text(value, s.task); };
  const std::string scores =
      s.task == Task::classify
          ? fmt::format("Accuracy {}, balanced accuracy {}", error(1 - s.error),
                        error(s.balanced_accuracy))
          : fmt::format("RMSE {}, R squared {:.3f}", error(s.error), s.r_squared);
  return fmt::format(
      "{}.\nNoise in one fold's score (sd): {} from the seed, {} from the split.\n"
      "From {} nets of {} configs in {} rounds. The stored net was refitted on every row, for "
      "{}.\n",
      scores, error(s.seed_sd), error(s.split_sd), with_commas(s.units), s.configs, s.rounds,
      counted(s.refit_epochs, "epoch"));
}

}  // namespace

std::string screen_text(const Selection& selection) {
  return fmt::format("{}\n{}{}\n{}", advice_text(selection), errors_text(selection),
                     verdict_text(selection), details_text(selection));
}

std::string json_text(const Selection& selection) {
  nlohmann::ordered_json json;
  Selection::fields([&]<class T>(const Field& field, T Selection::*member) {
    if constexpr (Named<T>) {
      json[std::string(field.name)] = name_of(selection.*member);
    } else {
      json[std::string(field.name)] = selection.*member;
    }
  });
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace mlpsweep::cli
