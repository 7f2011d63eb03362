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

TEST_CASE("a fold's halves keep its groups whole, and it can train on its validation rows") {
  const Table table =
      read(lines("g,x,y", 200,
                 [](int i) { return fmt::format("{},{},{}", i % 40, measured(i), i % 2); }),
           {.group = "g"});
  const Parts parts = split_rows(table, SplitPlan::parse("cv5"), {.fold = 2, .validates = false});
  CHECK(parts.train.size() == 160);
  CHECK(parts.test == split_rows(table, SplitPlan::parse("cv5"), {.fold = 2}).test);
  std::set<std::uint32_t> groups;
  for (const Rows& half : halve_rows(table, parts.test, {})) {
    CHECK(half.size() == 20);
    CHECK(std::ranges::count_if(half, [](std::uint32_t row) { return row % 2 == 0; }) == 10);
    for (const std::uint32_t row : half) CHECK((row >= 40 || groups.insert(row).second));
    for (const std::uint32_t row : half) CHECK(std::ranges::binary_search(half, row % 40));
  }
  CHECK(groups.size() == 8);
}

TEST_CASE("a split in time tests five later stretches on earlier rows, however dates are spelt") {
  constexpr std::array months{"Jan", "February", "Mar"};
  const auto day_of = [](std::uint32_t row) { return static_cast<int>(row * 37 % 60); };
  const std::vector<std::function<std::string(int, int)>> spellings{
      [](int month, int day) { return fmt::format("2024-{:02}-{:02}", month, day); },
      [](int month, int day) { return fmt::format("{}/{}/2024", day, month); },
      [](int month, int day) { return fmt::format("{}/{}/24 3:15 PM", month, day); },
      [](int month, int day) {
        return fmt::format("24-{:02}-{:02}", month, day + 9 * (month % 2));
      },
      [&](int month, int day) { return fmt::format("\"{} {}, 2024\"", months.at(month - 1), day); },
      [](int month, int day) {
        return fmt::format("2024-05-02T00:00:00+{:02}:{:02}", 4 - month, 30 - day);
      },
      [](int month, int day) { return fmt::format("2024{:02}{:02}", month, day); },
      [](int month, int day) { return fmt::format("{}", month + day / 100.0); }};
  for (const auto& spell : spellings) {
    CAPTURE(spell(1, 2));
    const std::string text = lines("when,x,y", 120, [&](int i) {
      return fmt::format("{},{},{}", spell(1 + day_of(i) / 20, 1 + day_of(i) % 20), measured(i),
                         i % 2);
    });
    if (spell(1, 2).starts_with("24-")) {  // Either end may be the year.
      CHECK_SAYS(refusal(text, {.time = "time:when"}), "write them as 2024-01-31");
      continue;
    }
    const Table table = read(text, {.time = "time:when"});
    for (int fold = 0; fold < 5; ++fold) {
      const Parts parts = split_rows(table, SplitPlan::parse("time:when"), {.fold = fold});
      const int start = 10 * (fold + 1);
      CHECK(parts.test.size() == 20);
      CHECK(std::ssize(parts.train) + std::ssize(parts.validation) == 2 * start);
      for (const std::uint32_t row : parts.test) CHECK(day_of(row) / 10 == fold + 1);
      for (const std::uint32_t row : parts.train) CHECK(day_of(row) < start * 4 / 5);
      for (const std::uint32_t row : parts.validation) CHECK(day_of(row) < start);
    }
  }
}

TEST_CASE("with no column, time follows the dates if there are any, and else the file") {
  const auto last_fold = [](const std::string& text) {
    return split_rows(read(text, {.time = "time"}), SplitPlan::parse("Time"), {.fold = 4}).test;
  };
  CHECK(last_fold(lines("x,y", 12, [](int i) {
          return fmt::format("{},{}", measured(i), i % 2);
        })) == Rows{10, 11});
  const auto newest_first = [](int i) {
    return fmt::format("2024-03-{},{},{}", 25 - i, measured(i), i % 2);
  };
  CHECK(last_fold(lines("day,x,y", 12, newest_first)) == Rows{0, 1});
  CHECK_SAYS(refusal(lines("day,x,y", 12, newest_first) + ",1,0\n", {.time = "time:day"}),
             "row 13 has neither");
}

TEST_CASE("folds of a drifting series are unbroken stretches that test every row once") {
  const Table table = read(lines("a,b,c,y", 500, [](int i) {
    return fmt::format("{},{},{},{}", std::sin(i / 37.0), std::sin(i / 59.0), std::cos(i / 23.0),
                       std::sin(i / 31.0));
  }));
  for (const int shuffle : {0, 1}) {
    std::set<std::uint32_t> tested;
    for (int fold = 0; fold < 5; ++fold) {
      const Rows test = split_rows(table, SplitPlan::parse("cv5"), {shuffle, fold}).test;
      const auto starts_stretch = [&](std::uint32_t row) {
        return !std::ranges::binary_search(test, (row + 499) % 500);
      };
      CHECK(test.size() == 100);
      CHECK(std::ranges::count_if(test, starts_stretch) == 1);
      tested.insert(test.begin(), test.end());
    }
    CHECK(tested.size() == 500);
  }
  const Parts parts = split_rows(table, SplitPlan::parse("60/20/20"), {});
  CHECK(parts.train.back() == 299);
  CHECK(parts.test.front() == 400);
  CHECK(halve_rows(table, parts.test, {})[1].front() == 450);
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
