#include "../../src/train/line_search.hpp"

#include <doctest/doctest.h>

#include <functional>

namespace mlpsweep::test {
namespace {

using Line = std::function<LinePoint(double)>;

TEST_CASE("a line search meets the strong Wolfe conditions from any first step") {
  // The first is function 1 of Moré and Thuente (1994). The last overflows far from the start.
  const Line lines[] = {
      [](double a) {
        return LinePoint{a, -a / (a * a + 2), (a * a - 2) / std::pow(a * a + 2, 2)};
      },
      [](double a) {
        return LinePoint{a, std::pow(a - 30, 4), 4 * std::pow(a - 30, 3)};
      },
      [](double a) {
        return LinePoint{a, std::exp(a) - 9 * a, std::exp(a) - 9};
      }};
  for (const Line& line : lines) {
    for (const double first : {1e-3, 0.1, 10.0, 1e3}) {
      CAPTURE(first);
      const LinePoint start = line(0);
      const LinePoint found = search_line(start, first, line).value_or(start);
      CHECK(found.value <= start.value + 1e-4 * found.step * start.slope);
      CHECK(std::abs(found.slope) <= 0.9 * std::abs(start.slope));
    }
  }
}

TEST_CASE("at a kink a line search ends on its lowest point, and on a rise it finds nothing") {
  double last = 0;
  const Line kink = [&](double a) {
    return LinePoint{last = a, std::abs(a - 1), a < 1 ? -1.0 : 1.0};
  };
  const LinePoint found = search_line(kink(0), 0.3, kink).value_or(LinePoint{});
  CHECK(found.step == doctest::Approx(1).epsilon(1e-3));
  CHECK(found.step == last);
  CHECK_FALSE(search_line({0, 0, -1}, 1, [](double a) { return LinePoint{a, a, 1}; }));
}

}  // namespace
}  // namespace mlpsweep::test
