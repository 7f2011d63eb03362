#include "series.hpp"

#include <bit>
#include <numeric>

#include "mlpsweep/base/random.hpp"

namespace mlpsweep::data {

double mean(Series values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double correlation(Series a, Series b) {
  Tally tally_a;
  Tally tally_b;
  for (size_t i = 0; i < a.size(); ++i) {
    if (std::isnan(a[i] + b[i])) continue;
    tally_a.add(a[i]);
    tally_b.add(b[i]);
  }
  const double mean_a = tally_a.mean();
  const double mean_b = tally_b.mean();
  double products = 0;
  double squares_a = 0;
  double squares_b = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    if (std::isnan(a[i] + b[i])) continue;
    const double x = a[i] - mean_a;
    const double y = b[i] - mean_b;
    products += x * y;
    squares_a += x * x;
    squares_b += y * y;
  }
  const double scale = std::sqrt(squares_a) * std::sqrt(squares_b);
  return scale > 0 ? products / scale : 0;
}

double variance(Series values) {
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return squares / static_cast<double>(values.size());
}

double autocorrelation(Series values) {
  return values.size() < 2 ? 0 : correlation(values.first(values.size() - 1), values.subspan(1));
}

double share_in_order(Series values) {
  double rises = 0;
  double falls = 0;
  for (size_t i = 1; i < values.size(); ++i) {
    rises += values[i] > values[i - 1] ? 1 : 0;
    falls += values[i] < values[i - 1] ? 1 : 0;
  }
  return rises + falls > 0 ? std::max(rises, falls) / (rises + falls) : 1;
}

size_t count_runs(Series values) {
  const auto bits = [&](size_t i) { return std::bit_cast<std::uint64_t>(values[i]); };  // NaN too.
  size_t runs = 0;
  for (size_t i = 0; i < values.size(); ++i) runs += i == 0 || bits(i) != bits(i - 1) ? 1 : 0;
  return runs;
}

std::vector<double> in_order_of(Series keys, Series values) {
  std::vector<std::uint32_t> order = shuffled_places(keys.size());
  std::erase_if(order, [&](std::uint32_t i) { return std::isnan(keys[i]); });
  std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return keys[i]; });
  std::vector<double> ordered(order.size());
  for (size_t i = 0; i < order.size(); ++i) ordered[i] = values[order[i]];
  return ordered;
}

std::vector<std::uint32_t> shuffled_places(size_t count) {
  std::vector<std::uint32_t> places(count);
  std::iota(places.begin(), places.end(), 0);
  Random(Purpose::split, {count}).shuffle(std::span(places));
  return places;
}

}  // namespace mlpsweep::data
