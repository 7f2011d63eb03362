#include "mlpsweep/store/catalog.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>

namespace mlpsweep {
namespace {

// Sorts `rows`, and of those that `order` finds equal keeps the last. Returns where each went.
template <class Row, class Order>
std::vector<std::int32_t> sort_distinct(std::vector<Row>& rows, Order order) {
  std::vector<const Row*> sorted;
  sorted.reserve(rows.size());
  for (const Row& row : rows) sorted.push_back(&row);
  std::ranges::stable_sort(sorted,
                           [&](const Row* a, const Row* b) { return std::is_lt(order(*a, *b)); });
  std::vector<Row> distinct;
  std::vector<std::int32_t> places(rows.size());
  for (size_t i = 0; i < sorted.size(); ++i) {
    places[static_cast<size_t>(sorted[i] - rows.data())] =
        static_cast<std::int32_t>(distinct.size());
    if (i + 1 == sorted.size() || std::is_neq(order(*sorted[i], *sorted[i + 1])))
      distinct.push_back(*sorted[i]);
  }
  rows = std::move(distinct);
  return places;
}

// Gathers one table of every catalog into `rows`. Returns where each catalog's rows went.
template <class Row, class Order>
std::vector<std::vector<std::int32_t>> unite_table(const std::vector<std::vector<Row>>& tables,
                                                   Order order, std::vector<Row>& rows) {
  for (const std::vector<Row>& table : tables) rows.insert(rows.end(), table.begin(), table.end());
  const std::vector<std::int32_t> places = sort_distinct(rows, order);
  std::vector<std::vector<std::int32_t>> result;
  auto next = places.begin();
  for (const std::vector<Row>& table : tables) {
    result.emplace_back(next, next + std::ssize(table));
    next += std::ssize(table);
  }
  return result;
}

template <class Row>
std::vector<std::vector<Row>> tables_of(std::span<const Catalog* const> catalogs,
                                        std::vector<Row> Catalog::*table) {
  std::vector<std::vector<Row>> tables;
  for (const Catalog* catalog : catalogs) tables.push_back(catalog->*table);
  return tables;
}

std::strong_ordering order_datasets(const Dataset& a, const Dataset& b) {
  return std::tie(a.inputs, a.outputs, a.digest) <=> std::tie(b.inputs, b.outputs, b.digest);
}

std::strong_ordering order_configs(const Config& a, const Config& b) {
  if (a.id == b.id) return std::strong_ordering::equal;
  return a.dataset != b.dataset ? a.dataset <=> b.dataset : compare_settings(a, b);
}

std::strong_ordering order_launches(const Launch& a, const Launch& b) {
  return std::tie(a.started, a.id) <=> std::tie(b.started, b.id);
}

}  // namespace

UnitedCatalog unite(std::span<const Catalog* const> catalogs) {
  UnitedCatalog united;
  Catalog& all = united.catalog;
  const auto datasets =
      unite_table(tables_of(catalogs, &Catalog::datasets), order_datasets, all.datasets);
  std::vector<std::vector<Config>> tables = tables_of(catalogs, &Catalog::configs);
  // One config can be spelt in two ways, as when a split names its column by name or by number. Its
  // copies would then not be sorted together, so they all take the first spelling.
  std::unordered_map<std::int64_t, const Config*> spellings;
  for (size_t i = 0; i < tables.size(); ++i) {
    for (Config& config : tables[i]) {
      config.dataset = datasets[i][static_cast<size_t>(config.dataset)];
      if (const auto [first, is_new] = spellings.try_emplace(config.id, &config); !is_new)
        config = *first->second;
    }
  }
  const auto configs = unite_table(tables, order_configs, all.configs);
  const auto launches =
      unite_table(tables_of(catalogs, &Catalog::launches), order_launches, all.launches);
  for (size_t i = 0; i < catalogs.size(); ++i) {
    united.renumberings.push_back({configs[i], launches[i]});
    for (size_t row = 0; row < launches[i].size(); ++row) {
      Launch& kept = all.launches[static_cast<size_t>(launches[i][row])];
      if (catalogs[i]->launches[row].seconds > kept.seconds) kept = catalogs[i]->launches[row];
    }
  }
  return united;
}

}  // namespace mlpsweep
