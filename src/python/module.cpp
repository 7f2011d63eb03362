// The module `mlpsweep._core`. analysis/mlpsweep/_core.pyi describes it.
#include <pybind11/stl.h>

#include "mlpsweep/kernels/cpu.hpp"
#include "mlpsweep/search/wording.hpp"
#include "mlpsweep/store/reader.hpp"
#include "mlpsweep/study/version.hpp"
#include "training.hpp"
#include "values.hpp"

namespace mlpsweep::python {
namespace {

// Calls work(the frame, or null for None) with the GIL released.
auto call_without_gil(const py::object& frame, const auto& work) {
  std::optional<BorrowedFrame> borrowed;
  if (!frame.is_none()) borrowed.emplace(frame);
  const py::gil_scoped_release released;
  return work(borrowed ? &borrowed->frame() : nullptr);
}

NewRows new_rows(const Frame* frame, const std::string& path, const Keywords& spelling) {
  NewRows rows{frame, path};
  if (spelling.empty()) return rows;
  Settings settings = settings_of(spelling);
  InputErrors errors;
  reader_settings(filling(rows.spelling, settings, errors));
  reader_settings([&](const Setting& setting, auto) { settings.erase(std::string(setting.name)); });
  for (const auto& other : settings) errors.add(other.first + " is a setting for training");
  errors.throw_if_any();
  return rows;
}

// The groups of a results file that `load`, `curves` and `details` read.
py::dict to_groups(const Results& results) {
  std::vector<RunRow> runs;
  std::vector<CurvePoint> points;
  py::dict details;
  for (const Result& result : results.units) {
    RunRow& run = runs.emplace_back(result.run);
    run.trace_start = std::ssize(points);
    run.trace_length = std::ssize(result.curve);
    points.insert(points.end(), result.curve.begin(), result.curve.end());
    for (const Array& array : result.details) {
      details[py::str(std::to_string(run.id) + '/' + array.path)] =
          py::make_tuple(to_memory(array.values), array.shape, array.whole);
    }
  }
  return py::dict(py::arg("datasets") = to_columns(results.catalog.datasets),
                  py::arg("configs") = to_columns(results.catalog.configs),
                  py::arg("summary") = to_columns(results.summary()),
                  py::arg("runs") = to_columns(runs), py::arg("traces") = to_columns(points),
                  py::arg("details") = details);
}

py::object with_targets(const auto& metrics) {
  py::object record = to_python(metrics);
  if (metrics.task == Task::regress) record["targets"] = to_python(metrics.targets);
  return record;
}

// The names by which new rows are matched. There are none if they are matched by position.
py::list named_columns(const TunedModel& tuned, bool with_targets) {
  const Schema& schema = tuned.answer().model.schema;
  py::list names;
  for (const Column& column : schema.columns) {
    const bool is_read =
        column.role == Role::input || (with_targets && column.role == Role::target);
    if (schema.has_header && is_read) names.append(to_text(column.name));
  }
  return names;
}

void define_watch(py::module_& module) {
  py::class_<Watch>(module, "Watch")
      .def(py::init())
      .def("stop", &Watch::stop)
      .def("warnings", [](const Watch& watch) { return to_python(watch.warnings); })
      .def("reading", [](const Watch& watch) { return to_text(watch.reading); })
      .def("progress", [](const Watch& watch) {
        const auto [done, total, seconds_left] = watch.progress();
        return py::make_tuple(done, total, seconds_left);
      });
}

void define_model(py::module_& module) {
  using Text = const std::string&;
  const auto without_gil = py::call_guard<py::gil_scoped_release>();
  py::class_<TunedModel>(module, "Model")
      .def(py::init([](Text path) {
        const py::gil_scoped_release released;
        std::optional<Answer> answer = Reader(path).answer();
        if (!answer) throw InputError(path + " holds no model");
        return std::make_unique<TunedModel>(*std::move(answer), Results{});
      }))
      .def("save", &TunedModel::save, without_gil)
      .def("text", [](const TunedModel& self) { return to_text(answer_text(self.answer())); })
      .def("names",
           [](const TunedModel& self) { return to_python(self.answer().model.output_names()); })
      .def("columns", &named_columns)
      .def("answer",
           [](const TunedModel& self) {
             py::object record = with_targets(self.answer().selection);
             record["importance"] = to_python(self.answer().importance);
             return record;
           })
      .def("choose",
           [](const TunedModel& self, const std::vector<double>& outputs, double threshold) {
             self.answer().model.check_threshold(threshold);
             std::vector<std::int32_t> classes(outputs.size() / 2);
             for (size_t row = 0; row < classes.size(); ++row) {
               classes[row] = static_cast<std::int32_t>(
                   chosen_class(std::span(outputs).subspan(2 * row, 2), threshold));
             }
             return to_memory(classes);
           })
      .def("predict",
           [](TunedModel& self, const py::object& frame, Text path, const Keywords& spelling,
              std::optional<double> coverage, Watch& watch) {
             return to_memory(call_without_gil(frame, [&](const Frame* rows) {
               return self.predict(new_rows(rows, path, spelling), coverage, watch);
             }));
           })
      .def("score", [](const TunedModel& self, const py::object& frame, Text path,
                       const Keywords& spelling, Watch& watch) {
        return with_targets(call_without_gil(frame, [&](const Frame* rows) {
          return self.score(new_rows(rows, path, spelling), watch);
        }));
      });
}

void define_training(py::module_& module) {
  using Text = const std::string&;
  module.def("run", [](const py::object& frame, const Keywords& keywords, Text job, Text output,
                       Watch& watch) {
    return to_groups(call_without_gil(frame, [&](const Frame* table) {
      return run_sweep({table, keywords, job, output}, watch);
    }));
  });
  module.def("tune", [](const py::object& frame, const Keywords& keywords, Text job, Text output,
                        Text effort, bool plain, Watch& watch) {
    return call_without_gil(frame, [&](const Frame* table) {
      return tune_table({table, keywords, job, output}, {parse_effort(effort), plain}, watch);
    });
  });
}

void raise_input_error(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param)
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    const py::object type = py::module_::import("mlpsweep.errors").attr("InputError");
    PyErr_SetObject(type.ptr(), to_text(error.what()).ptr());
  }
}

}  // namespace
}  // namespace mlpsweep::python

PYBIND11_MODULE(_core, module) {
  using namespace mlpsweep::python;
  mlpsweep::choose_blas_kernels();
  pybind11::register_local_exception_translator(raise_input_error);
  module.attr("version") = mlpsweep::version;
  define_watch(module);
  define_model(module);
  define_training(module);
}
