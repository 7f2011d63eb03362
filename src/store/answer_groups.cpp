#include "answer_groups.hpp"

#include <fmt/format.h>

#include "arrays.hpp"
#include "mlpsweep/h5/records.hpp"

namespace mlpsweep {
namespace {

// A row of /model/columns. It has no levels, which for a group column would be the user's cells.
struct StoredColumn : Column {
  static void fields(auto&& field) {
    field(Field{"name", "From the header, or the column's number from 1."}, &Column::name);
    field(Field{"role", "What the column was used for."}, &Column::role);
    field(Field{"kind", "number or category."}, &Column::kind);
    field(Field{"symbol", "The sign of a currency or of percent that its numbers had."},
          &Column::symbol);
    field(Field{"slot", "Its place among the columns in use, or -1."}, &Column::slot);
  }
};

// A row of /model/inputs or /model/outputs.
struct StoredFeature : Feature {
  std::string column;
  std::string label;

  static void fields(auto&& field) {
    using F = StoredFeature;
    field(Field{"column", "The name of the table's column."}, &F::column);
    field(Field{"slot", "That column's slot in /model/columns."}, &F::slot);
    field(Field{"level", "The label that makes the raw value 1 and not 0; empty for a number."},
          &F::label);
    field(Field{"fill", "The raw value of a missing cell."}, &F::fill);
    field(Field{"low", "A lower number counts as this."}, &F::low);
    field(Field{"high", "A higher number counts as this."}, &F::high);
    field(Field{"centre", "The net's value is (raw - centre) / spread."}, &F::centre);
    field(Field{"spread", "The net's value is (raw - centre) / spread."}, &F::spread);
  }
};

std::vector<StoredFeature> to_stored(const std::vector<Feature>& features,
                                     const std::vector<Column*>& columns) {
  std::vector<StoredFeature> rows;
  for (const Feature& feature : features) {
    const Column& column = *columns[static_cast<size_t>(feature.slot)];
    rows.push_back({feature, column.name,
                    feature.level < 0 ? "" : column.levels[static_cast<size_t>(feature.level)]});
  }
  return rows;
}

// Gives the columns their levels back.
std::vector<Feature> from_stored(std::vector<StoredFeature> rows,
                                 const std::vector<Column*>& columns) {
  std::vector<Feature> features;
  for (StoredFeature& row : rows) {
    if (static_cast<size_t>(row.slot) >= columns.size())
      throw h5::Error("/model names a column that it lacks");
    if (Column& column = *columns[static_cast<size_t>(row.slot)]; column.kind == Kind::category) {
      row.level = static_cast<std::int32_t>(column.levels.size());
      column.levels.push_back(row.label);
    }
    features.push_back(static_cast<const Feature&>(row));
  }
  return features;
}

void write_model(const h5::Group& group, Model model) {
  group.set_attribute("task", std::string(name_of(model.schema.task)));
  group.set_attribute("activation", std::string(name_of(model.activation)));
  group.set_attribute("output_activation", std::string(name_of(model.output)));
  group.set_attribute<std::int8_t>("has_header", model.schema.has_header ? 1 : 0);
  group.set_attribute("missing", model.schema.missing_cells);
  group.set_attribute("marks", model.schema.marks);
  std::vector<StoredColumn> stored;
  for (const Column& column : model.schema.columns) stored.push_back({column});
  h5::write_table(group, "columns", stored);
  const std::vector<Column*> columns = columns_by_slot(model.schema);
  h5::write_table(group, "inputs", to_stored(model.encoding.inputs, columns));
  h5::write_table(group, "outputs", to_stored(model.encoding.outputs, columns));
  std::vector<Array> arrays;
  add_layer_arrays("", std::move(model.layers), arrays);
  write_arrays(group, arrays);
}

std::vector<PlainLayer> read_layers(const h5::Group& group, const Encoding& encoding) {
  std::vector<PlainLayer> layers;
  size_t inputs = encoding.inputs.size();
  bool fitting = true;
  for (size_t l = 0; group.has(fmt::format("w{}", l)); ++l) {
    const PlainLayer& layer =
        layers.emplace_back(PlainLayer{inputs, group.dataset(fmt::format("w{}", l)).read<double>(),
                                       group.dataset(fmt::format("b{}", l)).read<double>()});
    fitting = fitting && layer.weights.size() == inputs * layer.biases.size() &&
              (l == 0 || inputs == layers.front().biases.size());
    inputs = layer.biases.size();
  }
  if (layers.empty() || !fitting || inputs != encoding.outputs.size())
    throw h5::Error("the layers of /model do not fit together");
  return layers;
}

Model read_model(const h5::Group& group) {
  Model model{.activation = parse_name<Activation>(group.attribute<std::string>("activation")),
              .output = parse_name<Activation>(group.attribute<std::string>("output_activation"))};
  Table& schema = model.schema;
  schema.task = parse_name<Task>(group.attribute<std::string>("task"));
  schema.has_header = group.attribute<std::int8_t>("has_header") != 0;
  const auto text = [&](const std::string& name) {
    return group.has_attribute(name) ? group.attribute<std::string>(name) : "";
  };
  schema.missing_cells = text("missing");
  schema.marks = text("marks");
  const std::vector<StoredColumn> stored = h5::read_table<StoredColumn>(group, "columns");
  schema.columns.assign(stored.begin(), stored.end());
  const std::vector<Column*> columns = columns_by_slot(schema);
  schema.width = columns.size();
  for (const Column& column : schema.columns) {
    if (column.slot >= std::ssize(columns)) throw h5::Error("/model has a gap among its columns");
  }
  model.encoding = {from_stored(h5::read_table<StoredFeature>(group, "inputs"), columns),
                    from_stored(h5::read_table<StoredFeature>(group, "outputs"), columns)};
  model.layers = read_layers(group, model.encoding);
  return model;
}

}  // namespace

void write_answer(const h5::Group& root, const Answer& answer) {
  h5::write_table(root, "selection", std::vector{answer.selection});
  write_arrays(root.create_group("predictions"), answer.predictions);
  write_model(root.create_group("model"), answer.model);
}

std::optional<Answer> read_answer(const h5::Group& root) {
  if (!root.has("selection")) return std::nullopt;
  return Answer{h5::TableReader<Selection>(root, "selection").at(0),
                read_arrays(root.group("predictions")), read_model(root.group("model"))};
}

}  // namespace mlpsweep
