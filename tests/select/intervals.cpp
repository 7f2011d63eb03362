#include <doctest/doctest.h>

#include <cmath>
#include <vector>

#include "mlpsweep/select/interval.hpp"

using namespace mlpsweep;

TEST_CASE("Wilson's interval is the one that SciPy's binomtest gives") {
  CHECK(wilson_interval(81. / 263, 263).low == doctest::Approx(0.2553).epsilon(1e-4));
  CHECK(wilson_interval(81. / 263, 263).high == doctest::Approx(0.3662).epsilon(1e-4));
  CHECK(wilson_interval(0, 20).high == doctest::Approx(0.1611).epsilon(1e-4));
}

TEST_CASE("three groups of one size get Student's interval with two degrees of freedom") {
  const std::vector<BlockError> groups{{10, 3}, {10, 4}, {10, 5}};
  const double half = 4.302653 * 0.1 / std::sqrt(3);
  CHECK(share_interval(groups).low == doctest::Approx(0.4 - half));
  CHECK(square_interval(groups).high == doctest::Approx(0.4 * std::exp(half / 0.4)));
}

TEST_CASE("one row with most of the error leaves about two degrees of freedom among a hundred") {
  std::vector<BlockError> rows(100, {1, 0});
  rows.front().error = 100;  // The mean and its standard error are both 1.
  CHECK(std::log(square_interval(rows).high) == doctest::Approx(4.2).epsilon(0.03));
}

TEST_CASE("for rare mistakes the gamma bound is Garwood's exact one for a Poisson count") {
  std::vector<BlockError> rows(100'000, {1, 0});
  for (size_t i = 0; i < 10; ++i) rows[i].error = 1;
  CHECK(100'000 * gamma_bound(rows, 1) == doctest::Approx(18.39).epsilon(1e-3));
}
