#include <fmt/ranges.h>
#include <algorithm>
#include <array>

#include "files.hpp"
#include "mlpsweep/base/random.hpp"

namespace mlpsweep::test {
namespace {

using Cell = std::function<std::string(int)>;

// The column in question, a measurement that hints at the class, and three classes in order.
std::string sorted_by_class(const std::string& name, const Cell& cell, int rows = 90) {
  return lines(name + ",size,kind", rows, [&](int i) {
    const int kind = 3 * i / rows;
    return fmt::format("{},{},{}", cell(i), measured(i) + 9 * kind, "pqr"[kind]);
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
      [](int i) { return number(7000 + 13 * i + i % 5); },
      [](int i) { return fmt::format("P{:03}", i); },
      [](int i) { return i % 3 == 0 ? number(1000 + i) : fmt::format("PC {}", i); },
      [](int i) { return fmt::format("2024-01-{:02}", 1 + i % 5); },
      [](int i) { return fmt::format("{} Mar 2024", 1 + i % 5); },
      [](int i) { return fmt::format("3/{}/24 10:15 AM", 1 + i % 5); },
      [](int i) { return number(20240301 + i % 5); },
      [](int i) { return fmt::format("{:.5f}", 45'352 + i / 24.0); },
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
  CHECK(values_of(read("won,x,y\n5,1.5,5\n3,2,3\n5,7,5\n")) == "1.5 1|2 0|7 1");
  CHECK(role_of("c", [](int i) { return number(i / 30); }) == "input");
  CHECK(role_of("c", number, {.numeric = "c"}) == "input");
}

TEST_CASE("a column that counts the rows is an input if the target follows it") {
  const auto role = [](const std::function<double(int)>& target, int place = 0) {
    const Table table = read(lines(place == 0 ? "c,x,y" : "x,c,y", 120, [&](int i) {
      return place == 0 ? fmt::format("{},{},{}", i + 1, measured(i), target(i))
                        : fmt::format("{},{},{}", measured(i), i + 1, target(i));
    }));
    return table.columns[place].role;
  };
  for (const int place : {0, 1}) {
    CHECK(role([](int i) { return 3 * measured(i) + measured(i + 500); }, place) == Role::left_out);
    CHECK(role([](int i) { return std::sin(i / 40.0) * 50 + measured(i); }, place) == Role::input);
    CHECK(role([](int i) { return i * i + 0.5; }, place) == Role::input);
    CHECK(role([](int i) { return 10 * measured(i) + 0.01 * i; }, place) == Role::input);
    CHECK(role([](int i) { return i * measured(i); }, place) == Role::input);
  }
  const std::string threshold = lines("dose,x,y", 90, [](int i) {
    return fmt::format("{},{},{}", i + 1, measured(i), i < 40 ? "alive" : "dead");
  });
  CHECK_SAYS(refusal(threshold), "--numeric \"dose\" if it is an input");
  CHECK(read(threshold, {.numeric = "dose"}).inputs() == 2);
}

TEST_CASE("every column that is left out is named with its reason, however wide the table") {
  std::vector<std::string> names(300);
  for (size_t i = 0; i < names.size(); ++i) names[i] = fmt::format("c{}x", i);
  const std::string text =
      describe(read(lines(fmt::format("{},y", fmt::join(names, ",")), 30, [](int row) {
        std::string cells;
        for (int i = 0; i < 300; ++i)
          cells += i % 5 < 2 ? "7," : fmt::format("{},", measured(300 * row + i));
        return cells + number(row % 2);
      })));
  CHECK_SAYS(text, "left out (constant)");
  for (size_t i = 0; i < names.size(); i += 5) {
    CHECK_SAYS(text, names[i].c_str());
    CHECK_SAYS(text, names[i + 1].c_str());
  }
}

TEST_CASE("a category may have thousands of labels") {
  const Table table = read(lines("shop,x,y", 30'000, [](int i) {
    return fmt::format("s{},{},{}", i * 7 % 6000, measured(i),
                       measured(i % 6000) + measured(i + 1));
  }));
  CHECK(table.inputs() == 6001);
  CHECK(table.groups.empty());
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
             "t.csv:3: column \"a\" has numbers with %, but this cell holds \"7\"");
  CHECK_SAYS(refusal("a,y\n$5,p\n$7,q\n\u00a39,p\n"), "t.csv:4: column \"a\" has numbers with $");
}

TEST_CASE("inputs that only resemble dates, parts or identifiers are kept") {
  CHECK(role_of("c", cycle({"1:10", "1:20", "70:30"})) == "input");
  CHECK(role_of("c", [](int i) { return fmt::format("10:{:02}", i % 60); }) == "left_out");
  CHECK(role_of("c", cycle({"Valencia", "Valladolid"})) == "input");
  CHECK(role_of("c", cycle({"1.2.3", "2.0.1", "1.10.12"})) == "input");
  CHECK(role_of("c", cycle({"1.2.10", "2.1.11"})) == "input");
  CHECK(role_of("c", cycle({"2010-11", "2019-20", "2020-21"})) == "input");
  CHECK(role_of("c", cycle({"dev", "test"})) == "input");
  CHECK(role_of("c", [](int i) { return fmt::format("{:02}.00.00", i % 24); }) == "input");
  const auto uneven = [](int i) {
    return fmt::format("{},{},{}", measured(i), 31'000 + i * i, i % 2);
  };
  CHECK(read(lines("x,c,y", 90, uneven)).inputs() == 2);
  CHECK(role_of("Week", [](int i) { return number(1 + i / 3); }) == "input");
  CHECK(role_of("PatientID", [](int i) { return number(i % 9); }) == "input");
}

TEST_CASE("numbers that are written as codes are labels, as they were written") {
  using Levels = std::vector<std::string>;
  const auto input = [](const Cell& cell) {
    return read(sorted_by_class("c", cell)).columns[0].levels;
  };
  const auto classes = [](const Cell& cell, const ReadOptions& options = {}) {
    return read(with_target(cell, 30), options).columns[1].levels;
  };
  CHECK(input(cycle({"10001", "00717", "09558"})) == Levels{"00717", "09558", "10001"});
  CHECK(input(cycle({"01", "07", "12"})).empty());
  CHECK(input([](int i) { return fmt::format("{:05.1f}", i % 40 * 2.5); }).empty());
  CHECK(input(cycle({"3.1", "3.10", "3.1.2"})) == Levels{"3.1", "3.10", "3.1.2"});
  CHECK(input(cycle({"3", "3.0", "5more"})) == Levels{"3", "5more"});
  const Cell diagnoses = [](int i) {
    return i % 7 == 0 ? fmt::format("V{}", i / 7) : fmt::format("25{}.{}", i % 4, 1 + i % 9);
  };
  CHECK(read(sorted_by_class("c", diagnoses, 91)).columns[0].kind == Kind::category);
  CHECK(classes(cycle({"250.00", "008.45", "250.0"})) == Levels{"008.45", "250.0", "250.00"});
  const Cell versions = cycle({"3.1", "3.10", "3.2"});
  CHECK_SAYS(refusal(with_target(versions, 30)), "both 3.1 and 3.10");
  CHECK(classes(versions, {.categorical = "y"}) == Levels{"3.1", "3.10", "3.2"});
  CHECK(classes(versions, {.task = "classify"}).size() == 3);
  CHECK(classes(versions, {.task = "regress"}).empty());
}

TEST_CASE("NA among codes of two capitals is a label, or for a target a question") {
  const Cell regions = cycle({"EU", "NA", "AS"});
  CHECK(read(sorted_by_class("c", regions)).columns[0].levels.size() == 3);
  CHECK(read(sorted_by_class("c", cycle({"Gd", "NA", "TA"}))).columns[0].missing == 30);
  CHECK_SAYS(refusal(with_target(regions)), "--categorical \"y\" if NA is a class");
  CHECK(read(with_target(regions), {.categorical = "y"}).outputs() == 3);
  CHECK(read(with_target(regions), {.missing = "NA"}).dropped_rows == 4);
}

TEST_CASE("a code for no value is missing in an input, and asked about in a target") {
  const Cell coded = [](int i) { return i % 10 == 3 ? "-999" : fmt::format("{}", measured(i)); };
  const auto missing = [](const Cell& cell, const ReadOptions& options = {}) {
    return read(sorted_by_class("c", cell), options).columns[0].missing;
  };
  const Cell sensor = [](int i) {
    return i % 10 == 3 ? "-200" : fmt::format("{}", 900 + 70 * measured(i));
  };
  CHECK(missing(coded) == 9);
  CHECK(missing(coded, {.numeric = "c"}) == 0);
  CHECK(missing(sensor) == 9);
  CHECK(missing(cycle({"-1000", "-100", "-10", "0"})) == 0);
  CHECK(missing([](int i) { return number(std::max(-200, 7 * i - 230)); }) == 0);
  CHECK_SAYS(describe(read(sorted_by_class("c", coded))), "-999 is taken for no reading");
  CHECK_SAYS(refusal(with_target(sensor, 40)), "give --missing -200");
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
  const auto doubling = [](int i) {
    return fmt::format("{},{},{}", 1 << i, 8 << i, (1 << i) * 1e-3);
  };
  CHECK(read(lines("n,bytes,seconds", 24, doubling)).rows == 24);
  const auto plain = [](int i) { return fmt::format("{},{}", 1 + i % 3, 0.5 + i % 4); };
  CHECK(read(lines("x,y", 12, plain) + "24,24\n").rows == 12);
  CHECK(read(rows + "Max,2.5,40\n").rows == 5);
  CHECK(read(rows + "Total,2.5,70\n").rows == 5);
  CHECK(read(rows + "Total,3,119\n").rows == 4);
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
  CHECK(read(with_target(cycle({"AABB", "AaBb", "aabb", "CCDD"}))).outputs() == 4);
  CHECK_SAYS(refusal(with_target(cycle({"AABB", "aabb", "CCDD"}))), "--categorical");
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
  CHECK_SAYS(refusal(with_target([](int i) { return fmt::format("({}.5)", i); })),
             "numbers written like \"(0.5)\"");
  CHECK_SAYS(refusal(with_target(cycle({"cat"}))), "one class only");
  CHECK_SAYS(refusal(with_target(cycle({"2.5"}))), "nothing to learn");
  CHECK_SAYS(refusal(with_target(cycle({"?"}))), "has no values");
  CHECK_SAYS(refusal(with_target([](int i) { return "name" + number(i); })),
             "too many for classes");
  CHECK_SAYS(refusal(with_target(cycle({"p", "q"})), {.task = "regress"}), "is numeric");
}

TEST_CASE("whole numbers are a quantity if the inputs follow them in order") {
  // The rows are numbered class by class, which must not count as such an input.
  const auto table = [](const std::vector<int>& means) {
    return lines("id,x,y", 50 * static_cast<int>(means.size()), [&](int i) {
      return fmt::format("{},{},{}", i + 1, 3 * means[i / 50] + measured(i), 3 + i / 50);
    });
  };
  const std::string graded = table({0, 1, 2, 3, 4, 5, 6});
  CHECK(read(graded).task == Task::regress);
  CHECK_SAYS(describe(read(graded)), "for classes, give --task classify");
  CHECK(read(graded, {.task = "classify"}).outputs() == 7);
  CHECK(read(table({2, 0, 5, 1, 6, 3, 4}), {.numeric = "id"}).outputs() == 7);
  CHECK(read(table({0, 1, 2}), {.numeric = "id"}).outputs() == 3);
  const auto few = [](int i) { return fmt::format("{},{}", measured(i), 7 + i * i % 23); };
  CHECK(read(lines("x,y", 21, few)).task == Task::regress);  // 12 values in 21 rows.
  // A file of format 1 has such a target as classes.
  const Scratch scratch;
  const StoredReading old{.description = "350 rows\n  3  y  target, 7 classes: 3, 4, 5\n"};
  CHECK(read_table(scratch.write("t.csv", graded), {}, &old).outputs() == 7);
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
