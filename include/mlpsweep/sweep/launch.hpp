#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "mlpsweep/base/record.hpp"
#include "mlpsweep/sweep/setting.hpp"
#include "mlpsweep/train/trace.hpp"

namespace mlpsweep {

inline constexpr Setting data_setting{
    .name = "data",
    .help = "A table, or `random:1000x10` (inputs x outputs) for Shibata and Ikeda's task.",
    .takes_list = true};
inline constexpr Setting patterns_setting{.name = "patterns",
                                          .help = "Rows of `random:` data.",
                                          .fallback = "20",
                                          .takes_list = true,
                                          .least = 2};
inline constexpr Setting sample_setting{
    .name = "sample",
    .help = "Run only this many configs, spread evenly over the grid. A larger sample keeps them.",
    .fallback = "all",
    .least = 1,
    .zero = "all"};

inline constexpr auto metric_choices = std::to_array<std::string_view>(
    {"auto", "error", "balanced-error", "auc", "log-loss", "rmse", "mae"});

// Settings that say which units to run and how, and that change no unit's result.
struct LaunchOptions {
  std::int32_t sample = 0;
  std::int32_t splits = 1;
  std::int32_t seeds = 1;
  Trace trace = Trace::none;
  std::int32_t threads = 0;
  std::string time_limit;
  std::string shard;
  std::string skip;
  std::string simd;
  std::string metric;

  static void settings(auto&& declare) {
    using L = LaunchOptions;
    declare(sample_setting, &L::sample);
    declare(
        {.name = "splits", .help = "How many shuffles of the data.", .fallback = "1", .least = 1},
        &L::splits);
    declare(
        {.name = "seeds", .help = "How many initialisations on each.", .fallback = "5", .least = 1},
        &L::seeds);
    declare({.name = "trace",
             .help = "`curves` keeps about 100 epochs of each run; `full` keeps all, with rows and "
                     "weights.",
             .fallback = "curves"},
            &L::trace);
    declare({.name = "threads",
             .help = "Workers in each rank; `auto` is 1 under a launcher, else one for each core.",
             .fallback = "auto",
             .least = 1,
             .most = 4096,
             .zero = "auto"},
            &L::threads);
    declare(
        {.name = "time-limit", .help = "Stop in time for this, as in `90s`, `15m`, `4h` or `7d`."},
        &L::time_limit);
    declare({.name = "shard", .help = "`3/8` runs the third of eight shares of the units."},
            &L::shard);
    declare({.name = "skip", .help = "A results file whose units count as done."}, &L::skip);
    declare({.name = "simd",
             .help = "An instruction set, such as `avx2`, so that unlike nodes give like bits. By "
                     "default the best."},
            &L::simd);
    declare(
        {.name = "metric",
         .help =
             "What decides the winner of `tune`; `auto` is the Brier score or the squared error.",
         .fallback = "auto",
         .choices = metric_choices},
        &L::metric);
  }
};

// A row of /launches.
struct Launch {
  std::int64_t id = 0;
  std::string command;
  std::string job;
  std::string version;
  std::string commit;
  std::string libraries;
  std::string kernels;
  std::string host;
  std::int32_t ranks = 0;
  std::int32_t workers = 0;
  std::string slurm_job;
  std::string started;
  std::string ended;
  double seconds = 0;
  std::int64_t units_planned = 0;
  std::int64_t units_run = 0;
  std::int64_t units_left = -1;
  std::int64_t units_in_all_shards = 0;
  std::string failures;

  static void fields(auto&& field) {
    using L = Launch;
    field(Field{"id", "Tells launches apart."}, &L::id);
    field(Field{"command", "The command line."}, &L::command);
    field(Field{"job", "The job file's text."}, &L::job);
    field(Field{"version", "Of mlpsweep."}, &L::version);
    field(Field{"commit", "Of mlpsweep's source."}, &L::commit);
    field(Field{"libraries", "With their versions."}, &L::libraries);
    field(Field{"kernels", "The SIMD and BLAS kernels on rank 0's CPU."}, &L::kernels);
    field(Field{"host", "Rank 0's."}, &L::host);
    field(Field{"ranks", "MPI ranks."}, &L::ranks);
    field(Field{"workers", "Training threads, over all ranks."}, &L::workers);
    field(Field{"slurm_job", "SLURM's job id."}, &L::slurm_job);
    field(Field{"started", "UTC, ISO 8601."}, &L::started);
    field(Field{"ended", "When it last saved; UTC, ISO 8601."}, &L::ended);
    field(Field{"seconds", "From its start to then."}, &L::seconds);
    field(Field{"units_planned", "In its grid or shard, done or not."}, &L::units_planned);
    field(Field{"units_run", "Those that it finished."}, &L::units_run);
    field(Field{"units_left", "Those still to run when it last saved."}, &L::units_left);
    field(Field{"units_in_all_shards", "In its whole grid, if it ran a shard; else 0."},
          &L::units_in_all_shards);
    field(Field{"failures", "Why its first few failed units failed."}, &L::failures);
  }
};

}  // namespace mlpsweep
