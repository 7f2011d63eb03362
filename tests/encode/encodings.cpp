#include <numeric>

#include "data/files.hpp"
#include "mlpsweep/base/random.hpp"
#include "mlpsweep/encode/encoding.hpp"

namespace mlpsweep::test {
namespace {

using Rows = std::vector<std::uint32_t>;

const std::string pets =
    "id,mass,colour,kind\n1,1.5,red,cat\n2,4,blue,dog\n3,?,red,cat\n4,6.5,red,dog\n5,9,green,dog\n";

// The inputs of `seen`'s rows, under an encoding that was fitted on all of `table`.
Matrix<double> inputs_of(const Table& table, const EncodingOptions& options, const Table& seen) {
  Rows all(table.rows);
  std::iota(all.begin(), all.end(), 0);
  const Encoding encoding = fit_encoding(table, all, options);
  all.resize(seen.rows);
  Matrix<double> inputs(seen.rows, encoding.inputs.size());
  encode(seen, all, encoding.inputs, inputs.view());
  return inputs;
}

}  // namespace

TEST_CASE("the encoding is fitted on the given rows alone") {
  const Table table = read(pets);
  const Rows train{0, 1, 2, 3};  // Masses 1.5, 4 and 6.5; no green.
  const Rows others{2, 4};
  const auto encoded = [&](Scale scale) {
    const Encoding encoding = fit_encoding(table, train, {scale});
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
  const Encoding encoding = fit_encoding(table, all, {Scale::clipped});
  Matrix<double> inputs(5, 1);
  encode(table, all, encoding.inputs, inputs.view());
  // The quartiles are 2 and 4, so 1000 counts as 10.
  CHECK(inputs[4][0] == doctest::Approx((10 - 4.1) / std::sqrt(47.2 / 5)));
  CHECK(encoding.outputs[0].centre == doctest::Approx(202.2));
  CHECK(has_outliers(table));
  CHECK_FALSE(has_outliers(read(pets)));
}

TEST_CASE("a column of ticks and blanks is an input of 1 and 0") {
  for (const std::string tick : {"Yes", "1"}) {
    const Table table = read(fmt::format("box,y\n{0},a\n,a\n{0},b\n,b\n,b\n", tick));
    const Rows all{0, 1, 2, 3, 4};
    Matrix<double> inputs(5, 1);
    encode(table, all, fit_encoding(table, all, {Scale::none}).inputs, inputs.view());
    for (const std::uint32_t row : all) CHECK(inputs[row][0] == (row == 0 || row == 2 ? 1 : 0));
  }
}

TEST_CASE("the robust scale is the mean of a rank's normal score and a softly clipped z-score") {
  // The squares of 0 to 999, in another order. Each row's target is its rank.
  const Table table = read(lines("x,y", 1000, [](int i) {
    return fmt::format("{}.5,{}.5", (i * 7 % 1000) * (i * 7 % 1000), i * 7 % 1000);
  }));
  const Matrix<double> inputs = inputs_of(table, {Scale::robust}, table);
  // From SciPy's norm.ppf and NumPy's mean and std.
  for (const auto& [rank, expected] : {std::pair{100, -1.150}, {500, -0.137}, {900, 1.348}}) {
    const size_t row = static_cast<size_t>(rank) * 143 % 1000;
    REQUIRE(table.row(row)[1] == rank + 0.5);
    CHECK(std::abs(inputs[row][0] - expected) < 0.01);
  }
}

TEST_CASE("a gap gets an input of its own, also in a column that is otherwise constant") {
  const Table table = read(lines("x,k,y", 40, [](int i) {
    const std::string x = i % 4 == 0 ? "" : fmt::to_string(measured(i));
    return fmt::format("{},{},{}", x, i < 39 ? i % 2 == 0 ? "2.5" : "" : "3.5", measured(i + 50));
  }));
  CHECK(inputs_of(table, {Scale::none}, table).columns() == 2);
  const Matrix<double> inputs = inputs_of(table, {.mark_gaps = true}, table);
  REQUIRE(inputs.columns() == 4);
  for (size_t row = 0; row < table.rows; ++row) CHECK(inputs[row][1] == (row % 4 == 0 ? 1 : 0));
  const Encoding early = fit_encoding(table, Rows{1, 2, 3, 5, 6}, {.mark_gaps = true});
  REQUIRE(early.inputs.size() == 2);
  CHECK(early.inputs.back().marks_gap);
}

TEST_CASE("a column that varies by rounding alone cannot throw a prediction off") {
  const auto with_rounding = [](double size) {
    return read(lines("x,sum,y", 50, [&](int i) {
      return fmt::format("{},{},{}", measured(i), 1 + size * measured(i + 100), measured(i + 50));
    }));
  };
  CHECK(inputs_of(with_rounding(1e-16), {Scale::standard}, with_rounding(1e-3)).columns() == 1);
  const Matrix<double> inputs =
      inputs_of(with_rounding(1e-8), {Scale::standard}, with_rounding(1e-3));
  for (size_t row = 0; row < inputs.rows(); ++row) CHECK(std::abs(inputs[row][1]) < 2);
}

TEST_CASE("of a hundred columns, the slope and the valley that make the target are kept") {
  Random random(Purpose::patterns, {});
  const Table table = read(lines("", 200,
                                 [&](int) {
                                   std::vector<double> x(100);
                                   for (double& value : x) value = random.uniform(-1, 1);
                                   return fmt::format("{},{}", fmt::join(x, ","),
                                                      x[7] + 2 * x[60] * x[60] + random.uniform());
                                 }),
                           {.target = "101"});
  Rows all(table.rows);
  std::iota(all.begin(), all.end(), 0);
  const Encoding encoding = fit_encoding(table, all, {.scale = Scale::standard, .keep_columns = 9});
  REQUIRE(encoding.inputs.size() == 2);
  CHECK(encoding.inputs[0].slot == 7);
  CHECK(encoding.inputs[1].slot == 60);
}

}  // namespace mlpsweep::test
