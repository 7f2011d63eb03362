#include "mlpsweep/store/merge.hpp"

#include <algorithm>

#include "mlpsweep/store/results.hpp"
#include "writer.hpp"

namespace mlpsweep {
namespace {

constexpr size_t rows_in_a_step = 16384;
constexpr double effort_in_a_step = 1e6;

UnitedCatalog unite_catalogs(const std::vector<Reader>& readers) {
  std::vector<const Catalog*> catalogs;
  catalogs.reserve(readers.size());
  for (const Reader& reader : readers) catalogs.push_back(&reader.catalog());
  return unite(catalogs);
}

}  // namespace

// Goes through the units in order. For each config in turn, it keeps the files' stretches of that
// config in a heap, by their next unit.
class Merge::Walk {
 public:
  explicit Walk(Merge& merge) : readers_(merge.readers_) {
    for (size_t reader = 0; reader < readers_.size(); ++reader) {
      const std::vector<std::int32_t>& configs = merge.united_.renumberings[reader].configs;
      for (const ConfigRows& rows : readers_[reader].rows_by_config()) {
        Cursor& cursor = waiting_.emplace_back(Cursor{{}, {reader, rows.begin}, rows.end});
        cursor.entry.config = configs[static_cast<size_t>(rows.config)];
      }
    }
    std::ranges::sort(waiting_, is_later);
  }

  std::optional<Pick> next() {
    if (heap_.empty()) begin_config();
    if (heap_.empty()) return std::nullopt;
    Pick best = take();
    while (!heap_.empty() && heap_.front().entry == best.entry) {
      const Pick copy = take();
      const Pick with_outputs = best.entry.output_length > 0 ? best : copy;
      if (worth(copy.entry) > worth(best.entry)) best = copy;
      best.outputs = with_outputs.outputs;
      best.entry.output_length = with_outputs.entry.output_length;
    }
    return best;
  }

 private:
  struct Cursor {
    Entry entry;  // Its config is numbered as in the united catalog.
    Place place;
    size_t end = 0;
  };

  static constexpr auto is_later = [](const Cursor& a, const Cursor& b) {
    const auto order = a.entry <=> b.entry;
    return std::is_eq(order) ? a.place.reader > b.place.reader : std::is_gt(order);
  };

  void begin_config() {
    while (!waiting_.empty() &&
           (heap_.empty() || waiting_.back().entry.config == heap_.front().entry.config)) {
      heap_.push_back(waiting_.back());
      waiting_.pop_back();
      read_last();
    }
  }

  Pick take() {
    std::ranges::pop_heap(heap_, is_later);
    Cursor& cursor = heap_.back();
    const Pick pick{cursor.entry, cursor.place, cursor.place};
    ++cursor.place.row < cursor.end ? read_last() : heap_.pop_back();
    return pick;
  }

  // Reads the row of the cursor at the heap's end, and moves the cursor to where it belongs.
  void read_last() {
    Cursor& cursor = heap_.back();
    const std::int32_t config = cursor.entry.config;
    cursor.entry = readers_[cursor.place.reader].entry(cursor.place.row);
    cursor.entry.config = config;
    std::ranges::push_heap(heap_, is_later);
  }

  std::vector<Reader>& readers_;
  std::vector<Cursor> waiting_;  // The next config's are last.
  std::vector<Cursor> heap_;
};

Merge::Merge(std::vector<Reader> readers)
    : readers_(std::move(readers)), united_(unite_catalogs(readers_)) {}

RunRow Merge::run_of(const Pick& pick) {
  RunRow run = readers_[pick.run.reader].run(pick.run.row);
  run.config = pick.entry.config;
  run.launch = united_.renumberings[pick.run.reader].launches[static_cast<size_t>(run.launch)];
  return run;
}

Result Merge::result_of(const Pick& pick) {
  Reader& reader = readers_[pick.run.reader];
  Result result{.run = run_of(pick)};
  result.curve = reader.curve(result.run);
  result.details = reader.details(result.run);
  if (pick.entry.output_length > 0) {
    Reader& holder = readers_[pick.outputs.reader];
    result.test_outputs = holder.test_outputs(holder.run(pick.outputs.row));
  }
  return result;
}

void Merge::for_each_run(const std::function<void(const RunRow&)>& visit) {
  for (Walk walk(*this); const std::optional<Pick> pick = walk.next();) visit(run_of(*pick));
}

std::vector<Summary> Merge::summary() {
  Summariser summariser(catalog().configs);
  for_each_run([&](const RunRow& run) { summariser.add(run); });
  return summariser.finish();
}

std::optional<Answer> Merge::answer() const {
  for (const Reader& reader : readers_) {
    if (std::optional<Answer> answer = reader.answer()) return answer;
  }
  return std::nullopt;
}

Steps Merge::write(const h5::File& file, const std::optional<Answer>& answer) {
  Walk counting(*this);
  Walk copying = counting;
  Extent extent;
  for (std::optional<Pick> pick = counting.next(); pick; pick = counting.next()) {
    extent.curve_points += static_cast<size_t>(pick->entry.trace_length);
    extent.test_outputs += static_cast<size_t>(pick->entry.output_length);
    if (++extent.runs % rows_in_a_step == 0) co_yield Steps::Pause{};
  }
  Writer writer(file, catalog(), extent);
  double effort = 0;
  for (std::optional<Pick> pick = copying.next(); pick; pick = copying.next()) {
    const Result result = result_of(*pick);
    writer.add(result);
    effort += effort_of(result);
    if (effort < effort_in_a_step) continue;
    effort = 0;
    co_yield Steps::Pause{};
  }
  writer.finish(answer);
}

}  // namespace mlpsweep
