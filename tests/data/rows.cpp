// What happens to a table's rows once it is read: splits, encoding, and new rows for a net.
#include <fmt/ranges.h>
#include <algorithm>
#include <map>
#include <set>

#include "files.hpp"
#include "mlpsweep/base/random.hpp"
#include "mlpsweep/data/encoding.hpp"
#include "mlpsweep/data/split.hpp"
#include "mlpsweep/data/stream.hpp"

namespace mlpsweep::test {
namespace {

using Rows = std::vector<std::uint32_t>;

Table three_classes() {
  return read(lines("x,y", 150, [](int i) { return fmt::format("{},{}", measured(i), i / 50); }));
}

const std::string pets =
    "id,mass,colour,kind\n1,1.5,red,cat\n2,4,blue,dog\n3,?,red,cat\n4,6.5,red,dog\n5,9,green,dog\n";

std::string streamed(std::string_view bytes, const std::string& trained_on = pets,
                     const ReadOptions& options = {}) {
  const Scratch scratch;
  RowStream stream(scratch.write("new.csv", bytes), read(trained_on, options), {});
  const std::optional<RowBlock> block = stream.next();
  return block ? values_of(block->table) : "";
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

TEST_CASE("the encoding is fitted on the given rows alone") {
  const Table table = read(pets);
  const Rows train{0, 1, 2, 3};  // Masses 1.5, 4 and 6.5; no green.
  const Rows others{2, 4};
  const auto encoded = [&](Scale scale) {
    const Encoding encoding = fit_encoding(table, train, scale);
    Matrix<double> inputs(others.size(), encoding.inputs.size());
    encode(table, others, encoding.inputs, inputs.view());
    return fmt::format("{:.4g}|{:.4g}", fmt::join(inputs.view().row(0), " "),
                       fmt::join(inputs.view().row(1), " "));
  };
  CHECK(encoded(Scale::none) == "4 0 1|9 0 0");
  CHECK(encoded(Scale::minmax) == "0 -1 1|2 -1 -1");
  CHECK(encoded(Scale::standard) == "0 -0.25 0.25|2.449 -0.25 -0.75");  // 5 / sqrt(12.5 / 3).
  CHECK(balanced_class_weights(table, Rows{0, 1, 3, 4}) == std::vector{2.0, 2.0 / 3});
}

TEST_CASE("clipping holds inputs within three interquartile ranges of the quartiles") {
  const std::string text = "x,y\n1.5,1.5\n2,2\n3,3\n4,4.5\n1000,1000\n";
  const Table table = read(text, {.target = "y"});
  const Rows all{0, 1, 2, 3, 4};
  const Encoding encoding = fit_encoding(table, all, Scale::clipped);
  Matrix<double> inputs(5, 1);
  encode(table, all, encoding.inputs, inputs.view());
  // The quartiles are 2 and 4, so 1000 counts as 10.
  CHECK(inputs[4][0] == doctest::Approx((10 - 4.1) / std::sqrt(47.2 / 5)));
  CHECK(encoding.outputs[0].centre == doctest::Approx(202.2));
  CHECK(has_outliers(table));
  CHECK_FALSE(has_outliers(three_classes()));
}

TEST_CASE("a column of ticks and blanks is an input of 1 and 0") {
  for (const std::string tick : {"Yes", "1"}) {
    const Table table = read(fmt::format("box,y\n{0},a\n,a\n{0},b\n,b\n,b\n", tick));
    const Rows all{0, 1, 2, 3, 4};
    Matrix<double> inputs(5, 1);
    encode(table, all, fit_encoding(table, all, Scale::none).inputs, inputs.view());
    for (const std::uint32_t row : all) CHECK(inputs[row][0] == (row == 0 || row == 2 ? 1 : 0));
  }
}

TEST_CASE("new rows keep training's codes for no value, and its mark where theirs is in doubt") {
  CHECK(streamed("mass,colour\n-999,red\n", pets, {.missing = "-999,?"}) == "nan 2 nan");
  const std::string commas = "w,n,y\n\"2,5\",7,a\n\"1,25\",3,b\n3,5,b\n";
  CHECK(streamed("w,n\n\"2,706\",5\n", commas) == "2.706 5 nan");
  CHECK(streamed("w,n\n\"2,706\",5\n", "w,n,y\n2.5,7,a\n1.25,3,b\n3,5,b\n") == "2706 5 nan");
  CHECK(streamed("w\tn\n7.804\t5\n", "w\tn\ty\n2,5\t7\ta\n1.250\t3\tb\n3\t5\tb\n") == "7804 5 nan");
}

TEST_CASE("new rows are refused where a percent sign has come or gone") {
  const std::string shares = "h,n,y\n20%,7,a\n70%,3,b\n30%,5,b\n";
  CHECK(streamed("h,n\n70%,$5\n0,2\n", shares) == "0.7 5 nan|0 2 nan");
  CHECK_SAYS(message_of([&] { streamed("h,n\n70,5\n", shares); }),
             "had numbers with % in training");
  CHECK_SAYS(message_of([&] { streamed("h,n\n70%,5%\n", shares); }), "had numbers with no sign");
}

TEST_CASE("new rows are matched by name, with unseen and missing values") {
  CHECK(streamed("Colour;extra;mass\nRED;x;2,5\npink;y;NA\n;;\n;z;1\n;;\n") ==
        "2.5 2 nan|nan -1 nan|nan nan nan|1 nan nan");
  CHECK(streamed("mass,colour\n").empty());
  CHECK(streamed("x\n1,5\n\n2,5\n\n", "x,y\n1,a\n3,b\n2,b\n") == "1.5 nan|nan nan|2.5 nan");
  CHECK_SAYS(message_of([] { streamed("id,mass,kind\n1,2,cat\n"); }), "no column \"colour\"");
  CHECK_SAYS(message_of([] { streamed("mass,colour,mass\n1,red,2\n"); }), "several columns");
  CHECK_SAYS(message_of([] { streamed("mass,colour\n1,red\nheavy,red\n"); }),
             "new.csv:3: column \"mass\" is numeric");
}

TEST_CASE("without a header, new rows are matched by position") {
  for (const char* row : {"7,2.5,blue,cat\n", "7,2.5,blue,\n", "7,2.5,blue\n", "2.5,blue\n"}) {
    CHECK(streamed(row) == "2.5 0 nan");
  }
  CHECK(streamed("red\nblue\n", "c,y\nred,a\nblue,b\nred,b\n") == "1 nan|0 nan");
  CHECK_SAYS(message_of([] { streamed("1,2,3,4,5\n"); }), "needs 4, or 3 without the target");
  CHECK_SAYS(message_of([] { streamed("1,5,\n", "0,1.5,2\n1,4,1\n0,3,7\n", {.target = "1"}); }),
             "ends in an empty cell");
}

TEST_CASE("a long file comes in blocks, with its identifiers as they were written") {
  const Scratch scratch;
  const std::string text =
      lines("Key,mass,colour", 10'000, [](int i) { return fmt::format("{0:05},{0},red", i); });
  RowStream stream(scratch.write("new.csv", text), read(pets), {}, "key");
  CHECK(stream.id_name() == "Key");
  size_t rows = 0;
  while (const std::optional<RowBlock> block = stream.next()) {
    CHECK(block->table.rows < 5000);
    CHECK(block->table.row(0)[0] == static_cast<double>(rows));
    rows += block->table.rows;
    CHECK(block->ids.back() == fmt::format("{:05}", rows - 1));
  }
  CHECK(rows == 10'000);
}

}  // namespace mlpsweep::test
