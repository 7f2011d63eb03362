// From what a user types to a grid of units.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <set>

#include "mlpsweep/base/random.hpp"
#include "typed.hpp"

namespace mlpsweep::test {
namespace {

using Values = std::vector<double>;
using doctest::Contains;

Values numbers(std::string_view text) {
  return parse_numbers(text, {.least = -1e308, .most = 1e308}, false);
}

std::vector<Config> grid(const std::string& settings) {
  return sweep_of(settings).workload.configs;
}

std::set<std::int64_t> ids(const std::string& settings) {
  const Sweep sweep = sweep_of(settings);
  std::set<std::int64_t> result;
  for (const Unit& unit : list_units(sweep))
    result.insert(identify(sweep.workload.config_of(unit), unit));
  return result;
}

TEST_CASE("lists and ranges mix, and a range stops at or before its end") {
  CHECK(numbers("2..5") == Values{2, 3, 4, 5});
  CHECK(numbers(" 1, 10 .. 55 + 20 ,20..100x2,") == Values{1, 10, 30, 50, 20, 40, 80});
  CHECK(numbers("1e-3..1e+0x10") == Values{0.001, 0.01, 0.1, 1});
  CHECK(numbers("0,1") == Values{0, 1});
}

TEST_CASE("a range of decimals is the very list that one would type") {
  Random random(Purpose::patterns, {1});
  for (int trial = 0; trial < 2000; ++trial) {
    const auto pick = [&](size_t bound) { return static_cast<long>(random.below(bound)); };
    const long exponent = -pick(8);
    const long first = pick(200) - 100;
    const long step = 1 + pick(30);
    const bool geometric = first > 0 && step > 1 && step < 11;
    std::string list;
    long last = first;
    for (long count = pick(12); count > 0; --count) {
      list += fmt::format("{}e{}, ", last, exponent);
      last = geometric ? last * step : last + step;
    }
    const std::string range = fmt::format("{0}e{3}..{1}e{3}{4}{2}e{5}", first, last, step, exponent,
                                          geometric ? 'x' : '+', geometric ? 0 : exponent);
    CAPTURE(range);
    CHECK(numbers(range) == numbers(fmt::format("{}{}e{}", list, last, exponent)));
  }
}

TEST_CASE("a range of whole numbers with a factor is rounded, and has no repeats") {
  CHECK(parse_numbers("1..10x1.3", {}, true) == Values{1, 2, 3, 4, 5, 6, 8});
  CHECK(parse_numbers("4..256x1.3", {}, true) ==
        Values{4, 5, 7, 9, 11, 15, 19, 25, 33, 42, 55, 72, 93, 121, 157, 205});
}

TEST_CASE("a list of widths may give one for each layer") {
  CHECK(parse_widths("2..3, 128-64 - 32, rule, 40e-1", {.least = 1, .zero = "rule"}) ==
        std::vector<Widths>{{2}, {3}, {128, 64, 32}, {0}, {4}});
  CHECK(ids(iris + "hidden=8-8") == ids(iris + "hidden=8; layers=2"));
}

TEST_CASE("a bad number or range is refused with its cause") {
  const std::pair<const char*, const char*> cases[] = {{"5..2", "ends below"},
                                                       {"1..8x1", "factor above 1"},
                                                       {"0..8x2", "start above 0"},
                                                       {"1..8+0", "step above 0"},
                                                       {"0.1..0.5", "need a step"},
                                                       {"1...5", "write it as"},
                                                       {"1..", "write it as"},
                                                       {"1..5+1x2", "write it as"},
                                                       {"1..1e9", "more than 1,000,000"},
                                                       {"nan", "not a number"},
                                                       {"1e999", "not a number"},
                                                       {"2 3", "not a number"},
                                                       {"0,5", "one number or two"},
                                                       {"1,000", "one number or two"}};
  for (const auto& [text, cause] : cases)
    CHECK_THROWS_WITH_AS(numbers(text), Contains(cause), InputError);
}

TEST_CASE("a duration needs a unit and must be positive") {
  CHECK(parse_duration("90s") == 90);
  CHECK(parse_duration("1.5 H") == 5400);
  CHECK(parse_duration("7d") == 604800);
  for (const char* text : {"90", "h", "0s", "-1m", "4 hs", "1e308d"}) {
    CHECK_THROWS_AS(parse_duration(text), InputError);
  }
}

TEST_CASE("the grid is a product, less keys that a trainer or net does not use") {
  const std::string keys = iris + "hidden=2..4; rate=0.1, 0.2; batch=1, full; momentum=0, 0.5;";
  CHECK(grid(keys + "trainer=sgd").size() == 24);
  CHECK(grid(keys + "trainer=adam").size() == 12);
  CHECK(grid(keys + "trainer=lm, gdx; parametrization=standard, mup").size() == 6);
  CHECK(grid(keys + "trainer=lm; layers=0, 1; activation=tanh, relu").size() == 7);
  CHECK(ids(iris + "hidden=2; split=cv4; splits=3; seeds=2").size() == 24);
  CHECK(ids(iris + "hidden=2; split=none; splits=3; seeds=2").size() == 2);
}

TEST_CASE("random data defaults to the paper's rule, but a typed rate stands as typed") {
  const Config paper = grid("data=random:1000x10; hidden=rule").at(0);
  CHECK(paper.hidden == 100);
  CHECK(paper.effective_rate == 0.32);
  CHECK(grid("data=random:1000x10; hidden=80; rate=0.4").at(0).effective_rate == 0.4);
  CHECK(grid("data=random:9x9; hidden=16; rate=2; rate-exponent=0.5").at(0).effective_rate == 0.5);
}

TEST_CASE("a setting or combination that makes no sense is refused by name") {
  const std::pair<const char*, const char*> cases[] = {
      {"trainer=lm; output=softmax", "trainer = lm minimises squared error"},
      {"data=random:4x2; output=softmax", "output = softmax is for classes"},
      {"data=random:4x2; scale=standard", "output = logistic cannot reach"},
      {"hidden=5; copies=2", "hidden = 5 is not a multiple of copies = 2"},
      {"init=nguyen-widrow; parametrization=mup", "parametrization = mup forbids"},
      {"activation=softmax", "--activation: \"softmax\" is not one of"},
      {"hidden=0", "--hidden: 0 is too small"},
      {"hidden=2.5", "--hidden: 2.5 is not a whole number"},
      {"hidden=8-0-4", "--hidden: \"8-0-4\" has a layer of 0 neurons"},
      {"hidden=8-4..6", "is not a width for each layer"},
      {"hidden=8-", "is not a width for each layer"},
      {"sample=0", "--sample: 0 is too small"},
      {"seeds=1, 2", "--seeds: takes one value"},
      {"rate=", "--rate: needs a value"},
      {"shard=0/8", "--shard: \"0/8\" is not a share"},
      {"data=random:0x3", "write random:INPUTSxOUTPUTS"},
      {"data=random:99999999999999x1", "of memory"},
      {"hidden=1..2000; rate=1..2000", "the limit is 1,000,000"},
      {"hidden=x; trainer=y; split=z", "3 problems"}};
  for (const auto& [settings, cause] : cases) {
    CHECK_THROWS_WITH_AS(sweep_of(iris + settings), Contains(cause), InputError);
  }
}

TEST_CASE("an identity ignores spelling, unused keys, the launch and the rest of the grid") {
  const std::string base = iris + "hidden=4; seeds=2;";
  const auto plain = ids(base);
  for (const char* same :
       {"hidden=4.0, 4; trainer=ADAM; rate=1e-2; output=softmax", "momentum=0.9; base-width=7",
        "split=60 / 20 / 20", "trace=full; threads=3; time-limit=1h"}) {
    CAPTURE(same);
    CHECK(ids(base + same) == plain);
  }
  CHECK(
      std::ranges::includes(ids(base + "hidden=2..8; trainer=lm, adam; seeds=3; splits=2"), plain));
}

TEST_CASE("every setting that changes a net changes its identity") {
  const std::string base = iris + "hidden=4; trainer=sgd; parametrization=mup; seeds=1;";
  std::set<std::int64_t> seen = ids(base);
  for (
      const std::string_view change : split(
          "split=50/25/25; stratify=no; class-weights=balanced; scale=none; project=yes; "
          "trainer=adam;"
          "layers=2; activation=tanh; output=linear; init=he; init-scale=2; copies=2; base-width=2;"
          "parametrization=standard; hidden=2; rate=2; rate-exponent=2; hidden-rate-factor=2; "
          "batch=2;"
          "shuffle=no; momentum=0.5; decay=2; epochs=2; patience=2; tolerance=2; precision=float32;"
          "reduce=no; data=" MLPSWEEP_SOURCE_DIR "/jobs/data/wine.csv",
          ';')) {
    CAPTURE(change);
    CHECK(seen.insert(*ids(base + std::string(change)).begin()).second);
  }
}

TEST_CASE("shards share out the units evenly, each to one") {
  const std::string base = iris + "seeds=100;";
  std::set<std::int64_t> all;
  for (const char* shard : {"shard=1/3", "shard=2/3", "shard=3/3"}) {
    std::set<std::int64_t> own = ids(base + shard);
    CHECK(own.size() == doctest::Approx(700.0 / 3).epsilon(0.2));
    all.merge(own);
    CHECK(own.empty());
  }
  CHECK(all == ids(base));
}

}  // namespace
}  // namespace mlpsweep::test
