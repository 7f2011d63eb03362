#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "command.hpp"
#include "csv.hpp"
#include "mlpsweep/base/text.hpp"
#include "mlpsweep/data/stream.hpp"

namespace mlpsweep::cli {
namespace {

Model load_model(const std::string& path) {
  std::optional<Answer> answer = Reader(path).answer();
  if (!answer)
    throw InputError(
        fmt::format("{} holds no net; `mlpsweep tune` stores one when it finishes", path));
  return std::move(answer->model);
}

// Each output's class label, or the name of its target.
std::vector<std::string> output_names(const Model& model) {
  std::vector<std::string> names;
  for (const Feature& output : model.encoding.outputs) {
    const Column& column = *std::ranges::find(model.schema.columns, output.slot, &Column::slot);
    names.push_back(output.level < 0 ? column.name
                                     : column.levels[static_cast<size_t>(output.level)]);
  }
  return names;
}

std::string header(const Model& model) {
  const bool classifies = model.schema.task == Task::classify;
  if (!classifies && model.encoding.outputs.size() == 1) return "prediction";
  // Only softmax outputs sum to 1.
  const std::string prefix = !classifies                           ? "prediction_"
                             : model.output == Activation::softmax ? "p_"
                                                                   : "score_";
  std::vector<std::string> cells(classifies ? 1 : 0, "prediction");
  for (const std::string& name : output_names(model)) cells.push_back(csv_text(prefix + name));
  return fmt::format("{}", fmt::join(cells, ","));
}

void count_unseen(const Table& schema, const Table& block, std::vector<long long>& counts) {
  for (size_t i = 0; i < counts.size(); ++i) {
    const Column& column = schema.columns[i];
    if (column.role != Role::input || column.levels.empty()) continue;
    for (size_t row = 0; row < block.rows; ++row)
      counts[i] += block.row(row)[static_cast<size_t>(column.slot)] < 0 ? 1 : 0;
  }
}

Exit predict(Arguments& arguments, Caller& caller) {
  ReadOptions spelling;
  Problems problems;
  reader_settings(filling(spelling, arguments.settings, problems));
  problems.throw_if_any();
  const Model model = load_model(arguments.files[0]);
  RowStream rows(arguments.files[1], model.schema, spelling, arguments.option("id"));
  Predictor predictor(model);
  std::vector<std::string> labels = output_names(model);
  for (std::string& label : labels) label = csv_text(label) + ',';

  std::string text = header(model);
  if (arguments.has("id")) {
    const std::string name = csv_text(rows.id_name());
    text += (std::ranges::count(split(text, ','), name) > 0 ? ",id_" : ",") + name;
  }
  text += '\n';
  std::vector<long long> unseen(model.schema.columns.size());
  while (const std::optional<RowBlock> block = rows.next()) {
    count_unseen(model.schema, block->table, unseen);
    const std::vector<double> values = predictor.predict(block->table);
    for (size_t row = 0; row < block->table.rows; ++row) {
      const auto outputs = std::span(values).subspan(row * labels.size(), labels.size());
      if (model.schema.task == Task::classify) text += labels[place_of_largest(outputs)];
      for (const double value : outputs) {
        append_csv_number(value, text);
        text += ',';
      }
      if (!block->ids.empty()) text += csv_text(block->ids[row]) + ',';
      text.back() = '\n';
    }
    fmt::print("{}", text);
    text.clear();
  }
  fmt::print("{}", text);
  for (size_t i = 0; i < unseen.size(); ++i) {
    if (unseen[i] == 0) continue;
    caller.say(
        fmt::format("Column \"{}\" has a label that training never saw in {}; it counts as none of "
                    "the known ones.",
                    model.schema.columns[i].name, counted(unseen[i], "row")));
  }
  return Exit::done;
}

}  // namespace

Command predict_command() {
  return {
      .name = "predict",
      .usage = "RESULTS.h5 NEW_DATA [--id COLUMN]",
      .about = "Apply the net that `tune` stored to a table, and print a line of CSV for each row.",
      .examples =
          "mlpsweep predict wine.h5 jobs/data/wine.csv\nmlpsweep predict penguins.h5 new.csv --id "
          "ring > predictions.csv",
      .least_files = 2,
      .most_files = 2,
      .options = {{"id", "COLUMN", "Copy this column of the table to the end of each line."}},
      .settings = Takes::spelling,
      .run = predict};
}

}  // namespace mlpsweep::cli
