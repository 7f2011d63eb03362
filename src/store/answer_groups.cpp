#include "answer_groups.hpp"

#include "arrays.hpp"
#include "mlpsweep/h5/records.hpp"
#include "model_group.hpp"

namespace mlpsweep {

void write_answer(const h5::Group& root, const Answer& answer) {
  h5::write_table(root, "selection", std::vector{answer.selection});
  h5::write_table(root, "targets", answer.selection.targets);
  h5::write_table(root, "importance", answer.importance);
  write_arrays(root.create_group("predictions"), answer.predictions);
  write_model(root.create_group("model"), answer.model);
}

std::optional<Answer> read_answer(const h5::Group& root) {
  if (!root.has("selection")) return std::nullopt;
  Answer answer{h5::TableReader<Selection>(root, "selection").at(0),
                h5::read_table<Importance>(root, "importance"),
                read_arrays(root.group("predictions")), read_model(root.group("model"))};
  answer.selection.targets = h5::read_table<TargetScore>(root, "targets");
  return answer;
}

}  // namespace mlpsweep
