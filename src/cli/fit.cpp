#include <fmt/format.h>

#include <algorithm>

#include "mlpsweep/base/text.hpp"
#include "mlpsweep/store/overview.hpp"
#include "mlpsweep/study/replay.hpp"
#include "models.hpp"

namespace mlpsweep::cli {
namespace {

// `text` is a config's id or its row. An id has about 19 digits, so one is never mistaken for the
// other.
size_t config_named(const std::string& text, const std::vector<Config>& configs) {
  if (const std::optional<std::int64_t> id = parse_whole<std::int64_t>(text)) {
    const auto found = std::ranges::find(configs, *id, &Config::id);
    if (found != configs.end()) return static_cast<size_t>(found - configs.begin());
    if (static_cast<size_t>(*id) < configs.size()) return static_cast<size_t>(*id);
  }
  throw InputError(fmt::format(
      "--id: \"{}\" is not the `id` or the `config` of a line of `mlpsweep summary --csv`", text));
}

Exit fit(Arguments& arguments, Caller& caller) {
  const Overview overview = read_overview(arguments.files.front());
  const Catalog& catalog = overview.catalog;
  const Config& config =
      catalog.configs[arguments.has("id") ? config_named(arguments.option("id"), catalog.configs)
                                          : best_config(overview)];
  const Source source = reload_source(catalog.datasets[static_cast<size_t>(config.dataset)],
                                      arguments.option("data"));
  return make_model(plan_fit(config, source), arguments, caller, arguments.files);
}

}  // namespace

Command fit_command() {
  return {.name = "fit",
          .usage = "RESULTS.h5 [--id CONFIG] -o MODEL.h5",
          .about = "Make a model for `predict` from the best config of a run, or from another.",
          .examples = "mlpsweep fit iris.h5 -o iris-model.h5",
          .least_files = 1,
          .most_files = 1,
          .options = {{"id", "CONFIG", "A config's entry in /configs/id, or its row there."},
                      output_option,
                      {"data", "FILE", "Where the config's table is now, if it has moved."},
                      json_option},
          .trains = true,
          .run = fit};
}

}  // namespace mlpsweep::cli
