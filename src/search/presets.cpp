#include "presets.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "mlpsweep/base/text.hpp"

namespace mlpsweep {
namespace {

constexpr size_t least_projected_inputs = 200;
constexpr size_t least_screened_columns = 30;
constexpr double most_ridge_products = 1e11;  // Multiply-adds in one fit: a second or two.
constexpr double few_ridge_products = 1e7;

// From words such as "hidden=64 layers=2".
template <class... Values>
Settings keys(fmt::format_string<Values...> words, Values&&... values) {
  Settings settings;
  const std::string text = fmt::format(words, std::forward<Values>(values)...);
  for (const std::string_view word : split(text, ' ')) {
    const size_t sign = word.find('=');
    settings.emplace(word.substr(0, sign), Given{std::string(word.substr(sign + 1))});
  }
  return settings;
}

bool is_wide(const Table& table) {
  return table.inputs() > std::max(2 * table.rows, least_projected_inputs);
}

// With many rows for each column, a net learns by itself which columns to ignore.
bool may_be_sparse(const Table& table) {
  const auto columns =
      static_cast<size_t>(std::ranges::count(table.columns, Role::input, &Column::role));
  return columns >= least_screened_columns && table.rows < 30 * columns && table.outputs() <= 20;
}

size_t batch_for(const Table& table) {
  return table.rows < 2'000 ? 32 : table.rows < 10'000 ? 64 : 128;
}

// A tiny table has so few steps in an epoch that it needs more epochs.
size_t epochs_for(const Table& table, size_t usual) {
  return usual * std::clamp<size_t>(250 / table.rows, 1, 8);
}

// An encoding that any library can repeat.
Settings plain_encoding(const Table& table) {
  return keys("scale={} project={} mark-gaps=true", has_outliers(table) ? "clipped" : "standard",
              is_wide(table));
}

// After Holzmüller, Grinsztajn and Steinwart (2024), and Gorishniy, Rubachev and Babenko (2022).
Settings recipe(const Table& table, const TuneOptions& options) {
  const Settings common = keys(
      "trainer=adamw hidden=64 layers=2 init=fan-in rate=0.01 beta2=0.99 decay=0.02 "
      "schedule=cosine batch={} epochs={} patience=20 clamp=true precision=float32",
      batch_for(table), epochs_for(table, 30));
  return over(options.plain || is_wide(table)
                  ? plain_encoding(table)
                  : keys("scale=robust mark-gaps=true embedding=periodic gate=0.02 "
                         "parametrization=capped"),
              common);
}

// For trainers with a constant rate, which stop when they no longer gain.
Settings classic_defaults(const Table& table) {
  const size_t rows = table.rows;
  return over(keys("hidden=4..128x2 batch={} epochs={} patience={} decay={} precision=float32",
                   batch_for(table), std::clamp<size_t>(5'000'000 / rows, 20, 300),
                   std::clamp<size_t>(60'000 / rows, 6, 30),
                   rows < 2'000    ? "0.001,0.01"
                   : rows < 20'000 ? "0.0001,0.001"
                                   : "0.00001,0.0001"),
              plain_encoding(table));
}

}  // namespace

Settings over(Settings top, const Settings& base) {
  top.insert(base.begin(), base.end());
  return top;
}

std::vector<Settings> net_presets(const Table& table, const TuneOptions& options) {
  std::vector<Settings> presets;
  const Settings base = recipe(table, options);
  const auto add = [&](const Settings& changes) { presets.push_back(over(changes, base)); };
  add(keys("epochs={}", epochs_for(table, options.effort == Effort::quick ? 30 : 60)));
  add(keys("hidden=8 layers=1 embedding=none"));
  if (may_be_sparse(table)) add(keys("keep-columns=16 project=false hidden=32"));
  return presets;
}

Settings defaults_for(const Settings& own, const Table& table, const TuneOptions& options) {
  const auto trainer = own.find("trainer");
  if (trainer != own.end() && lower(trim(trainer->second.text)) != "adamw")
    return classic_defaults(table);
  return over(own.contains("hidden") ? keys("layers=1") : keys("hidden=4..128x2 layers=1"),
              over(keys("epochs={}", epochs_for(table, 60)), recipe(table, options)));
}

std::vector<Settings> linear_presets(const Table& table, Effort effort) {
  const auto rows = static_cast<double>(table.rows);
  const auto inputs = static_cast<double>(table.inputs());
  const double products = rows * inputs * std::min(rows, inputs);
  const Settings encoding = plain_encoding(table);
  Settings dense;
  if (table.task == Task::regress && products < most_ridge_products) {
    // Spectra can be flat over six decades of decay before the one that fits, so a search that
    // starts in the middle would never find it.
    const bool tries_all = products < few_ridge_products || rows < 10 * inputs;
    dense = keys("trainer=ridge project=false decay={}",
                 tries_all ? effort == Effort::quick ? "1e-8..1x100" : "1e-8..10x10" : "1e-8,1e-3");
  } else {
    dense =
        keys("trainer=lbfgs layers=0 init-scale=0 epochs=40 patience=8 precision=float32 decay={}",
             rows < 2'000 ? "0.001,0.01,0.1" : "0.00001,0.001");
  }
  std::vector presets{over(dense, encoding)};
  if (may_be_sparse(table))
    presets.push_back(over(keys("keep-columns=16 project=false decay=0.001"), presets.front()));
  return presets;
}

Settings rule_preset(const Table& table, Effort effort) {
  const size_t most_steps = effort == Effort::quick ? 50'000 : 200'000;
  return over(keys("trainer=sgd hidden=rule activation=logistic output={} init=shibata rate=32 "
                   "rate-exponent=1 batch=1 epochs={} patience=10 precision=float32",
                   table.task == Task::classify ? "logistic" : "linear",
                   std::clamp<size_t>(most_steps / table.rows, 3, 100)),
              plain_encoding(table));
}

Settings smooth_preset(const Table& table) {
  return over(keys("trainer=lm activation=tanh hidden=10 epochs=300 patience=15"),
              plain_encoding(table));
}

}  // namespace mlpsweep
