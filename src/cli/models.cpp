#include "models.hpp"

#include <fmt/format.h>

#include "json.hpp"
#include "messages.hpp"
#include "mlpsweep/base/text.hpp"
#include "mlpsweep/search/tune.hpp"
#include "mlpsweep/search/wording.hpp"

namespace mlpsweep::cli {

Exit make_model(Tuning tuning, const Arguments& arguments, Caller& caller,
                std::span<const std::string> derived_from) {
  Study study(caller, tuning.sweep, arguments.option(output_option.name), derived_from);
  caller.say(describe_data(tuning.sweep.workload));
  std::optional<Answer> stored = study.stored_answer();
  if (stored) {
    caller.say(
        fmt::format("The model that this file holds, for {}, will be replaced; its units stay.",
                    stored->selection.data));
  }
  const std::optional<Answer> answer = tune(study, tuning, std::move(stored));
  const Exit status = conclude(study.finish(answer), caller);
  if (answer)
    fmt::print("{}", arguments.has(json_option.name) ? json_text(*answer) : answer_text(*answer));
  return status;
}

Model load_model(const std::string& path) {
  std::optional<Answer> answer = Reader(path).answer();
  if (!answer) {
    throw InputError(
        fmt::format("{} holds no net; `mlpsweep tune` stores one when it finishes, and `mlpsweep "
                    "fit` makes one from a run",
                    path));
  }
  return std::move(answer->model);
}

ReadOptions spelling_of(const Arguments& arguments) {
  ReadOptions spelling;
  InputErrors errors;
  reader_settings(filling(spelling, arguments.settings, errors));
  errors.throw_if_any();
  return spelling;
}

}  // namespace mlpsweep::cli
