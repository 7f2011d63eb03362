#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "command.hpp"
#include "csv.hpp"
#include "mlpsweep/base/text.hpp"
#include "mlpsweep/data/stream.hpp"
#include "mlpsweep/model/novelty.hpp"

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
  const std::vector<const Column*> columns = columns_by_slot(model.schema);
  std::vector<std::string> names;
  for (const Feature& output : model.encoding.outputs) {
    const Column& column = *columns[static_cast<size_t>(output.slot)];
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

Exit predict(Arguments& arguments, Caller& caller) {
  ReadOptions spelling;
  InputErrors errors;
  reader_settings(filling(spelling, arguments.settings, errors));
  errors.throw_if_any();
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
  Novelty novelty(model);
  while (const std::optional<RowBlock> block = rows.next()) {
    novelty.add(block->table);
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
  for (const std::string& remark : novelty.remarks()) caller.say(remark);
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
