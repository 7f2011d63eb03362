#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mlpsweep/sweep/config.hpp"
#include "mlpsweep/sweep/launch.hpp"
#include "mlpsweep/sweep/source.hpp"

// A design is what a user asks for, as text that has not been parsed into values yet. This file
// also reads and writes designs as job files.
namespace mlpsweep {

// Calls declare(setting, member) for every setting, and title(text) before each group of them.
void all_settings(auto&& title, auto&& declare) {
  title("Data");
  declare(data_setting, &Dataset::path);
  declare(patterns_setting, &Dataset::rows);
  reader_settings(declare);
  title("Nets and training");
  Config::settings(declare);
  title("Launch");
  LaunchOptions::settings(declare);
}

// The setting's name for a key such as `Init_Scale`. Throws an InputError that suggests a near one.
std::string setting_name(std::string_view key);

// Whether a setting holds for a whole launch, so that sections cannot differ in it.
bool is_launch_wide(std::string_view name);

// One grid. Its settings include those from above a job file's first section.
struct Section {
  std::string name;  // Empty if the job file has no sections.
  Settings settings;
};

// A sweep runs the union of its sections' grids. There is always at least one section.
using Design = std::vector<Section>;

// A job file's bytes, less any byte order mark. Throws InputError.
std::string read_job_file(const std::string& path);

// Throws an InputError that lists every faulty line. Paths in the text are relative to `path`.
Design parse_job(const std::string& text, const std::string& path);

// Text that parse_job() reads as this design.
std::string job_text(const Design& design);

// Each flag replaces that setting in every section.
Design apply_flags(Design design, const Settings& flags);

// The path that `skip` names; empty if there is none.
std::string skipped_file(const Settings& settings);

// `output` is a net's output layer, and is often typed for the results file. Throws an InputError
// that says so if its value looks like a path.
void check_not_results_file(std::string_view spelling, std::string_view value);

}  // namespace mlpsweep
