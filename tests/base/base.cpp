#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "mlpsweep/base/digest.hpp"
#include "mlpsweep/base/error.hpp"
#include "mlpsweep/base/matrix.hpp"
#include "mlpsweep/base/names.hpp"
#include "mlpsweep/base/packing.hpp"
#include "mlpsweep/base/random.hpp"
#include "mlpsweep/base/text.hpp"

namespace mlpsweep::test {
namespace {

struct Tree {
  std::string name;
  std::vector<double> values;
  std::vector<Tree> branches;

  static void fields(auto&& field) {
    field(Field{"name"}, &Tree::name);
    field(Field{"values"}, &Tree::values);
    field(Field{"branches"}, &Tree::branches);
  }
  bool operator==(const Tree&) const = default;
};

TEST_CASE("records come back from their bytes, and bytes that are cut short are refused") {
  const Tree tree{std::string("a\0b", 3), {1.5, -HUGE_VAL}, {{}, {"é", {7}}}};
  const std::string bytes = Packer().put(42).put(tree).take();
  Unpacker whole(bytes);
  CHECK(whole.get<int>() == 42);
  CHECK(whole.get<Tree>() == tree);
  for (size_t size = 0; size < bytes.size() - sizeof(int); ++size) {
    CHECK_THROWS_AS(Unpacker(std::string_view(bytes).substr(sizeof(int), size)).get<Tree>(),
                    std::length_error);
  }
}

TEST_CASE("split trims its pieces and keeps empty ones") {
  CHECK(split(" a ,\tb c,,\r\n", ',') == std::vector<std::string_view>{"a", "b c", "", ""});
  CHECK(split(" ", ',').empty());
  CHECK(lower("ÉAZ@[") == "Éaz@[");
}

TEST_CASE("a near miss gets the nearest name, and a far one nothing") {
  constexpr auto keys = std::to_array<std::string_view>({"rate", "hidden", "seeds", "seed"});
  CHECK(suggestion("hiden", keys) == "; did you mean \"hidden\"?");
  CHECK(suggestion("SEEED", keys) == "; did you mean \"seed\"?");
  CHECK(suggestion("momentum", keys).empty());
  CHECK(choose("Seeds", keys) == 2);
  CHECK_THROWS_WITH_AS(choose("rat", keys),
                       "\"rat\" is not one of rate, hidden, seeds, seed; did you mean \"rate\"?",
                       InputError);
}

TEST_CASE("counts, sizes and times read well, also where rounding carries") {
  CHECK(counted(1, "unit") == "1 unit");
  CHECK(counted(1234567, "unit") == "1,234,567 units");
  CHECK(bytes_text(999) == "999 B");
  CHECK(bytes_text(999'600) == "1 MB");
  CHECK(bytes_text(1.5e9) == "1.5 GB");
  CHECK(duration_text(0.423) == "0.42 s");
  CHECK(duration_text(9.96) == "10 s");
  CHECK(duration_text(59.6) == "1 min 00 s");
  CHECK(duration_text(3599.6) == "1 h 00 min");
  CHECK(duration_text(18120) == "5 h 02 min");
}

TEST_CASE("problems are listed together, each once") {
  InputErrors errors;
  CHECK_NOTHROW(errors.throw_if_any());
  errors.add("one");
  errors.attempt([] { throw InputError("one"); });
  CHECK_THROWS_WITH(errors.throw_if_any(), "one");
  errors.attempt([] { throw InputError("two"); });
  CHECK_THROWS_WITH(errors.throw_if_any(), "one\ntwo\n2 problems; nothing was run.");
}

TEST_CASE("a digest is XXH3's") { CHECK(digest("") == 0x2d06800538d394c2); }

TEST_CASE_TEMPLATE("every row of a matrix starts on a cache line", T, float, double) {
  for (const size_t columns : {1, 8, 17, 128, 256}) {
    const Matrix<T> matrix(2, columns);
    CHECK(matrix.stride() >= columns);
    CHECK(reinterpret_cast<std::uintptr_t>(matrix[1]) % 64 == 0);
  }
}

// With its state at 0, the stream must be that of Vigna's splitmix64.c.
TEST_CASE("a stream is SplitMix64") {
  Random random(Purpose{}, {});
  CHECK(random.next() == 0xe220a8397b1dcdaf);
  CHECK(random.next() == 0x6e789e6aa1b965f4);
}

TEST_CASE("streams with another purpose, key or order of keys share no numbers") {
  std::set<std::uint64_t> seen;
  for (const Purpose purpose : {Purpose::patterns, Purpose::split, Purpose::weights}) {
    for (std::uint64_t key = 0; key < 100; ++key) {
      for (Random random : {Random(purpose, {key}), Random(purpose, {key / 10, key % 10})}) {
        for (int i = 0; i < 50; ++i) seen.insert(random.next());
      }
    }
  }
  CHECK(seen.size() == 3 * 100 * 2 * 50);
}

TEST_CASE("all 24 orders of four items are equally likely") {
  Random random(Purpose::shuffle, {1});
  std::map<std::array<int, 4>, double> counts;
  for (int trial = 0; trial < 24'000; ++trial) {
    std::array items{0, 1, 2, 3};
    random.shuffle(std::span<int>(items));
    ++counts[items];
  }
  double chi_squared = 0;
  for (const auto& [order, count] : counts) chi_squared += std::pow(count - 1000, 2) / 1000;
  CHECK(counts.size() == 24);
  CHECK(chi_squared < 49.7);  // The 0.1% point for 23 degrees of freedom.
}

}  // namespace
}  // namespace mlpsweep::test
