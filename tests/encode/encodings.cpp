#include <numeric>

#include "data/files.hpp"
#include "mlpsweep/encode/encoding.hpp"

namespace mlpsweep::test {
namespace {

using Rows = std::vector<std::uint32_t>;

const std::string pets =
    "id,mass,colour,kind\n1,1.5,red,cat\n2,4,blue,dog\n3,?,red,cat\n4,6.5,red,dog\n5,9,green,dog\n";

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
  CHECK_FALSE(has_outliers(three_classes()));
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

}  // namespace mlpsweep::test
