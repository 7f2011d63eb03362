#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "csv.hpp"
#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/base/text.hpp"
#include "mlpsweep/data/stream.hpp"
#include "mlpsweep/model/novelty.hpp"
#include "mlpsweep/model/predictor.hpp"
#include "models.hpp"

namespace mlpsweep::cli {
namespace {

std::optional<double> number_option(const Arguments& arguments, std::string_view name) {
  if (!arguments.has(name)) return std::nullopt;
  if (const auto number = parse_whole<double>(arguments.option(name))) return number;
  throw InputError(
      fmt::format("--{}: \"{}\" is not a number such as 0.9", name, arguments.option(name)));
}

// The cells that `predict` prints for a row, each with a comma after it.
class PredictionCells {
 public:
  PredictionCells(const Model& model, const Arguments& arguments)
      : model_(model),
        names_(model.output_names()),
        threshold_(number_option(arguments, "threshold")),
        coverage_(number_option(arguments, "interval")) {
    if (threshold_) model.check_threshold(*threshold_);
    if (coverage_) model.check_interval(*coverage_);
    for (const std::string& name : names_) labels_.push_back(csv_text(name) + ',');
  }

  size_t outputs() const { return names_.size(); }

  std::vector<std::string> header() const {
    std::vector<std::string> cells;
    const auto add = [&](const std::string& word, const std::string& name) {
      cells.push_back(csv_text(classifies() || names_.size() > 1 ? word + '_' + name : word));
    };
    if (classifies()) cells.emplace_back("prediction");
    for (const std::string& name : names_)
      add(!classifies() ? "prediction" : model_.gives_probabilities() ? "p" : "score", name);
    for (size_t k = 0; coverage_ && k < names_.size(); ++k) {
      add("low", names_[k]);
      add("high", names_[k]);
    }
    return cells;
  }

  void append(std::span<const double> row, std::span<const double> outputs,
              std::string& text) const {
    const auto add = [&](double value) {
      append_csv_number(value, text);
      text += ',';
    };
    if (classifies()) text += labels_[chosen_class(outputs, threshold_)];
    for (const double output : outputs) add(output);
    for (size_t k = 0; coverage_ && k < outputs.size(); ++k) {
      const Interval interval = model_.noise.interval(k, row, outputs[k], *coverage_);
      add(interval.low);
      add(interval.high);
    }
  }

 private:
  bool classifies() const { return model_.schema.task == Task::classify; }

  const Model& model_;
  std::vector<std::string> names_;
  std::vector<std::string> labels_;
  std::optional<double> threshold_;
  std::optional<double> coverage_;
};

Exit predict(Arguments& arguments, Caller& caller) {
  const ReadOptions spelling = spelling_of(arguments);
  const Model model = load_model(arguments.files[0]);
  const PredictionCells cells(model, arguments);
  RowStream rows(arguments.files[1], model.schema, spelling, arguments.option("id"));
  Predictor predictor(model.members, allowed_cores());

  std::vector<std::string> header = cells.header();
  if (arguments.has("id")) {
    const std::string name = csv_text(rows.id_name());
    header.push_back(std::ranges::count(header, name) > 0 ? csv_text("id_" + rows.id_name())
                                                          : name);
  }
  std::string text = fmt::format("{}\n", fmt::join(header, ","));
  Novelty novelty(model);
  while (const std::optional<RowBlock> block = rows.next()) {
    novelty.add(block->table);
    const std::vector<double> outputs = predictor.predict(block->table);
    for (size_t row = 0; row < block->table.rows; ++row) {
      cells.append(block->table.row(row),
                   std::span(outputs).subspan(row * cells.outputs(), cells.outputs()), text);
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
      .usage = "MODEL.h5 NEW_DATA [--id COLUMN] [--interval 0.9] [--threshold P]",
      .about = "Apply a stored model to a table, and print a line of CSV for each row.",
      .examples =
          "mlpsweep predict wine.h5 jobs/data/wine.csv\nmlpsweep predict houses.h5 new.csv --id "
          "address --interval 0.9 > prices.csv",
      .least_files = 2,
      .most_files = 2,
      .options =
          {{"id", "COLUMN", "Copy this column of the table to the end of each line."},
           {"interval", "SHARE",
            "For a regression, add `low` and `high`, between which this share of true values lie."},
           {"threshold", "P",
            "For two classes, predict the second where its probability is at least this."}},
      .settings = SettingFlags::spelling,
      .run = predict};
}

}  // namespace mlpsweep::cli
