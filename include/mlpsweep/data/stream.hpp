#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mlpsweep/data/read.hpp"
#include "mlpsweep/data/table.hpp"

namespace mlpsweep {

// Whether new rows must have the targets too, as they must to be scored. A target that is missing
// is NaN, and a class that training never saw is -1.
enum class Targets { skip, read };

struct RowBlock {
  // Has the trained table's task, width and slots, and no columns: enough for `encode`. Only the
  // inputs' slots are filled. A category that training never saw is -1.
  Table table;
  std::vector<std::string> ids;  // The identifier column's cells, if one was asked for.
};

// Reads new rows for a trained net, a block at a time, in bounded memory. Every row is kept.
//
// Inputs are matched by name, in any order and among any others. Where either file has no header
// they are matched by position, with or without the targets.
class RowStream {
 public:
  // Of `options` it uses only header, separator, decimal, missing and encoding. Throws InputError.
  RowStream(const std::string& path, const Schema& schema, const ReadOptions& options,
            const std::string& id_column = {}, Targets targets = Targets::skip);
  ~RowStream();

  std::optional<RowBlock> next();  // Nothing at the end of the file. Throws InputError.

  const std::string& id_name() const;  // As the file spells it.

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mlpsweep
