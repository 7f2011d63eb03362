// New rows for a trained net.
#include "files.hpp"
#include "mlpsweep/base/random.hpp"
#include "mlpsweep/data/frame.hpp"
#include "mlpsweep/h5/records.hpp"

namespace mlpsweep::test {
namespace {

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
  CHECK_SAYS(message_of([&] { streamed("h,n\n70,5\n", shares); }), "has numbers with %");
  CHECK_SAYS(message_of([&] { streamed("h,n\n70%,5%\n", shares); }), "has numbers with no sign");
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
  CHECK_SAYS(
      message_of([] { streamed("0,1\n4,5\n", "0,1,y\n1.5,2,p\n3,7,q\n", {.header = "true"}); }),
      "--header true");
  CHECK(streamed(",a,b\n1,4,5\n", "w,1.5,2,p\nx,3,7,q\nv,1,1,p\nu,2,2,q\nt,5,1,p\n") == "4 5 nan");
  CHECK(streamed("red\nblue\n", "c,y\nred,a\nblue,b\nred,b\n") == "1 nan|0 nan");
  CHECK_SAYS(message_of([] { streamed("1,2,3,4,5\n"); }), "needs 4, or 3 without the target");
  CHECK_SAYS(message_of([] { streamed("1,5,\n", "0,1.5,2\n1,4,1\n0,3,7\n", {.target = "1"}); }),
             "ends in an empty cell");
}

TEST_CASE("no row of words is taken for a header or a title") {
  const std::string words = lines("", 24, [](int i) {
    return fmt::format("{},{},{},{}", i % 2 == 0 ? "red" : "blue", i % 3 == 0 ? "big" : "small",
                       i % 4 < 2 ? "flat" : "round", i % 5 == 0 ? "yes" : "no");
  });
  CHECK(streamed("pink,huge,oval\nred,big,flat\nred,,\n", words) ==
        "-1 -1 -1 nan|1 0 0 nan|1 nan nan nan");
  CHECK(streamed("red,,\nblue,small,round\n", words) == "1 nan nan nan|0 1 1 nan");
  CHECK(streamed("red,,\n", words) == "1 nan nan nan");
}

TEST_CASE("True and False are 1 and 0, whichever training had") {
  const std::string words = "b,x,y\nTrue,1.5,p\nFalse,2,q\nFalse,7,p\n";
  CHECK(streamed("b,x\n1,2\n0,2\nyes,2\n1.0,2\n2,2\n", words) ==
        "1 2 nan|0 2 nan|1 2 nan|1 2 nan|-1 2 nan");
  const std::string digits = "b,x,y\n1,1.5,p\n0,2,q\n0,7,p\n";
  CHECK(streamed("b,x\nTRUE,2\nfalse,2\n", digits) == "1 2 nan|0 2 nan");
  CHECK_SAYS(message_of([&] { streamed("b,x\n1,true\n", digits); }), "\"x\" is numeric");
}

TEST_CASE("under a stored schema a row reads as in training, whatever rows are around it") {
  const std::vector<std::vector<std::string>> choices{{"red", "Red", "blue", "", "NA"},
                                                      {"2", "3", "3.0", "5more"},
                                                      {"00717", "09558", "10001", ""},
                                                      {"3.1", "3.10", "3.1.2"},
                                                      {"EU", "NA", "AS"},
                                                      {"x", ""},
                                                      {"-999", "1.5", "2.25", "?", "-"},
                                                      {"5%", "0", "12.5%"},
                                                      {"p", "q"}};
  const Scratch scratch;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Random random(Purpose::patterns, {seed});
    std::vector<std::string> rows(60);
    for (std::string& row : rows) {
      for (const auto& cells : choices) row += cells[random.below(cells.size())] + ',';
      row.pop_back();
    }
    const std::string header = "colour,doors,zip,version,region,tick,mass,share,y";
    const Table table = read(lines(header, 60, [&](int i) { return rows[i]; }));
    REQUIRE(table.width == choices.size());
    const h5::File file = h5::File::create(scratch.path(fmt::format("{}.h5", seed)));
    write_schema(file, table);
    const Schema schema = read_schema(file);
    for (int trial = 0; trial < 20; ++trial) {
      std::vector<size_t> some(1 + random.below(6));
      for (size_t& row : some) row = random.below(rows.size());
      const std::string text = lines(trial % 2 == 0 ? header : "", static_cast<int>(some.size()),
                                     [&](int i) { return rows[some[i]]; });
      CAPTURE(text);
      const auto block =
          RowStream(scratch.write("new.csv", text), schema, {}, {}, Targets::read).next();
      REQUIRE(block.value_or(RowBlock()).table.rows == some.size());
      for (size_t i = 0; block && i < some.size(); ++i)
        CHECK(fmt::format("{}", block->table.row(i)) == fmt::format("{}", table.row(some[i])));
    }
  }
}

