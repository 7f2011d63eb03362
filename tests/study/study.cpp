#include "mlpsweep/study/study.hpp"

#include <doctest/doctest.h>

#include <cfenv>
#include <filesystem>
#include <map>

#include "support/scratch.hpp"

extern "C" {
int openblas_get_num_threads();
void openblas_set_num_threads(int);
}

namespace mlpsweep {
namespace {

Sweep small_sweep(const std::string& epochs = "20") {
  return make_sweep(Settings{{"data", {"random:6x2"}},
                             {"hidden", {"2,3,4"}},
                             {"seeds", {"2"}},
                             {"tolerance", {"0"}},
                             {"epochs", {epochs}},
                             {"threads", {"2"}}});
}

std::map<std::int64_t, double> losses_in(const std::string& path) {
  std::map<std::int64_t, double> losses;
  Reader file(path);
  for (size_t row = 0; row < file.size(); ++row)
    losses[file.run(row).id] = file.run(row).train_loss;
  return losses;
}

auto thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

TEST_CASE("results that are kept in memory and saved later are those of a study with a file") {
  const test::Scratch scratch;
  Caller caller;
  Sweep sweep = small_sweep();
  Study on_disk(caller, sweep, scratch.path("direct.h5"));
  CHECK(on_disk.run(sweep.workload, list_units(sweep)));
  CHECK(on_disk.finish().ending == Ending::complete);

  // The rounds come in the wrong order, and overlap.
  Study in_memory(caller, sweep, "");
  std::vector<Unit> seen;
  const auto observe = [&](const Result& result) { seen.push_back(result.run.unit()); };
  const std::vector<Unit> units = list_units(sweep);
  CHECK(in_memory.run(sweep.workload, {units.back()}, observe));
  CHECK(seen == std::vector{units.back()});
  CHECK(in_memory.run(sweep.workload, units, observe));
  CHECK(in_memory.finish().run == 7);
  const Results results = in_memory.take_results();
  CHECK(results.units.size() == 6);
  save(results, scratch.path("later.h5"));
  CHECK(losses_in(scratch.path("later.h5")) == losses_in(scratch.path("direct.h5")));
}

TEST_CASE("a stored unit is trained again for its net only if that is insisted on") {
  const test::Scratch scratch;
  const std::string path = scratch.path("out.h5");
  Caller caller;
  Sweep sweep = small_sweep();
  const auto count_nets = [&](KeepNets keep) {
    size_t results = 0;
    size_t nets = 0;
    sweep.workload.keep.nets = keep;
    Study study(caller, sweep, path);
    study.run(sweep.workload, list_units(sweep), [&](const Result& result) {
      ++results;
      nets += result.members.size();
    });
    CHECK(study.finish().ending == Ending::complete);
    CHECK(results == 6);
    return nets;
  };
  CHECK(count_nets(KeepNets::if_trained) == 6);
  const auto written = std::filesystem::last_write_time(path);
  CHECK(count_nets(KeepNets::if_trained) == 0);
  CHECK(count_nets(KeepNets::always) == 6);
  CHECK((std::filesystem::last_write_time(path) == written));
}

TEST_CASE("a study stops inside endless units when asked, and leaves its caller as it was") {
  openblas_set_num_threads(2);
  const int blas_threads = openblas_get_num_threads();
  const auto threads = thread_count();
  std::fesetround(FE_UPWARD);
  int shown = 0;
  Caller caller{.show = [&](const Progress&) { ++shown; },
                .should_stop = [&] { return shown > 2; }};
  Sweep sweep = small_sweep("2000000000");
  Study study(caller, sweep, "");
  CHECK_FALSE(study.run(sweep.workload, list_units(sweep)));
  CHECK(std::fegetround() == FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  CHECK(openblas_get_num_threads() == blas_threads);
  // A thread that has been joined can stay listed for a moment.
  for (const Stopwatch waited; thread_count() > threads && waited.seconds() < 10;) {
  }
  CHECK(thread_count() == threads);
  const Outcome outcome = study.finish();
  CHECK(outcome.ending == Ending::stop_request);
  CHECK(outcome.left == 6);
}

}  // namespace
}  // namespace mlpsweep
