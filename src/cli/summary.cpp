#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "command.hpp"
#include "csv.hpp"
#include "mlpsweep/base/text.hpp"
#include "mlpsweep/search/wording.hpp"
#include "overview.hpp"

namespace mlpsweep::cli {
namespace {

template <HasFields R>
void append_names(std::string& line) {
  R::fields([&](const Field& field, auto) { line += fmt::format(",{}", field.name); });
  std::ranges::replace(line, '-', '_');
}

template <HasFields R>
void append_values(const R& record, std::string& line) {
  R::fields([&]<class T>(const Field&, T R::*member) {
    line += ',';
    if constexpr (Named<T>) {
      line += name_of(record.*member);
    } else if constexpr (std::is_floating_point_v<T>) {
      append_csv_number(record.*member, line);
    } else if constexpr (std::is_integral_v<T>) {
      line += fmt::to_string(record.*member);
    } else {
      line += csv_text(record.*member);
    }
  });
}

void print_csv(const Overview& overview) {
  std::string line = "config,data";
  append_names<Config>(line);
  append_names<Summary>(line);
  fmt::print("{}\n", line);
  for (size_t row = 0; const Config& config : overview.catalog.configs) {
    line =
        fmt::format("{},{}", row,
                    csv_text(overview.catalog.datasets[static_cast<size_t>(config.dataset)].path));
    append_values(config, line);
    append_values(overview.summary[row++], line);
    fmt::print("{}\n", line);
  }
}

Exit summarise(Arguments& arguments, Caller&) {
  const Overview overview = read_overview(arguments.files.front());
  if (arguments.has("csv")) {
    print_csv(overview);
    return Exit::done;
  }
  std::vector<std::string> parts{overview_text(overview)};
  if (overview.answer) {
    parts.push_back(fmt::format("Tuned on {}\n\n{}", overview.answer->selection.data,
                                answer_text(*overview.answer)));
  } else if (const auto searched = std::ranges::count(overview.summary, 0, &Summary::rank)) {
    parts.push_back(fmt::format(
        "`tune` has tried {} on different folds, so they have no rank; --csv lists them.\n",
        counted(searched, "config")));
  }
  if (overview.summary.empty()) parts.emplace_back("No unit has finished yet.\n");
  if (const std::int64_t missing = units_missing(overview)) {
    parts.push_back(fmt::format("The job is not finished: this file lacks at least {}.\n",
                                counted(missing, "unit")));
  }
  std::erase(parts, "");
  fmt::print("{}", fmt::join(parts, "\n"));
  return Exit::done;
}

}  // namespace

Command summary_command() {
  return {.name = "summary",
          .usage = "RESULTS.h5 [--csv]",
          .about = "Show a results file's means by config, also while its job runs.",
          .examples = "mlpsweep summary iris.h5\nmlpsweep summary iris.h5 --csv > iris-configs.csv",
          .least_files = 1,
          .most_files = 1,
          .options = {{"csv", "", "Print every config and every column, as CSV."}},
          .run = summarise};
}

}  // namespace mlpsweep::cli
