#include "mlpsweep/store/merge.hpp"

#include <algorithm>

#include "writer.hpp"

namespace mlpsweep {
namespace {

constexpr size_t rows_between_ticks = 4096;

UnitedCatalog unite_catalogs(const std::vector<Reader>& readers) {
  std::vector<const Catalog*> catalogs;
  catalogs.reserve(readers.size());
  for (const Reader& reader : readers) catalogs.push_back(&reader.catalog());
  return unite(catalogs);
}

auto worth(const Entry& entry) { return std::pair{entry.stop != Stop::failed, entry.trace}; }

}  // namespace

Merge::Merge(std::vector<Reader> readers, Tick tick)
    : readers_(std::move(readers)), tick_(std::move(tick)), united_(unite_catalogs(readers_)) {
  std::vector<size_t> starts{0};
  for (const Reader& reader : readers_) starts.push_back(starts.back() + reader.size());
  picks_.reserve(starts.back());
  for (Place place; place.reader < readers_.size(); ++place.reader) {
    for (place.row = 0; place.row < readers_[place.reader].size(); ++place.row) {
      Entry entry = readers_[place.reader].entry(place.row);
      entry.config = united_.renumberings[place.reader].configs[static_cast<size_t>(entry.config)];
      picks_.push_back({entry, place, place});
      if (place.row % rows_between_ticks == 0) tick_();
    }
  }
  // Each file is in order already, so merge them in pairs, and then pairs of pairs.
  const auto start = [&](size_t reader) {
    return picks_.begin() + static_cast<std::ptrdiff_t>(starts[std::min(reader, readers_.size())]);
  };
  for (size_t width = 1; width < readers_.size(); width *= 2) {
    for (size_t first = 0; first < readers_.size(); first += 2 * width) {
      std::inplace_merge(start(first), start(first + width), start(first + 2 * width),
                         [](const Pick& a, const Pick& b) { return a.entry < b.entry; });
      tick_();
    }
  }
  keep_best_copies();
}

void Merge::keep_best_copies() {
  size_t kept = 0;
  for (const Pick& pick : picks_) {
    if (kept == 0 || picks_[kept - 1].entry != pick.entry) {
      picks_[kept++] = pick;
      continue;
    }
    Pick& best = picks_[kept - 1];
    const Pick with_outputs = best.entry.output_length > 0 ? best : pick;
    if (worth(pick.entry) > worth(best.entry)) best = pick;
    best.outputs = with_outputs.outputs;
    best.entry.output_length = with_outputs.entry.output_length;
  }
  picks_.resize(kept);
}

Run Merge::run(size_t row) {
  const Pick& pick = picks_[row];
  Run run = readers_[pick.run.reader].run(pick.run.row);
  run.config = pick.entry.config;
  run.launch = united_.renumberings[pick.run.reader].launches[static_cast<size_t>(run.launch)];
  return run;
}

std::vector<Summary> Merge::summary() {
  Summariser summariser(catalog().configs);
  for (size_t row = 0; row < size(); ++row) summariser.add(run(row));
  return summariser.finish();
}

std::optional<Answer> Merge::answer() const {
  for (const Reader& reader : readers_) {
    if (std::optional<Answer> answer = reader.answer()) return answer;
  }
  return std::nullopt;
}

void Merge::write(const h5::File& file, const std::optional<Answer>& answer) {
  Extent extent{.runs = size()};
  for (const Pick& pick : picks_) {
    extent.curve_points += static_cast<size_t>(pick.entry.trace_length);
    extent.test_outputs += static_cast<size_t>(pick.entry.output_length);
  }
  Writer writer(file, catalog(), extent);
  size_t bytes_since_tick = 0;
  for (size_t row = 0; row < size(); ++row) {
    const Pick& pick = picks_[row];
    Reader& reader = readers_[pick.run.reader];
    Result result{.run = run(row)};
    result.curve = reader.curve(result.run);
    result.details = reader.details(result.run);
    if (pick.entry.output_length > 0) {
      Reader& holder = readers_[pick.outputs.reader];
      result.test_outputs = holder.test_outputs(holder.run(pick.outputs.row));
    }
    writer.add(result);
    bytes_since_tick += result.bytes();
    if (bytes_since_tick > rows_between_ticks * sizeof(Result) || !result.details.empty()) {
      tick_();
      bytes_since_tick = 0;
    }
  }
  writer.finish(answer);
}

}  // namespace mlpsweep
