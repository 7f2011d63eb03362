#include <fmt/ranges.h>
#include <algorithm>
#include <array>

#include "files.hpp"
#include "mlpsweep/base/random.hpp"

namespace mlpsweep::test {
namespace {

using Cell = std::function<std::string(int)>;

// The column in question, a measurement, and three classes in order.
std::string sorted_by_class(const std::string& name, const Cell& cell, int rows = 90) {
  return lines(name + ",size,kind", rows, [&](int i) {
    return fmt::format("{},{},{}", cell(i), measured(i), std::string_view(&"pqr"[3 * i / rows], 1));
  });
}

std::string role_of(const std::string& name, const Cell& cell, const ReadOptions& options = {}) {
  return std::string(name_of(read(sorted_by_class(name, cell), options).columns[0].role));
}

std::string number(int value) { return std::to_string(value); }

Cell cycle(const std::vector<std::string>& cells) {
  return [cells](int i) { return cells[static_cast<size_t>(i) % cells.size()]; };
}

std::string with_target(const Cell& cell, int rows = 12) {
  return lines("x,y", rows, [&](int i) { return fmt::format("{},{}", measured(i), cell(i)); });
}

}  // namespace

TEST_CASE("identifiers, dates, free text and constants are left out whatever their name") {
  const std::vector<Cell> columns{
      number,
      [](int i) { return number(500 - i); },
      [](int i) { return number(i * 37 % 90); },
      [](int i) { return number(i * 37 % 90 * 10); },
      [](int i) { return number(7000 + 13 * i + i % 5); },
      [](int i) { return fmt::format("P{:03}", i); },
      [](int i) { return i % 3 == 0 ? number(1000 + i) : fmt::format("PC {}", i); },
      [](int i) { return fmt::format("2024-01-{:02}", 1 + i % 5); },
      [](int i) { return fmt::format("{} Mar 2024", 1 + i % 5); },
      [](int i) { return fmt::format("3/{}/24 10:15 AM", 1 + i % 5); },
      [](int i) { return number(20240301 + i % 5); },
      [](int i) { return fmt::format("it was seen {} times", i % 80); },
      cycle({"7"}),
      cycle({"same"}),
      cycle({"", "NA"}),
      cycle({"train", "test"}),
      [](int i) { return std::string(1, "pqr"[i / 30]); }};
  for (const Cell& cell : columns) {
    CAPTURE(cell(1));
    CHECK(role_of("c", cell) == "left_out");
  }
  CHECK(role_of("", [](int i) { return number(i % 30); }) == "left_out");
  CHECK(role_of("kind_code", [](int i) { return number(i / 30); }) == "left_out");
  CHECK(values_of(read("won,x,y\n5,1.5,5\n3,2,3\n5,7,5\n")) == "1.5 1|2 0|7 1");
  CHECK(role_of("c", [](int i) { return number(i / 30); }) == "input");
  CHECK(role_of("c", number, {.numeric = "c"}) == "input");
}

TEST_CASE("an identifier that repeats becomes the group") {
  const Cell thirds = [](int i) { return number(100 + i / 3); };
  CHECK(role_of("c", thirds) == "group");
  CHECK(role_of("c", [](int i) { return number(i / 3 * 7919 % 1000); }) == "group");
  CHECK(role_of("c", [](int i) { return number(i / 3 + i / 10); }) == "group");
  const std::string trees = lines("tree,x,y", 80, [](int i) {
    return fmt::format("{},{},{}", i / 4, measured(i), measured(i + 80));
  });
  CHECK(read(trees).columns[0].role == Role::group);
  CHECK(role_of("c", [](int i) { return fmt::format("S{}", i % 30); }) == "group");
  CHECK(role_of("PatientID", [](int i) { return number(i % 9); }) == "group");
  CHECK(role_of("c", thirds, {.group = "none"}) == "left_out");
  const Table table = read("g,x,y\nb,1.5,p\na,2,q\n,7,p\nb,3,q\n,1,p\n", {.group = "g"});
  CHECK(values_of(table) == "0 1.5 0|1 2 1|2 7 0|0 3 1|3 1 0");
  CHECK(table.columns[0].levels.empty());
}

TEST_CASE("counts and measurements are never taken for identifiers") {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(Purpose::patterns, {seed});
    const int rows = 12 + static_cast<int>(random.below(300));
    std::vector<std::array<size_t, 5>> cells(rows);
    for (auto& row : cells) {
      row = {random.below(900'000), random.below(30), random.below(300), random.below(5000)};
      row[4] = seed % 2 == 0 ? row[1] / 10 : row[1] * 70 + random.below(50);
    }
    if (seed % 4 < 2) std::ranges::stable_sort(cells, {}, [](const auto& row) { return row[4]; });
    const std::string text = lines(
        "x1,x2,x3,x4,y", rows, [&](int i) { return fmt::format("{}", fmt::join(cells[i], ",")); });
    CAPTURE(seed);
    const Table table = read(text);
    CHECK(table.inputs() == 4);
    CHECK(table.task == (seed % 2 == 0 ? Task::classify : Task::regress));
  }
  CHECK(role_of("year", [](int i) { return number(1990 + i / 3); }) == "input");
  CHECK(read(lines("x,y", 30, [](int i) { return fmt::format("{},{}", i, i * i); })).inputs() == 1);
}

TEST_CASE("words among numbers are labels only if they are common") {
  const auto levels = [](const Cell& cell, const ReadOptions& options = {}) {
    return fmt::format("{}",
                       fmt::join(read(sorted_by_class("c", cell), options).columns[0].levels, " "));
  };
  CHECK(levels(cycle({"10", "2", "5more"})) == "2 10 5more");
  CHECK(levels(cycle({"None", "Brick", "-"})) == "- Brick None");
  CHECK(levels(cycle({"1.5", "None", "2", "-"})).empty());
  CHECK(levels(cycle({"NA", "EU", "AS"}), {.missing = "?"}) == "AS EU NA");
  CHECK(levels(cycle({"3", "1", "-9.0"}), {.categorical = "1", .missing = "-9"}) == "1 3");
  const Cell stray = [](int i) { return i == 40 ? "two" : number(i % 4); };
  CHECK_SAYS(refusal(sorted_by_class("c", stray)), "t.csv:42: column \"c\" is numeric");
  CHECK(role_of("c", stray, {.ignore = "c"}) == "left_out");
  const Cell mostly = [](int i) { return i % 3 > 0 ? "<LOD" : fmt::format("{}", measured(i)); };
  CHECK_SAYS(refusal(sorted_by_class("c", mostly)), "\"<LOD\"");
  CHECK_SAYS(refusal(sorted_by_class("c", [](int i) { return fmt::format("{}.5 kg", i); })),
             "t.csv:2: column \"c\" holds numbers written like \"0.5 kg\"");
}

TEST_CASE("money and percentages are numbers, in one unit for a column") {
  const auto values = [](const std::string& text) { return values_of(read(text)); };
  CHECK(values("a,b,y\n\"$1,200.5\",44.4%,p\n-$3,0,q\n$-2,-5 %,p\n7,120%,q\n") ==
        "1200.5 0.444 0|-3 0 1|-2 -0.05 0|7 1.2 1");
  CHECK(values("a;y\n1.200,5 \u20ac;p\n3\u20ac;q\n2,5\u00a0\u20ac;p\n") == "1200.5 0|3 1|2.5 0");
  CHECK_SAYS(refusal("a;y\n$1,686;p\n$941;q\n$2,000;p\n"), "--decimal");
  CHECK(read(sorted_by_class("c", cycle({"1%", "2%", "whole", "skim"}))).inputs() == 5);
  CHECK_SAYS(refusal("a,y\n5%,p\n7,q\n9%,p\n"),
             "t.csv:3: column \"a\" holds both \"5%\" and \"7\"");
  CHECK_SAYS(refusal("a,y\n$5,p\n$7,q\n\u00a39,p\n"), "t.csv:4: column \"a\" holds both");
}

TEST_CASE("inputs that only resemble dates, parts or identifiers are kept") {
  CHECK(role_of("c", cycle({"1:10", "1:20", "70:30"})) == "input");
  CHECK(role_of("c", [](int i) { return fmt::format("10:{:02}", i % 60); }) == "left_out");
  CHECK(role_of("c", cycle({"Valencia", "Valladolid"})) == "input");
  CHECK(role_of("Sales to date", cycle({"40000.5", "45100.25"})) == "input");
  CHECK(role_of("Sale date", cycle({"40000.5", "45100.25"})) == "left_out");
  CHECK(role_of("Week", [](int i) { return number(1 + i / 3); }) == "input");
  CHECK(role_of("lipid", [](int i) { return number(i % 9); }) == "input");
  CHECK(role_of("PID", [](int i) { return number(i % 7); }) == "input");
  CHECK(role_of("PID", [](int i) { return number(i % 29); }) == "group");
  for (const char* name : {"patientid", "SUBJID"})
    CHECK(role_of(name, [](int i) { return number(i % 9); }) == "group");
}

TEST_CASE("a code for no value is pointed out in an input, and asked about in a target") {
  const Cell coded = [](int i) { return i % 10 == 3 ? "-999" : fmt::format("{}", measured(i)); };
  CHECK_SAYS(describe(read(sorted_by_class("c", coded))), "give --missing -999");
  CHECK_SAYS(refusal(with_target(coded, 40)), "give --missing -999");
  const Cell twice = [&](int i) { return i == 5 ? "999" : coded(i); };
  CHECK_SAYS(refusal(with_target(twice, 40)), "give --missing -999");
  CHECK_SAYS(refusal(with_target(cycle({"0", "1", "-999"}))), "give --missing -999");
  CHECK(read(with_target(coded, 40), {.missing = "-999"}).rows == 36);
  CHECK(read(with_target(coded, 40), {.numeric = "y"}).rows == 40);
  CHECK(read(with_target([](int i) { return number(999 - 7 * i * i); })).rows == 12);
}

TEST_CASE("closing rows of statistics are passed over, and their namesakes are not") {
  const std::string rows = "who,x,y\nAl,1.5,10\nBo,4.5,30\nCy,2,20\nDi,4,60\n";
  for (const std::string footer :
       {"Mean,3,30\nSD,1.47,21.6\nSEM,0.74,10.8\n", "Mean,3,30\nStd. Dev.,1.47,21.6\n",
        "count,4,4\nmean,3,30\nmin,1.5,10\n25%,1.9,17.5\n50%,3,25\n75%,4.1,37.5\nmax,4.5,60\n",
        "Count,4,4\nTotal,12,120\n", ",,\nMin,1.5,10\nMax,4.5,60\nMedian,3,25\n"}) {
    CAPTURE(footer);
    CHECK(values_of(read(rows + footer)) == values_of(read(rows)));
  }
  CHECK(read(rows + "Max,2.5,40\n").rows == 5);
  CHECK(read(rows + "Max,2.5,40\nTotal,14.5,160\n").rows == 5);
}

TEST_CASE("spellings of one label are joined, unless case may be the meaning") {
  const Cell spellings =
      cycle({"Caf\u00e9 noir", "tea", "Caf\u00e9 noir", "CAFE\u0301  NOIR", "tea", "Tea\u00a0"});
  CHECK(read(with_target(spellings)).columns[1].levels ==
        std::vector<std::string>{"Caf\u00e9 noir", "tea"});
  CHECK(read(with_target(cycle({"M", "f", "m", "F"}))).outputs() == 2);
  const std::string genotypes = with_target(cycle({"AA", "Aa", "aa"}));
  CHECK_SAYS(refusal(genotypes), "holds both \"Aa\" and \"aa\"");
  CHECK(read(genotypes, {.categorical = "y"}).outputs() == 3);
  CHECK(read(with_target(cycle({"10", "02"}))).columns[1].levels ==
        std::vector<std::string>{"02", "10"});
}

TEST_CASE("the task follows the target's values") {
  const auto twenty = [](int i) { return number(i % 20); };
  CHECK(read(with_target(twenty, 60)).outputs() == 20);
  CHECK(read(with_target(twenty, 60), {.task = "regress"}).task == Task::regress);
  CHECK(read(with_target([](int i) { return number(i % 21); }, 63)).task == Task::regress);
  const Table prices = read(with_target([](int i) { return number(i * i + 3) + "000000000"; }));
  CHECK(prices.task == Task::regress);
  CHECK(prices.row(2)[1] == 7e9);
  CHECK(read(with_target(cycle({"0.5", "1.5"})), {.task = "classify"}).outputs() == 2);
  CHECK_SAYS(describe(read(with_target([](int i) { return i == 5 ? "rare" : "usual"; }))),
             "1 class has one row only");
  CHECK_SAYS(refusal(with_target(cycle({"cat"}))), "one class only");
  CHECK_SAYS(refusal(with_target(cycle({"2.5"}))), "nothing to learn");
  CHECK_SAYS(refusal(with_target(cycle({"?"}))), "has no values");
  CHECK_SAYS(refusal(with_target([](int i) { return "name" + number(i); })),
             "too many for classes");
  CHECK_SAYS(refusal(with_target(cycle({"p", "q"})), {.task = "regress"}), "is numeric");
}

TEST_CASE("rows without a target are dropped and counted, and leave no level behind") {
  const Table table = read("c,y\nred,p\ngreen,\nblue,q\nred,NA\nred,q\nblue,p\n");
  CHECK(table.dropped_rows == 2);
  CHECK(values_of(table) == "1 0|0 1|1 1|0 0");
  CHECK_SAYS(describe(table), "dropped 2 rows with no target");
}

TEST_CASE("the last column is the target unless it looks like its neighbours") {
  const Cell row = [](int i) {
    return fmt::format("{},{},{}", measured(i), measured(i + 50), measured(i + 99));
  };
  CHECK(read(lines("x1,x2,y", 40, row)).columns[2].role == Role::target);
  for (const char* header : {"x1,x2,x3", "label,width,height", ""}) {
    CHECK_SAYS(refusal(lines(header, 40, row)), "--target");
    CHECK(read(lines(header, 40, row), {.target = "3"}).inputs() == 2);
  }
  CHECK(read(lines("x1,x2,x3", 40, row), {.target = "2..3"}).outputs() == 2);
  CHECK_SAYS(refusal(lines("x,notes", 12, cycle({"1.5,redo", "2,", "7,", "3,late", "4,"}))),
             "cells are empty");
}

TEST_CASE("flags take names, else numbers and ranges") {
  const std::string text = lines("3,\"Mass, kg\",b,b,part,y", 12, [](int i) {
    return fmt::format("{0},{0},{0},{0},{1},{2}", measured(i), i < 8 ? "Train" : "test", i % 2);
  });
  const auto roles = [&](const ReadOptions& options) {
    std::string initials;
    for (const Column& column : read(text, options).columns) initials += name_of(column.role)[0];
    return initials;
  };
  CHECK(roles({.ignore = "3"}) == "liiilt");
  CHECK(roles({.ignore = "mass, KG"}) == "iliilt");
  CHECK(roles({.ignore = "1, 3..4", .part = "part"}) == "lillpt");
  CHECK(read(text, {.part = "5"}).row(11)[4] == 2);
  CHECK_SAYS(refusal(text, {.target = "prat"}), "did you mean \"part\"?");
  CHECK_SAYS(refusal(text, {.target = "7"}), "there is no column \"7\"");
  CHECK_SAYS(refusal(text, {.target = "b"}), "several columns are named");
  CHECK_SAYS(refusal(text, {.target = "y", .ignore = "y"}), "contradicts");
  CHECK_SAYS(refusal(text, {.part = "2"}), "must hold train, validation or test");
}

TEST_CASE("a table of words alone has a header only if its first row does not recur") {
  const Cell row = cycle({"red,big,yes", "blue,big,no", "red,small,no"});
  CHECK(read(lines("colour,size,ripe", 12, row)).rows == 12);
  CHECK(read(lines("", 12, row)).rows == 12);
}

}  // namespace mlpsweep::test
