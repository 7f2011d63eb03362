#include "model.hpp"

#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/data/stream.hpp"
#include "mlpsweep/model/novelty.hpp"
#include "mlpsweep/search/score.hpp"

namespace mlpsweep::python {
namespace {

constexpr size_t rows_between_stops = 4096;

// Passes the rows to `use` a block at a time, until they end or the watch is stopped.
void for_each_block(const NewRows& rows, const Model& model, Targets targets, Watch& watch,
                    const std::function<void(const Table&)>& use) {
  Novelty novelty(model);
  size_t done = 0;
  const auto take = [&](const Table& block, size_t total) {
    novelty.add(block);
    use(block);
    watch.show({done += block.rows, total, NAN});
  };
  if (rows.frame == nullptr) {
    RowStream stream(rows.path, model.schema, rows.spelling, {}, targets);
    for (std::optional<RowBlock> block; !watch.is_stopped() && (block = stream.next());)
      take(block->table, 0);
  } else {
    Table block = read_rows(*rows.frame, model.schema, targets);
    const std::shared_ptr<const double> all = block.values;
    for (const size_t total = block.rows; done < total && !watch.is_stopped();) {
      block.rows = std::min(rows_between_stops, total - done);
      block.values = {all, all.get() + done * block.width};
      take(block, total);
    }
  }
  watch.warnings = novelty.remarks();
}

}  // namespace

TunedModel::TunedModel(Answer answer, Results search)
    : answer_(std::move(answer)),
      search_(std::move(search)),
      predictor_(answer_.model.members, allowed_cores()) {}

std::vector<double> TunedModel::predict(const NewRows& rows, std::optional<double> coverage,
                                        Watch& watch) {
  const Model& model = answer_.model;
  if (coverage) model.check_interval(*coverage);
  // If another thread is using the kept predictor, a spare one is made. Waiting could last for ever
  // after a fork, since that thread may no longer exist.
  const std::unique_lock lock(predictor_in_use_, std::try_to_lock);
  std::optional<Predictor> spare;
  Predictor& predictor = lock ? predictor_ : spare.emplace(model.members, allowed_cores());

  const size_t width = model.schema.outputs();
  std::vector<double> result;
  if (rows.frame != nullptr) result.reserve(rows.frame->rows * width * (coverage ? 3 : 1));
  for_each_block(rows, model, Targets::skip, watch, [&](const Table& block) {
    const std::vector<double> outputs = predictor.predict(block);
    for (size_t row = 0; row < block.rows; ++row) {
      const auto own = std::span(outputs).subspan(row * width, width);
      result.insert(result.end(), own.begin(), own.end());
      for (size_t k = 0; coverage && k < width; ++k) {
        const auto [low, high] = model.noise.interval(k, block.row(row), own[k], *coverage);
        result.insert(result.end(), {low, high});
      }
    }
  });
  return result;
}

Metrics TunedModel::score(const NewRows& rows, Watch& watch) const {
  Examiner examiner(answer_.model, allowed_cores());
  for_each_block(rows, answer_.model, Targets::read, watch,
                 [&](const Table& block) { examiner.add(block); });
  for (const std::string& remark : examiner.remarks()) watch.warnings.push_back(remark);
  return examiner.metrics();
}

void TunedModel::save(const std::string& path, bool with_search) const {
  const Results nothing;
  mlpsweep::save(with_search ? search_ : nothing, path, answer_);
}

}  // namespace mlpsweep::python
