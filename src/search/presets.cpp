#include "presets.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "mlpsweep/base/text.hpp"
#include "mlpsweep/sweep/recipe.hpp"

namespace mlpsweep {
namespace {

constexpr size_t many_rows = 2'000;
constexpr size_t many_inputs = 60;
constexpr size_t least_projected_inputs = 200;
constexpr size_t least_screened_columns = 30;
constexpr double most_ridge_products = 1e11;  // Multiply-adds in one fit: a second or two.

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
  return keys("scale={} project={} mark-gaps=true look-up-labels=true",
              has_outliers(table) ? "clipped" : "standard", is_wide(table));
}

bool is_plain(const Table& table, const TuneOptions& options) {
  return options.plain || is_wide(table);
}

// After Holzmüller, Grinsztajn and Steinwart (2024), and Gorishniy, Rubachev and Babenko (2022).
// A small table overfits early, so it gets more decay. Among many inputs, most are of little use,
// so they get a stronger gate.
Settings recipe(const Table& table, const TuneOptions& options) {
  const Settings common = keys(
      "trainer=adamw hidden=64 layers=2 init=fan-in rate=0.01 beta2=0.99 decay={} "
      "schedule=cosine batch={} epochs={} patience=20 clamp=true precision=float32",
      table.rows < many_rows ? 0.5
      : table.rows < 10'000  ? 0.1
                             : 0.02,
      batch_for(table), epochs_for(table, 30));
  return over(is_plain(table, options)
                  ? plain_encoding(table)
                  : keys("scale=robust mark-gaps=true embedding=periodic gate={} "
                         "parametrization=capped look-up-labels=true",
                         table.inputs() < many_inputs ? 0.02 : 0.15),
              common);
}

// Sharp waves can single out special values of a number, given the rows to learn them from.
bool has_rows_for_each_number(const Table& table, size_t rows) {
  const auto is_number = [](const Column& c) {
    return c.role == Role::input && c.kind == Kind::number;
  };
  return table.rows >= rows * static_cast<size_t>(std::ranges::count_if(table.columns, is_number));
}

// Each is the recipe with some changes.
std::vector<Settings> variations(const Table& table, Effort effort) {
  const bool is_small = table.rows < many_rows;
  const auto longer = [&](size_t epochs, size_t patience, const Settings& changes) {
    return over(changes, keys("epochs={} patience={}", epochs_for(table, epochs), patience));
  };
  const Settings narrow = keys("hidden=32 rate={} patience=12", is_small ? 0.015 : 0.025);
  const Settings tiny =
      longer(is_small ? 30 : 15, 12, keys("layers=1 embedding=none rate=0.03 decay=0.02"));
  if (effort == Effort::quick) {
    const Settings brief = keys("epochs=20 patience=10 embedding-scale={}",
                                has_rows_for_each_number(table, 1000) ? 2 : 0.3);
    return {is_small ? narrow : over(brief, narrow), over(keys("hidden=8"), tiny)};
  }
  std::vector all{narrow,
                  is_small ? longer(160, 25, keys("decay=0.1 gate=0.07 embedding-scale=1"))
                  : has_rows_for_each_number(table, 200)
                      ? longer(24, 12, keys("embedding-scale=6 gate=0.05"))
                      : keys("rate=0.02"),
                  over(keys("hidden=4,16"), tiny)};
  if (effort == Effort::normal) return all;
  all.insert(all.end(), {Settings{}, keys("gate={}", table.inputs() < many_inputs ? 0.15 : 0.02),
                         keys("embedding=none gate=0.1"), longer(60, 25, keys("dropout=0.25")),
                         longer(60, 25, keys("embedding-scale=2 gate=0.07")),
                         longer(60, 25, keys("rate=0.02 decay={} gate=0.1", is_small ? 1 : 0.2)),
                         longer(100, 30, keys("hidden=128 decay=0.05")),
                         is_small ? longer(300, 100, keys("decay=0.1 embedding-scale=1.5"))
                                  : longer(80, 30, keys("embedding-scale=15 gate=0.1")),
                         over(keys("hidden=2,8,32"), tiny)});
  return all;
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
  std::vector<Settings> presets = variations(table, options.effort);
  if (may_be_sparse(table))
    presets.push_back(keys("keep-columns=16 project=false hidden=32 epochs=100 patience=50"));
  const Settings base = recipe(table, options);
  for (Settings& preset : presets) {
    if (is_plain(table, options)) preset.erase("gate");
    preset = over(preset, base);
  }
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
  const bool is_small = table.rows < many_rows;
  Settings dense;
  if (!is_wide(table) && std::ranges::any_of(table.columns, has_many_labels) &&
      products > most_ridge_products / 100) {
    // Only trainers that take batches can pass over the labels that a row does not have.
    dense = keys(
        "trainer=adamw layers=0 init-scale=0 rate=0.03 schedule=cosine batch={} epochs=15 "
        "patience=5 precision=float32 decay=0.1",
        batch_for(table));
  } else if (table.task == Task::regress && products < most_ridge_products) {
    // Spectra can be flat over six decades of decay before the one that fits, so a search that
    // starts in the middle would never find it. With many rows for each input, decay hardly
    // matters.
    dense = keys("trainer=ridge project=false decay={}", rows < 10 * inputs ? "1e-8..10x10"
                                                         : is_small         ? "1e-8..1x100"
                                                                            : "1e-8,1e-3");
  } else {
    dense =
        keys("trainer=lbfgs layers=0 init-scale=0 epochs={} patience=8 precision=float32 decay={}",
             effort == Effort::quick ? 20 : 40, is_small ? "0.001,0.01,0.1" : "0.0001");
  }
  std::vector presets{over(dense, encoding)};
  if (may_be_sparse(table))
    presets.push_back(over(keys("keep-columns=16 project=false decay=0.001"), presets.front()));
  return presets;
}

Settings rule_preset(const Table& table, Effort effort) {
  const size_t most_steps = effort == Effort::quick ? 30'000 : 100'000;
  return over(keys("trainer=sgd hidden=rule activation=logistic output={} init=shibata rate=32 "
                   "rate-exponent=1 batch=1 epochs={} patience=10 precision=float32",
                   table.task == Task::classify ? "logistic" : "linear",
                   std::clamp<size_t>(most_steps / table.rows, 2, 100)),
              plain_encoding(table));
}

Settings smooth_preset(const Table& table) {
  return over(keys("trainer=lm activation=tanh hidden=10 epochs=150 patience=15"),
              plain_encoding(table));
}

}  // namespace mlpsweep
