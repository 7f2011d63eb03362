#include <algorithm>
#include <map>
#include <set>

#include "data/files.hpp"
#include "mlpsweep/base/random.hpp"
#include "mlpsweep/encode/split.hpp"

namespace mlpsweep::test {
namespace {

using Rows = std::vector<std::uint32_t>;

Table three_classes() {
  return read(lines("x,y", 150, [](int i) { return fmt::format("{},{}", measured(i), i / 50); }));
}

}  // namespace

TEST_CASE("50/25/25 of 150 rows is 75, 37 and 38, with each class in proportion") {
  const Table table = three_classes();
  const SplitPlan plan = SplitPlan::parse("50/25/25");
  const Parts parts = split_rows(table, plan, {});
  CHECK(parts.train.size() == 75);
  CHECK(parts.validation.size() == 37);
  CHECK(parts.test.size() == 38);
  for (const std::uint32_t label : {0, 1, 2}) {
    const auto has_label = [&](std::uint32_t row) { return row / 50 == label; };
    CHECK(std::ranges::count_if(parts.train, has_label) == 25);
    CHECK(std::ranges::count_if(parts.test, has_label) / 2 == 6);
  }
  CHECK(split_rows(table, plan, {.stratify = false}).test.size() == 38);
  CHECK(split_rows(table, plan, {}).test == parts.test);
  CHECK(split_rows(table, plan, {.shuffle = 1}).test != parts.test);
}

TEST_CASE("folds test every row once, and no group lies in two parts") {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Random random(Purpose::patterns, {seed});
    const int rows = 30 + static_cast<int>(random.below(100));
    const Table table = read(lines("g,x,y", rows,
                                   [&](int i) {
                                     return fmt::format("{},{},{}", i < 10 ? i : random.below(25),
                                                        measured(i), random.below(3));
                                   }),
                             {.group = "g"});
    const int folds = 2 + static_cast<int>(random.below(5));
    Rows tested;
    for (int fold = 0; fold < folds; ++fold) {
      const Parts parts =
          split_rows(table, SplitPlan::parse(fmt::format("cv{}", folds)), {.fold = fold});
      std::map<double, const Rows*> part_of_group;
      for (const Rows* part : {&parts.train, &parts.validation, &parts.test}) {
        CHECK(!part->empty());
        for (const std::uint32_t row : *part) {
          CHECK(part_of_group.emplace(table.row(row)[0], part).first->second == part);
        }
      }
      CHECK(parts.train.size() + parts.validation.size() + parts.test.size() == table.rows);
      tested.insert(tested.end(), parts.test.begin(), parts.test.end());
    }
    CHECK(tested.size() == table.rows);
    CHECK(std::set(tested.begin(), tested.end()).size() == table.rows);
  }
}

TEST_CASE("a column names each row's part") {
  const Table table = read("x,y,p\n1,a,test\n2,b,train\n5,a,valid\n4,a,train\n", {.part = "p"});
  const Parts parts = split_rows(table, SplitPlan::parse("column:p"), {});
  CHECK(parts.train == Rows{1, 3});
  CHECK(parts.validation == Rows{2});
  CHECK(parts.test == Rows{0});
}

TEST_CASE("splits that cannot be are refused") {
  CHECK(SplitPlan::parse("0.8/0.2").text() == "80/0/20");
  CHECK_SAYS(message_of([] { SplitPlan::parse("60/20/10"); }), "add up to 90");
  CHECK_SAYS(message_of([] { SplitPlan::parse("cv1"); }), "from 2");
  CHECK_SAYS(message_of([] { split_rows(read(pets), SplitPlan::parse("cv6"), {}); }),
             "too few rows");
}

}  // namespace mlpsweep::test
