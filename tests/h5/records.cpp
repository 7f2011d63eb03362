#include "mlpsweep/h5/records.hpp"

#include <doctest/doctest.h>

#include "support/scratch.hpp"

using namespace mlpsweep;

namespace {

struct Old {
  std::int64_t count = 0;
  std::string label;

  static void fields(auto&& field) {
    field(Field{"count", "A number."}, &Old::count);
    field(Field{"long-label", "A text."}, &Old::label);
  }
};

struct New : Old {
  double added = 1.5;

  static void fields(auto&& field) {
    Old::fields(field);
    field(Field{"added", "Old files lack it."}, &New::added);
  }
};

}  // namespace

TEST_CASE("a table of several windows reads back in any order, and an absent column as declared") {
  const test::Scratch scratch;
  std::vector<Old> rows(2 * h5::window_rows + 1);
  for (size_t i = 0; i < rows.size(); ++i)
    rows[i] = {static_cast<std::int64_t>(i) << 32, "größe " + std::to_string(i)};
  h5::write_table(h5::File::create(scratch.path("t.h5")), "table", rows);

  const h5::File file = h5::File::open(scratch.path("t.h5"));
  CHECK(file.group("table").names() == std::vector<std::string>{"count", "long_label", "row"});
  h5::TableReader<New> table(file, "table");
  REQUIRE(table.size() == rows.size());
  for (const size_t i : {rows.size() - 1, size_t{0}, h5::window_rows - 1, h5::window_rows}) {
    CHECK(table.at(i).count == rows[i].count);
    CHECK(table.at(i).label == rows[i].label);
    CHECK(table.at(i).added == 1.5);
  }
  CHECK_THROWS_AS(table.at(rows.size()), h5::Error);
  CHECK(h5::read_table<Old>(file, "absent").empty());
}

TEST_CASE("a column that is shorter than its table is an error") {
  const test::Scratch scratch;
  const h5::File file = h5::File::create(scratch.path("t.h5"));
  const h5::Group group = file.create_group("table");
  h5::create_axis(group, "row", 3);
  group.create<std::int64_t>("count", {2});
  CHECK_THROWS_WITH(h5::read_table<Old>(file, "table"), "a dataset is shorter than it should be");
}

TEST_CASE("a file that cannot be created fails in the system's words") {
  const test::Scratch scratch;
  CHECK_THROWS_WITH(h5::File::create(scratch.path("absent/t.h5")), "No such file or directory");
}
