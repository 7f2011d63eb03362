// Job files, their sections, and samples of a grid.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <map>
#include <set>

#include "typed.hpp"

namespace mlpsweep::test {
namespace {

using doctest::Contains;

const std::string job_path = MLPSWEEP_SOURCE_DIR "/jobs/job.ini";

std::set<std::int64_t> unit_ids(const Sweep& sweep) {
  std::set<std::int64_t> ids;
  const std::vector<Unit> units = list_units(sweep);
  CHECK(std::ranges::is_sorted(units));
  for (const Unit& unit : units) ids.insert(identify(sweep.workload.config_of(unit), unit));
  CHECK(ids.size() == units.size());
  CHECK(count_units(sweep) == static_cast<double>(units.size()));
  return ids;
}

std::set<std::int64_t> units_of_all(std::initializer_list<std::string> sweeps) {
  std::set<std::int64_t> ids;
  for (const std::string& settings : sweeps) ids.merge(unit_ids(sweep_of(settings)));
  return ids;
}

std::string value_in(const std::string& line) {
  return parse_job(line, "").at(0).settings.begin()->second.text;
}

TEST_CASE("sections run what separate launches would, each on top of the shared keys") {
  const Design design = parse_job(
      "data = data/iris.csv\nhidden = 2, 3\nseeds = 2\n"
      "[adam]\nrate = 0.01, 0.1\n"
      "[ sgd ]  # Larger rates.\ntrainer = sgd\nrate = 1\nhidden = 5\n"
      "[more splits]\nrate = 0.1\nsplits = 3\nseeds = 1\n"
      "[patterns]\ndata = random:4x2\npatterns = 5, 10\n",
      job_path);
  const Sweep sweep = make_sweep(design);
  CHECK(sweep.workload.sources.size() == 3);
  CHECK(unit_ids(sweep) == units_of_all({iris + "hidden=2, 3; seeds=2; rate=0.01, 0.1",
                                         iris + "hidden=5; seeds=2; trainer=sgd; rate=1",
                                         iris + "hidden=2, 3; seeds=1; splits=3; rate=0.1",
                                         "data=random:4x2; hidden=2, 3; seeds=2; patterns=5",
                                         "data=random:4x2; hidden=2, 3; seeds=2; patterns=10"}));
  for (const Config& config : make_sweep(apply_flags(design, {{"hidden", {"7"}}})).workload.configs)
    CHECK(config.hidden == 7);
}

TEST_CASE("a fault in a section is told with its place") {
  const std::pair<const char*, const char*> cases[] = {
      {"[a]\n[a]", "job.ini:3: there are two sections called [a]"},
      {"[a\n", "job.ini:2: expected [name]"},
      {"[]\n", "job.ini:2: expected [name]"},
      {"[a] rate = 1", "job.ini:2: expected [name]"},
      {"[a]\ntrace = full", "job.ini:3: \"trace\" holds for the whole launch"},
      {"[a]\n[b]\nrate = x", "job.ini: [b] rate: \"x\" is not a number"},
      {"[a]\nhidden = 5\ncopies = 2", "[a]: hidden = 5 is not a multiple"},
      {"rate = 1..800\nhidden = 1..800\n[a]\n[b]", "the limit is 1,000,000"}};
  for (const auto& [text, cause] : cases) {
    const std::string job = "data = data/iris.csv\n" + std::string(text);
    CHECK_THROWS_WITH_AS(make_sweep(parse_job(job, job_path)), Contains(cause), InputError);
  }
}

TEST_CASE("a # begins a comment unless it is part of a name, a path or a cell") {
  const std::pair<const char*, const char*> cases[] = {
      {"hidden = 2, 3# Two", "2, 3"},
      {"hidden = 2 #3", "2"},
      {"split = cv5#folds", "cv5"},
      {"separator = ,  # A comma", ","},
      {"separator = #", "#"},
      {"missing = #N/A,-999", "#N/A,-999"},
      {"missing = -999, #N/A, #DIV/0!  # From Excel", "-999, #N/A, #DIV/0!"},
      {"data = runs#3/t.csv #old", "runs#3/t.csv"},
      {"target = Sensor #2", "Sensor #2"},
      {"ignore = Order #, Item #", "Order #, Item #"},
      {"target = it's # Bob's", "it's"},
      {"target = \"# of rooms\" # Counted", "# of rooms"}};
  for (const auto& [line, value] : cases) CHECK(value_in(line) == value);
  for (const char* line : {"target = # of rooms", "ignore = id, # of rooms", "missing = NA# or"})
    CHECK_THROWS_WITH_AS(value_in(line), Contains("Put the value in quotes"), InputError);
}

TEST_CASE("a design reads back from its own text") {
  for (const char* value :
       {"", " ", "\t", "# of rooms", "a # b", "'", "\"a\"", "it's # \"", "a=b"}) {
    CAPTURE(value);
    const Design design{{"one", {{"target", {value}}, {"trace", {"full"}}}},
                        {"two", {{"rate", {"1, 2"}}, {"trace", {"full"}}}}};
    Design read;
    try {
      read = parse_job(job_text(design), "");
    } catch (const InputError&) {
      CHECK(std::string(value) == "it's # \"");  // No quote can hold both quotes.
      continue;
    }
    REQUIRE(read.size() == 2);
    CHECK(read[0].settings.at("target").text == value);
    CHECK(read[1].settings.size() == 2);
    CHECK(read[1].settings.at("trace").text == "full");
  }
}

const std::string vast_grid =
    iris +
    "seeds=1; hidden=1..1000; rate=1..1000; decay=1..1000; init-scale=1..500; scale=none, minmax;";

TEST_CASE("a sample of 10^12 configs has the size asked for, and keeps every smaller sample") {
  std::set<std::int64_t> smaller;
  for (const size_t size : {1, 7, 100, 101, 1000}) {
    const auto ids = unit_ids(sweep_of(vast_grid + fmt::format("sample={}", size)));
    CHECK(ids.size() == size);
    CHECK(std::ranges::includes(ids, smaller));
    smaller = ids;
  }
}

// Independent draws would put 25 +- 4 in a quarter, and 6 +- 2.4 in a sixteenth.
TEST_CASE("a sample covers each axis and each pair of axes evenly") {
  std::map<std::array<int, 3>, int> counts;
  for (const Config& config : sweep_of(vast_grid + "sample=100").workload.configs) {
    const std::array<double, 4> shares{(config.hidden - 1) / 1000.0, (config.rate - 1) / 1000,
                                       (config.decay - 1) / 1000, (config.init_scale - 1) / 500};
    for (int a = 0; a < 4; ++a) {
      for (int b = a; b < 4; ++b)
        ++counts[{a, b, 4 * static_cast<int>(4 * shares[a]) + static_cast<int>(4 * shares[b])}];
    }
  }
  CHECK(counts.size() == 4 * 4 + 6 * 16);
  for (const auto& [cell, count] : counts)
    CHECK(std::abs(count - (cell[0] == cell[1] ? 25 : 6.25)) < 2);
}

TEST_CASE("a sample counts distinct configs, and one that is too large is the whole grid") {
  const std::string keys = iris + "seeds=1; hidden=2..4; trainer=lm, sgd; rate=1..5;";
  CHECK(unit_ids(sweep_of(keys + "sample=17")).size() == 17);
  for (const char* sample : {"sample=18", "sample=25", "sample=2000000000"})
    CHECK(unit_ids(sweep_of(keys + sample)) == unit_ids(sweep_of(keys)));
  const std::string unused = "trainer=lm; hidden=2..4; rate=1..9999; batch=1..9999; sample=9";
  CHECK(sweep_of(iris + unused).workload.configs.size() == 3);
}

}  // namespace
}  // namespace mlpsweep::test
