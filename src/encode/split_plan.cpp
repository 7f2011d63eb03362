// The spelling of the `split` setting.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mlpsweep/base/error.hpp"
#include "mlpsweep/base/text.hpp"
#include "mlpsweep/encode/split.hpp"

namespace mlpsweep {
namespace {

constexpr double validation_share_of_folds = 0.2;
constexpr int folds_in_time = 5;
constexpr int most_folds = 100'000;

// Percentages, or fractions of 1.
SplitPlan parse_shares(std::string_view text) {
  std::vector<double> shares;
  for (std::string_view piece : split(text, '/')) {
    if (piece.ends_with('%')) piece.remove_suffix(1);
    shares.push_back(parse_whole<double>(piece).value_or(-1));
  }
  if (shares.size() == 2) shares.insert(shares.begin() + 1, 0);
  if (shares.size() != 3 || !std::ranges::all_of(shares, [](double s) { return s >= 0; })) {
    throw InputError(fmt::format(
        "\"{}\" is not a split; write none, shares like 60/20/20 (train, validation, test) or "
        "80/20 (train, test), cv5, column:NAME, time or time:COLUMN",
        text));
  }
  const double total = std::reduce(shares.begin(), shares.end());
  const double unit = std::abs(total - 1) < 1e-9 ? 1 : 100;
  if (!(std::abs(total - unit) < 1e-9)) {
    throw InputError(fmt::format("the shares in \"{}\" add up to {:g}, not 100", text, total));
  }
  if (shares[0] == 0) throw InputError(fmt::format("\"{}\" leaves no rows to train on", text));
  if (shares[1] + shares[2] == 0) return {};
  return {.method = SplitPlan::Method::shares,
          .validation_share = shares[1] / unit,
          .test_share = shares[2] / unit};
}

}  // namespace

SplitPlan SplitPlan::parse(std::string_view text) {
  text = trim(text);
  const std::string word = lower(text);
  if (word == "none") return {};
  if (constexpr std::string_view prefix = "column:"; word.starts_with(prefix)) {
    const std::string_view name = trim(text.substr(prefix.size()));
    if (name.empty()) throw InputError("\"column:\" needs a column's name after the colon");
    return {.method = Method::column, .column = std::string(name)};
  }
  if (word == "time" || word.starts_with("time:")) {
    const std::string_view name = trim(text.substr(std::min<size_t>(5, text.size())));
    if (name.empty() && word != "time")
      throw InputError("\"time:\" needs a column's name after the colon");
    return {.method = Method::time,
            .validation_share = validation_share_of_folds,
            .folds = folds_in_time,
            .time_column = std::string(name)};
  }
  if (!word.starts_with("cv")) return parse_shares(text);
  const int folds = parse_whole<int>(trim(text.substr(2))).value_or(0);
  if (folds < 2 || folds > most_folds) {
    throw InputError(
        fmt::format("\"{}\" needs from 2 to {} folds, as in cv5", text, with_commas(most_folds)));
  }
  return {.method = Method::cross_validation,
          .validation_share = validation_share_of_folds,
          .folds = folds};
}

std::string SplitPlan::text() const {
  if (method == Method::none) return "none";
  if (method == Method::column) return "column:" + column;
  if (method == Method::time) return time_column.empty() ? "time" : "time:" + time_column;
  if (method == Method::cross_validation) return fmt::format("cv{}", folds);
  return fmt::format("{:.12g}/{:.12g}/{:.12g}", 100 * (1 - validation_share - test_share),
                     100 * validation_share, 100 * test_share);
}

}  // namespace mlpsweep
