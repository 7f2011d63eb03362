#include "mlpsweep/select/bootstrap.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "mlpsweep/base/random.hpp"

namespace mlpsweep::test {
namespace {

// Candidates on blocks of one row, whose loss is their error.
CorrectedScore corrected(const std::vector<std::vector<double>>& errors) {
  std::vector<std::vector<Score>> sums;
  for (const std::vector<double>& own : errors) {
    sums.emplace_back();
    for (const double error : own) sums.back().push_back({error, error, error});
  }
  return {sums, std::vector<double>(errors.front().size(), 1)};
}

std::vector<double> coin_tosses(std::uint64_t seed, size_t count, double chance) {
  Random random(Purpose::patterns, {seed});
  std::vector<double> tosses(count);
  for (double& toss : tosses) toss = random.uniform() < chance ? 1 : 0;
  return tosses;
}

}  // namespace

TEST_CASE("a candidate that is better on every block keeps its own mean") {
  const CorrectedScore score = corrected({{5, 6, 7, 9}, {1, 2, 3, 6}});
  CHECK(score.mean().error == doctest::Approx(3));
  CHECK(score.share(2, 1) == 1);
}

TEST_CASE("the picks that a block scores are those of all 256 resamples of four blocks") {
  const std::vector<std::vector<double>> errors{{0, 1, 5, 2.5}, {3, 2, 0.5, 1.2}};
  std::array<double, 4> missed{};
  std::array<double, 4> second_picked{};
  for (size_t draws = 0; draws < 256; ++draws) {
    const std::array drawn{draws % 4, draws / 4 % 4, draws / 16 % 4, draws / 64};
    double gap = 0;
    for (const size_t block : drawn) gap += errors[0][block] - errors[1][block];
    for (size_t block = 0; block < 4; ++block) {
      if (std::ranges::count(drawn, block) > 0) continue;
      missed[block] += 1;
      second_picked[block] += gap > 0 ? 1 : 0;
    }
  }
  const CorrectedScore score = corrected(errors);
  // About 190 of 600 resamples miss a block, so a share has a standard error of at most 0.036.
  for (size_t block = 0; block < 4; ++block)
    CHECK(std::abs(score.share(block, 1) - second_picked[block] / missed[block]) < 0.1);
}

TEST_CASE("the best of fifty coins looks good, and is corrected to chance") {
  double flattering = 0;
  double honest = 0;
  for (std::uint64_t trial = 0; trial < 30; ++trial) {
    std::vector<std::vector<double>> errors;
    double least = 1;
    for (std::uint64_t coin = 0; coin < 50; ++coin) {
      errors.push_back(coin_tosses(50 * trial + coin, 100, 0.5));
      least = std::min(least, static_cast<double>(std::ranges::count(errors.back(), 1)) / 100);
    }
    flattering += least / 30;
    honest += corrected(errors).mean().error / 30;
  }
  CHECK(flattering < 0.41);
  CHECK(std::abs(honest - 0.5) < 0.02);
}

TEST_CASE("one candidate's interval is as wide as the binomial's over the missed rows") {
  const CorrectedScore score = corrected({coin_tosses(0, 1000, 0.3)});
  const double share = score.mean().error;
  // A resample misses 368 of 1,000 rows, drawn without replacement.
  const double half = 1.96 * std::sqrt(share * (1 - share) / 368 * (1 - 0.368));
  CHECK(std::abs(score.error_interval().high - share - half) < 0.15 * half);
  CHECK(std::abs(share - score.error_interval().low - half) < 0.15 * half);
}

TEST_CASE("a wide gap is a clear win, and a toss-up is none") {
  const CorrectedScore good = corrected({coin_tosses(1, 300, 0.1)});
  CHECK(good.beats(corrected({coin_tosses(2, 300, 0.4)}), &Score::error));
  CHECK_FALSE(good.beats(corrected({coin_tosses(3, 300, 0.1)}), &Score::error));
  CHECK_FALSE(good.beats(good, &Score::error));
}

}  // namespace mlpsweep::test
