#include "mlpsweep/data/schema.hpp"

#include <algorithm>

#include "limits.hpp"
#include "mlpsweep/h5/records.hpp"

namespace mlpsweep {
namespace {

size_t encoded_width(const Schema& schema, Role role) {
  size_t width = 0;
  for (const Column& column : schema.columns) {
    if (column.role == role) width += column.kind == Kind::number ? 1 : column.levels.size();
  }
  return width;
}

struct StoredColumn : Column {
  static void fields(auto&& field) {
    field(Field{"name", "From the header, or the column's number from 1."}, &Column::name);
    field(Field{"role", "What the column was used for."}, &Column::role);
    field(Field{"kind", "number or category."}, &Column::kind);
    field(Field{"symbol", "The sign of a currency or of percent that its numbers had."},
          &Column::symbol);
    field(Field{"no_reading", "A number that stands for a missing value, or NaN."},
          &Column::no_reading);
    field(Field{"is_binary", "1 if its numbers were all 0 or 1."}, &Column::is_binary);
    field(Field{"slot", "Its place among the columns in use, or -1."}, &Column::slot);
  }
};

// Format 1 has these two fields in its tables of a net's inputs and outputs.
struct StoredLabel {
  std::int64_t slot = 0;
  std::string level;

  static void fields(auto&& field) {
    field(Field{"slot", "The slot of the label's column."}, &StoredLabel::slot);
    field(Field{"level", "The label. A column's labels are in the order of their indices."},
          &StoredLabel::level);
  }
};

void require_sound(bool is_sound, const std::string& fault) {
  if (!is_sound) throw h5::Error("its schema " + fault);
}

void require_sound_roles(const Schema& schema) {
  const auto targets = std::ranges::count(schema.columns, Role::target, &Column::role);
  const bool classifies = schema.task == Task::classify;
  require_sound(schema.find(Role::input) != nullptr && targets > 0, "lacks an input or a target");
  for (const Column& column : schema.columns) {
    const bool fits_task = classifies ? targets == 1 && !column.levels.empty()  //
                                      : column.kind == Kind::number;
    require_sound(column.role != Role::target || fits_task,
                  "has a target that its task cannot have");
  }
  require_sound(
      schema.dependence.column >= -1 && schema.dependence.column < std::ssize(schema.columns),
      "groups rows by a column that it lacks");
}

}  // namespace

size_t Schema::inputs() const { return encoded_width(*this, Role::input); }
size_t Schema::outputs() const { return encoded_width(*this, Role::target); }

const Column* Schema::find(Role role) const {
  const auto found = std::ranges::find(columns, role, &Column::role);
  return found == columns.end() ? nullptr : &*found;
}

void write_schema(const h5::Group& group, const Schema& schema) {
  group.set_attribute("task", std::string(name_of(schema.task)));
  group.set_attribute<std::int8_t>("has_header", schema.has_header ? 1 : 0);
  group.set_attribute("missing", schema.missing_cells);
  group.set_attribute("marks", schema.marks);
  group.set_attribute("dependence", std::string(name_of(schema.dependence.cause)));
  group.set_attribute("dependence_column", schema.dependence.column);
  std::vector<StoredColumn> columns;
  std::vector<StoredLabel> labels;
  for (const Column& column : schema.columns) {
    columns.push_back({column});
    if (column.role != Role::input && column.role != Role::target) continue;
    for (const std::string& label : column.levels) labels.push_back({column.slot, label});
  }
  h5::write_table(group, "columns", columns);
  h5::write_table(group, "labels", labels);
}

Schema read_schema(const h5::Group& group) try {
  const auto text = [&](const std::string& name) {
    return group.has_attribute(name) ? group.attribute<std::string>(name) : "";
  };
  Schema schema{.task = parse_name<Task>(text("task")),
                .has_header = group.attribute<std::int8_t>("has_header") != 0,
                .missing_cells = text("missing"),
                .marks = text("marks")};
  if (group.has_attribute("dependence")) {
    schema.dependence = {parse_name<Dependence::Cause>(text("dependence")),
                         group.attribute<std::int64_t>("dependence_column")};
  }
  h5::TableReader<StoredColumn> stored(group, "columns");
  require_sound(stored.size() <= data::most_columns, "has too many columns");
  for (size_t i = 0; i < stored.size(); ++i) {
    const Column& column = schema.columns.emplace_back(stored.at(i));
    require_sound(static_cast<size_t>(column.slot) ==
                      (column.role == Role::left_out ? SIZE_MAX : schema.width++),
                  "has a column in the wrong slot");
  }
  const std::vector<Column*> columns = columns_by_slot(schema);
  using Tables = std::vector<std::string>;
  for (const auto& table : group.has("labels") ? Tables{"labels"} : Tables{"inputs", "outputs"}) {
    for (StoredLabel& label : h5::read_table<StoredLabel>(group, table)) {
      require_sound(static_cast<size_t>(label.slot) < columns.size(), "has a label of no column");
      Column& column = *columns[static_cast<size_t>(label.slot)];
      if (column.kind == Kind::category) column.levels.push_back(std::move(label.level));
      require_sound(column.levels.size() <= data::most_levels, "has too many labels");
    }
  }
  require_sound_roles(schema);
  return schema;
} catch (const InputError& error) {
  throw h5::Error(std::string("its schema has an unknown name: ") + error.what());
}

}  // namespace mlpsweep
