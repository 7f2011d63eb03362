#include "mlpsweep/data/read.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <set>

#include "message.hpp"
#include "mlpsweep/base/digest.hpp"
#include "mlpsweep/base/text.hpp"

namespace mlpsweep {

// Plain CSV with a header.
Table read_table(const std::string& path, const ReadOptions& options) {
  std::ifstream file(path);
  std::vector<std::vector<std::string>> rows;
  for (std::string line; std::getline(file, line);) {
    const auto cells = split(line, ',');
    if (!cells.empty()) rows.emplace_back(cells.begin(), cells.end());
  }
  if (rows.size() < 2) data::refuse(path, 0, "holds no rows");
  Table table{.path = path, .rows = rows.size() - 1, .width = rows[0].size()};
  auto values = std::make_shared<std::vector<double>>(table.rows * table.width);
  for (size_t c = 0; c < table.width; ++c) {
    Column column{.name = rows[0][c], .slot = static_cast<std::int64_t>(c)};
    std::set<std::string> labels;
    for (size_t r = 0; r < table.rows; ++r) {
      char* end = nullptr;
      (*values)[r * table.width + c] = std::strtod(rows[r + 1].at(c).c_str(), &end);
      if (*end != 0) column.kind = Kind::category;
      labels.insert(rows[r + 1][c]);
    }
    if (options.target.empty() ? c + 1 == table.width : options.target == column.name) {
      column.role = Role::target;
      if (labels.size() <= 20 && options.task != "regress") column.kind = Kind::category;
      table.task = column.kind == Kind::category ? Task::classify : Task::regress;
    }
    if (column.kind == Kind::category) {
      column.levels.assign(labels.begin(), labels.end());
      for (size_t r = 0; r < table.rows; ++r) {
        (*values)[r * table.width + c] = static_cast<double>(
            std::ranges::find(column.levels, rows[r + 1][c]) - column.levels.begin());
      }
    }
    table.columns.push_back(column);
  }
  table.digest = table.file_digest = digest(std::as_bytes(std::span(*values)));
  table.values = {values, values->data()};
  return table;
}

}  // namespace mlpsweep
