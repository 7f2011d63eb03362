// New rows for a trained net.
#include "files.hpp"
#include "mlpsweep/data/stream.hpp"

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
