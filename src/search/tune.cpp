#include "mlpsweep/search/tune.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "extrapolation.hpp"
#include "mlpsweep/base/digest.hpp"
#include "mlpsweep/encode/split.hpp"
#include "noise_fit.hpp"
#include "probes.hpp"
#include "races.hpp"

namespace mlpsweep {
namespace {

// The units tell the table's values; its description and marks tell how the model reads new rows.
std::int64_t identify_search(const Trials& trials, const Standings& standings, Metric metric) {
  const Source& source = trials.workload().sources.front();
  std::string text =
      fmt::format("{} {} {} {} {}", name_of(metric), standings.model, source.table.marks,
                  source.table.missing_cells, source.dataset.file_digest);
  for (const Column& column : source.table.columns) text += column.name + '\n';
  for (const Unit& unit : trials.units())
    text += fmt::format("{} ", identify(trials.config(unit.config), unit));
  return static_cast<std::int64_t>(digest(text) >> 1);
}

void describe_configs(const Trials& trials, const Lineup& lineup, Selection& selection) {
  const Source& source = trials.workload().sources.front();
  const auto with_id = [&](std::int64_t id) -> const Config& {
    return *std::ranges::find(trials.workload().configs, id, &Config::id);
  };
  const Config& best = with_id(selection.config_id);
  selection.hidden = best.hidden;
  selection.widths = fmt::to_string(fmt::join(best.architecture().hidden, "-"));
  selection.rate = best.effective_rate;
  selection.trainer = best.trainer;
  selection.flags = flags_of(best, source);
  const Config& smallest = with_id(selection.smallest_config_id);
  selection.smallest_hidden = smallest.hidden;
  selection.smallest_widths = fmt::to_string(fmt::join(smallest.architecture().hidden, "-"));
  selection.smallest_rate = smallest.effective_rate;
  selection.smallest_flags = flags_of(smallest, source);
  selection.rule_hidden = lineup.rule.hidden;
  selection.rule_rate = lineup.rule.effective_rate;
}

void describe_search(const Trials& trials, const Lineup& lineup, Selection& selection) {
  selection.metric = name_of(lineup.metric);
  for (const Leak& leak : trials.board().table().leaks) selection.leaks += leak.sentence + '\n';
  selection.configs = static_cast<std::int32_t>(trials.workload().configs.size());
  selection.units = std::ssize(trials.units());
  selection.rounds = trials.rounds();
}

Model model_of(const Table& table, std::span<std::vector<Member>> folds) {
  Model model{.schema = static_cast<const Schema&>(table)};
  for (std::vector<Member>& fold : folds) {
    for (Member& member : fold) {
      member.weight /= static_cast<double>(folds.size());
      model.members.push_back(std::move(member));
    }
  }
  return model;
}

Answer answer_of(Trials& trials, const Lineup& lineup, const Standings& standings) {
  const Scoreboard& board = trials.board();
  std::vector<std::vector<Member>> members = trials.take_members(standings.model);
  Answer answer{.selection = judge(board, trials.workload().configs, standings),
                .importance = importance_of_columns(board, members),
                .predictions = out_of_fold_arrays(board, standings.model)};
  Selection& selection = answer.selection;
  describe_configs(trials, lineup, selection);
  describe_search(trials, lineup, selection);

  // In time, only the last fold's nets have seen the rows that new ones will be most like.
  const size_t folds = SplitPlan::parse(lineup.rule.split).is_in_time() ? 1 : members.size();
  if (folds > 1)
    selection.error_low *= board.truth().readable(1 - most_gain_from_averaging(board, members));
  answer.model = model_of(board.table(), std::span(members).last(folds));
  if (!board.truth().classifies()) {
    answer.model.noise = fit_noise(board, board.outputs(standings.model, members.size()));
    selection.error_high = std::hypot(selection.error_high,
                                      std::sqrt(error_beyond_range(board.table(), answer.model)));
  }
  selection.members = static_cast<std::int32_t>(answer.model.members.size());
  selection.member_configs = static_cast<std::int32_t>(standings.model.size());
  selection.is_linear = std::ranges::all_of(
      standings.model, [&](std::int32_t config) { return trials.config(config).layers == 0; });
  if (!answer.model.gives_probabilities()) selection.log_loss = NAN;
  return answer;
}

}  // namespace

std::optional<Answer> tune(Runner& runner, const Tuning& tuning, std::optional<Answer> stored) {
  try {
    Trials trials(runner, tuning);
    const Standings standings = run_races(trials, tuning.lineup);
    const std::int64_t id = identify_search(trials, standings, tuning.lineup.metric);
    Answer answer = stored && stored->selection.search_id == id
                        ? *std::move(stored)
                        : answer_of(trials, tuning.lineup, standings);
    answer.selection.search_id = id;
    answer.selection.data = trials.workload().sources.front().dataset.path;
    return answer;
  } catch (const SearchStopped&) {
    return std::nullopt;
  }
}

}  // namespace mlpsweep