TEST_CASE("a stored schema holds no cell of a group, and one that makes no sense is refused") {
  const Scratch scratch;
  int files = 0;
  const auto stored = [&](const std::function<void(Schema&)>& spoil) {
    Schema schema = read(pets, {.group = "colour"});
    spoil(schema);
    const h5::File file = h5::File::create(scratch.path(fmt::format("{}.h5", ++files)));
    write_schema(file, schema);
    return read_schema(file);
  };
  const Schema sound = stored([](Schema& schema) { schema.columns[2].levels = {"red"}; });
  CHECK(sound.columns[2].levels.empty());
  CHECK(sound.columns[3].levels == std::vector<std::string>{"cat", "dog"});
  CHECK_THROWS_AS(stored([](Schema& schema) { schema.columns[1].slot = 7; }), h5::Error);
  CHECK_THROWS_AS(stored([](Schema& schema) { schema.columns[1].slot = -1; }), h5::Error);
  CHECK_THROWS_AS(stored([](Schema& schema) { schema.columns.pop_back(); }), h5::Error);
  CHECK_THROWS_AS(stored([](Schema& schema) { schema.task = Task::regress; }), h5::Error);
  CHECK_THROWS_AS(stored([](Schema& schema) { schema.columns[3].levels = {}; }), h5::Error);
  CHECK_THROWS_AS(stored([](Schema& schema) { schema.dependence.column = 4; }), h5::Error);
}

TEST_CASE("columns in memory give the table and the new rows that their CSV gives") {
  constexpr int rows = 200;
  const std::vector<std::string> colours{"red", "unused", "Blue", "blue"};
  std::vector<double> cells;  // Row by row, so each column has a stride.
  const std::string text = lines("day,x,colour,y", rows, [&](int i) {
    const int colour = std::array{0, 3, 3, 2, -1}.at(i * i % 7 % 5);
    const double x = i % 17 == 0 ? NAN : measured(i);
    cells.insert(cells.end(),
                 {1704067200.0 + 60 * i, x, 1.0 * colour, 40 * std::sin(i / 20.0) + measured(i)});
    return fmt::format("2024-01-01 {:02}:{:02},{},{},{}", i / 60, i % 60, x,
                       colour < 0 ? "" : colours[colour], cells.back());
  });
  using enum FrameColumn::Type;
  Frame frame{.rows = rows,
              .columns = {{"day", dates, cells.data(), 4},
                          {"x", numbers, &cells[1], 4},
                          {"colour", labels, &cells[2], 4, colours},
                          {"y", numbers, &cells[3], 4}}};
  const Table expected = read(text);
  const Table table = read_table(frame, {});
  CHECK(expected.dependence.cause == Dependence::Cause::order);
  CHECK(table.digest == expected.digest);
  CHECK(describe(table) == describe(expected));
  std::ranges::reverse(frame.columns);
  CHECK(values_of(read_rows(frame, expected, Targets::read)) == values_of(expected));
  cells[2] = 4;
  CHECK_SAYS(message_of([&] { read_rows(frame, expected); }), "row 1 of column \"colour\"");
  const std::vector<double> codes{0, 1, 0, 1, 0, 1};
  const Frame digits{
      .rows = 6,
      .columns = {{"c", labels, codes.data(), 1, {"7", "NA"}}, {"y", numbers, codes.data()}}};
  CHECK(read_table(digits, {}).columns[0].levels == std::vector<std::string>{"7", "NA"});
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
