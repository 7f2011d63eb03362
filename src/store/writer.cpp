#include "writer.hpp"

#include "answer_groups.hpp"
#include "arrays.hpp"
#include "mlpsweep/store/reader.hpp"

namespace mlpsweep {

Writer::Writer(const h5::File& file, const Catalog& catalog, const Extent& extent)
    : file_(file),
      runs_(file, "runs", extent.runs),
      traces_(file, "traces", extent.curve_points),
      summariser_(catalog.configs) {
  h5::write_table(file, "datasets", catalog.datasets);
  h5::write_table(file, "configs", catalog.configs);
  h5::declare_absent_values<Config>(file.group("configs"));
  h5::write_table(file, "launches", catalog.launches);
  if (extent.test_outputs > 0) outputs_.emplace(file, "outputs", extent.test_outputs);
}

void Writer::add(const Result& result) {
  RunRow run = result.run;
  run.trace_start = static_cast<std::int64_t>(traces_.size());
  run.trace_length = std::ssize(result.curve);
  run.output_start = outputs_ ? static_cast<std::int64_t>(outputs_->size()) : 0;
  run.output_length = std::ssize(result.test_outputs);
  runs_.add(run);
  summariser_.add(run);
  for (const CurvePoint& point : result.curve) traces_.add(point);
  for (const double value : result.test_outputs) outputs_->add({value});
  if (result.details.empty()) return;
  if (!details_) details_ = file_.create_group("details");
  write_arrays(details_->create_group(std::to_string(run.id)), result.details);
}

void Writer::finish(const std::optional<Answer>& answer) {
  h5::write_table(file_, "summary", summariser_.finish());
  // Only the model's layout is new in format 2.
  file_.set_attribute("format_version", answer ? format_version : 1);
  if (answer) write_answer(file_, *answer);
}

void write_results(const h5::File& file, const Results& results,
                   const std::optional<Answer>& answer) {
  Extent extent{.runs = results.units.size()};
  for (const Result& result : results.units) {
    extent.curve_points += result.curve.size();
    extent.test_outputs += result.test_outputs.size();
  }
  Writer writer(file, results.catalog, extent);
  for (const Result& result : results.units) writer.add(result);
  writer.finish(answer);
}

}  // namespace mlpsweep
