#include "mlpsweep/search/score.hpp"

#include <fmt/format.h>

#include "json.hpp"
#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/base/text.hpp"
#include "mlpsweep/data/stream.hpp"
#include "mlpsweep/model/novelty.hpp"
#include "mlpsweep/search/wording.hpp"
#include "models.hpp"

namespace mlpsweep::cli {
namespace {

Exit score(Arguments& arguments, Caller& caller) {
  const ReadOptions spelling = spelling_of(arguments);
  const Model model = load_model(arguments.files[0]);
  RowStream rows(arguments.files[1], model.schema, spelling, {}, Targets::read);
  Examiner examiner(model, allowed_cores());
  Novelty novelty(model);
  while (const std::optional<RowBlock> block = rows.next()) {
    novelty.add(block->table);
    examiner.add(block->table);
  }
  for (const std::string& remark : novelty.remarks()) caller.say(remark);
  for (const std::string& remark : examiner.remarks()) caller.say(remark);
  const Metrics metrics = examiner.metrics();
  fmt::print("{}", arguments.has(json_option.name) ? json_text(metrics) : metrics_text(metrics));
  return Exit::done;
}

}  // namespace

Command score_command() {
  return {.name = "score",
          .usage = "MODEL.h5 NEW_DATA [--json]",
          .about = "Measure a stored model on new rows that have their targets.",
          .examples = "mlpsweep score wine.h5 next-harvest.csv",
          .least_files = 2,
          .most_files = 2,
          .options = {json_option},
          .settings = SettingFlags::spelling,
          .run = score};
}

}  // namespace mlpsweep::cli
