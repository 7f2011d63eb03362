#include "mlpsweep/study/tune.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "arguments.hpp"
#include "layout.hpp"
#include "mlpsweep/base/text.hpp"
#include "telling.hpp"

namespace mlpsweep::cli {
namespace {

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

std::string net_text(std::int32_t hidden, double rate) {
  return std::isnan(rate) ? fmt::format("hidden {}", hidden)
                          : fmt::format("hidden {}, rate {:.3g}", hidden, rate);
}

std::string verdict(const Selection& s) {
  const std::string_view guess = s.task == Task::classify ? "the commonest class" : "the mean";
  if (!s.learnt)
    return fmt::format("Nothing was learnt: no net clearly beats always guessing {}.\n", guess);
  std::string text;
  if (!s.beats_baseline)
    text += fmt::format(
        "No net clearly beats the error of guessing {}, though its outputs are better.\n", guess);
  if (!s.beats_linear)
    text += "No net clearly beats the linear model: this table may need no hidden neurons.\n";
  if (!s.beats_rule) text += "No net clearly beats the one from Shibata and Ikeda's rule.\n";
  return text.empty() ? "The net clearly beats all three.\n" : text;
}

std::string screen_text(const Selection& s) {
  const auto error = [&](double value) { return error_text(value, s.task); };
  const bool classifies = s.task == Task::classify;
  std::string text = fmt::format("Recommended: {}, with {}\n  {}\n", net_text(s.hidden, s.rate),
                                 s.trainer, s.flags);
  if (!s.at_bound.empty())
    text += fmt::format(
        "  The best {} is on the search's bound, so a better one may lie beyond it.\n", s.at_bound);
  text += fmt::format("Smallest net that does about as well: {}\n\n",
                      s.smallest_config_id == s.config_id
                          ? "the same"
                          : fmt::format("{} ({} out of fold, against {})",
                                        net_text(s.smallest_hidden, s.smallest_rate),
                                        error(s.smallest_error), error(s.uncorrected_error)));
  text += fmt::format("{} to expect on new data, corrected for selection:\n",
                      classifies ? "Error" : "RMSE");
  text += align(
      {{"the recommended net", error(s.error),
        fmt::format("95% interval {} to {}", error(s.error_low), error(s.error_high))},
       {classifies ? "always the commonest class" : "always the mean", error(s.baseline_error)},
       {"a linear model", error(s.linear_error)},
       {"Shibata and Ikeda's rule", error(s.rule_error), net_text(s.rule_hidden, s.rule_rate)}},
      3);
  text += verdict(s) + '\n';
  text += classifies ? fmt::format("Accuracy {}, balanced accuracy {}.\n", error(1 - s.error),
                                   error(s.balanced_accuracy))
                     : fmt::format("RMSE {}, R squared {:.3f}.\n", error(s.error), s.r_squared);
  text += fmt::format("Noise in one fold's score (sd): {} from the seed, {} from the split.\n",
                      error(s.seed_sd), error(s.split_sd));
  return text + fmt::format(
                    "From {} nets of {} configs in {} rounds. The stored net was refitted on every "
                    "row, for {}.\n",
                    with_commas(s.units), s.configs, s.rounds, counted(s.refit_epochs, "epoch"));
}

Exit tune_table(Arguments& arguments, Caller& caller) {
  Settings& settings = arguments.settings;
  for (const std::string& file : arguments.files) {
    if (lower(file).ends_with(".ini")) continue;
    if (!settings.emplace("data", Given{file}).second)
      throw InputError(
          fmt::format("tune takes one table, but has {} and {}", settings.at("data").text, file));
  }
  for (const std::string& file : arguments.files) {
    if (lower(file).ends_with(".ini")) caller.job_text += read_job_file(file, settings);
  }
  if (!settings.contains("data"))
    throw InputError("no table; usage: mlpsweep tune DATA [--target COLUMN] -o RESULTS.h5");
  Sweep sweep = make_tuning_sweep(settings);
  Study study(caller, sweep, arguments.option(output_option.name));
  caller.say(describe_data(sweep.job));
  const std::optional<Answer> answer = tune(study, sweep);
  const Exit status = conclude(study.finish(answer), caller);
  if (answer)
    fmt::print("{}", arguments.has("json") ? json_text(answer->selection)
                                           : screen_text(answer->selection));
  return status;
}

}  // namespace

Command tune_command() {
  return {.name = "tune",
          .usage = "DATA [JOB.ini] [--target COLUMN] [--key value]... -o RESULTS.h5 [--json]",
          .about = "Choose a width and a rate for a table, score the choice, and store the net.",
          .examples =
              "mlpsweep tune jobs/data/wine.csv -o wine.h5\nmlpsweep tune penguins.csv --target "
              "species --layers 1,2 -o penguins.h5 --json",
          .most_files = 2,
          .options = {output_option, {"json", "", "Print the answer as JSON."}},
          .settings = Takes::all,
          .trains = true,
          .run = tune_table};
}

}  // namespace mlpsweep::cli
