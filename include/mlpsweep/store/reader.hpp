#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mlpsweep/base/error.hpp"
#include "mlpsweep/select/answer.hpp"
#include "mlpsweep/select/summary.hpp"
#include "mlpsweep/store/catalog.hpp"

namespace mlpsweep {

inline constexpr std::int32_t format_version = 1;

// Called every few milliseconds during long work, so that the caller's own work can go on.
using Tick = std::function<void()>;

// The file's bytes are not those that were written.
class BrokenSeal : public InputError {
 public:
  using InputError::InputError;
};

// As much of a run as tells which unit it is and how much of it was kept.
struct Entry : Unit {
  Stop stop = Stop::failed;
  Trace trace = Trace::none;
  std::int64_t trace_length = 0;
  std::int64_t output_length = 0;

  static void fields(auto&& field) {
    field(Field{"config"}, &Entry::config);
    field(Field{"split"}, &Entry::split);
    field(Field{"fold"}, &Entry::fold);
    field(Field{"seed"}, &Entry::seed);
    field(Field{.name = "stop", .coded = true}, &Entry::stop);
    field(Field{.name = "trace", .coded = true}, &Entry::trace);
    field(Field{"trace_length"}, &Entry::trace_length);
    field(Field{"output_length"}, &Entry::output_length);
  }
};

// One results file or part. It stays whole while it is open, even if a job replaces it. Anything
// wrong with the file is an InputError that names it. Rows are fastest in ascending order.
class Reader {
 public:
  explicit Reader(
      const std::string& path, const Tick& tick = [] {});
  Reader(Reader&&) noexcept;
  Reader& operator=(Reader&&) noexcept;
  ~Reader();

  const std::string& path() const { return path_; }
  const Catalog& catalog() const { return catalog_; }
  size_t size() const;

  Entry entry(size_t row);
  Run run(size_t row);
  std::vector<CurvePoint> curve(const Run& run);
  std::vector<double> test_outputs(const Run& run);
  std::vector<Array> details(const Run& run);

  std::vector<Summary> summary() const;
  std::optional<Answer> answer() const;

 private:
  struct Tables;

  std::string path_;
  std::unique_ptr<Tables> tables_;
  Catalog catalog_;
};

// A results file, and then the sound parts that a running or killed job has left beside it.
std::vector<Reader> open_results(const std::string& path);

}  // namespace mlpsweep
