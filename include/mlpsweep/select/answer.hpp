#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "mlpsweep/model/model.hpp"
#include "mlpsweep/select/metrics.hpp"
#include "mlpsweep/sweep/result.hpp"

namespace mlpsweep {

// The one row of /selection, and the keys of `tune --json`. An error is the share misclassified,
// or the RMSE in the target's units.
// The metrics are the stored model's, corrected for selection.
struct Selection : Metrics {
  std::string data;
  std::string metric = "auto";
  std::int32_t members = 1;
  std::int32_t member_configs = 1;
  bool is_linear = false;
  std::string leaks;
  std::int64_t config_id = 0;
  std::int32_t hidden = 0;
  std::string widths;
  double rate = NAN;
  std::string trainer;
  std::string flags;
  std::int32_t refit_epochs = 0;
  double uncorrected_error = NAN;
  double seed_sd = NAN;
  double split_sd = NAN;
  std::int64_t smallest_config_id = 0;
  std::int32_t smallest_hidden = 0;
  std::string smallest_widths;
  double smallest_rate = NAN;
  double smallest_error = NAN;
  std::string smallest_flags;
  double baseline_error = NAN;
  double linear_error = NAN;
  std::int32_t rule_hidden = 0;
  double rule_rate = NAN;
  double rule_error = NAN;
  bool learnt = false;
  bool beats_baseline = false;
  bool beats_linear = false;
  bool trails_linear = false;
  bool beats_rule = false;
  bool weighted = false;
  std::int64_t outlier_row = -1;
  std::string at_bound;
  std::int32_t configs = 0;
  std::int64_t units = 0;
  std::int32_t rounds = 0;
  std::int64_t search_id = 0;

  static void fields(auto&& field) {
    using S = Selection;
    field(Field{"data", "The table's path."}, &S::data);
    Metrics::fields(field);
    field(Field{"metric", "What decided the winner."}, &S::metric);
    field(Field{"members", "The model is the mean of this many nets."}, &S::members);
    field(Field{"member_configs", "They are of this many configs."}, &S::member_configs);
    field(Field{"is_linear", "Whether none of them has a hidden layer."}, &S::is_linear);
    field(Field{"leaks", "A line for each input, or pair, that is the target in disguise."},
          &S::leaks);
    field(Field{"config_id", "The id in /configs of the best single net."}, &S::config_id);
    field(Field{"hidden", "Its width; of several layers, the first's."}, &S::hidden);
    field(Field{"widths", "The width of each of its hidden layers, as in 64-64."}, &S::widths);
    field(Field{"rate", "Its effective rate."}, &S::rate);
    field(Field{"trainer", "Its trainer."}, &S::trainer);
    field(Field{"flags", "Its config, as flags for `mlpsweep run`."}, &S::flags);
    field(Field{"refit_epochs", "The mean of the epochs that its nets kept."}, &S::refit_epochs);
    field(Field{"uncorrected_error", "Its own out-of-fold error."}, &S::uncorrected_error);
    field(Field{"seed_sd", "The sd of the winner's error on one fold, over seeds."}, &S::seed_sd);
    field(Field{"split_sd", "The sd of that error over folds, less the seeds' part."},
          &S::split_sd);
    field(Field{"smallest_config_id", "The smallest net within one standard error of the winner."},
          &S::smallest_config_id);
    field(Field{"smallest_hidden", "Its width."}, &S::smallest_hidden);
    field(Field{"smallest_widths", "The width of each layer."}, &S::smallest_widths);
    field(Field{"smallest_rate", "Its effective rate."}, &S::smallest_rate);
    field(Field{"smallest_error", "Its out-of-fold error."}, &S::smallest_error);
    field(Field{"smallest_flags", "Its flags."}, &S::smallest_flags);
    field(Field{"baseline_error", "Of always guessing the commonest class, or the mean."},
          &S::baseline_error);
    field(Field{"linear_error", "Of a linear model with tuned decay, corrected for selection."},
          &S::linear_error);
    field(Field{"rule_hidden", "Shibata and Ikeda's width, sqrt(inputs x outputs)."},
          &S::rule_hidden);
    field(Field{"rule_rate", "Their rate, 32 / hidden."}, &S::rule_rate);
    field(Field{"rule_error", "The out-of-fold error of their net."}, &S::rule_error);
    field(Field{"learnt", "Whether the nets clearly beat guessing, in error or in loss."},
          &S::learnt);
    field(Field{"beats_baseline", "Whether their error is clearly below that of guessing."},
          &S::beats_baseline);
    field(Field{"beats_linear", "Whether they clearly beat the linear model."}, &S::beats_linear);
    field(Field{"trails_linear", "Whether the linear model clearly beats them."},
          &S::trails_linear);
    field(Field{"beats_rule", "Whether they clearly beat the rule's net."}, &S::beats_rule);
    field(Field{"weighted", "Whether those verdicts count each class, or each target, alike."},
          &S::weighted);
    field(Field{"outlier_row", "A row, from 0, that makes over half of the squared error."},
          &S::outlier_row);
    field(Field{"at_bound", "Settings whose best value lies on the search's bound."}, &S::at_bound);
    field(Field{"configs", "Configs tried."}, &S::configs);
    field(Field{"units", "Nets trained."}, &S::units);
    field(Field{"rounds", "Of the search."}, &S::rounds);
    field(Field{"search_id", "A digest of all that the answer rests on."}, &S::search_id);
  }
};

// A row of /importance.
struct Importance {
  std::string column;
  double value = 0;

  static void fields(auto&& field) {
    field(Field{"column", "An input of the table."}, &Importance::column);
    field(Field{"value", "How much the out-of-fold loss rises when its cells are shuffled."},
          &Importance::value);
  }
};

// What `tune` adds to a results file: /selection, /targets, /importance, /predictions and /model.
struct Answer {
  Selection selection;
  std::vector<Importance> importance;  // Largest first.
  std::vector<Array> predictions;
  Model model;
};

}  // namespace mlpsweep
