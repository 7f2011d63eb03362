#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mlpsweep/base/error.hpp"
#include "mlpsweep/select/answer.hpp"
#include "mlpsweep/select/summary.hpp"
#include "mlpsweep/store/catalog.hpp"

namespace mlpsweep {

namespace h5 {
class File;
}

inline constexpr std::int32_t format_version = 2;

// What the checksum at a file's end says of it.
enum class Seal { absent, intact, broken };

// The file's bytes are not those that were written.
class BrokenSeal : public InputError {
 public:
  using InputError::InputError;
};

// The few columns of /runs that say which unit a row is, and how much of it was kept. They are far
// quicker to read than the whole row.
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

// The rows of /runs that one config has, which are in the order of their units.
struct ConfigRows {
  std::int32_t config = 0;
  size_t begin = 0;
  size_t end = 0;
};

// One results file or part. It stays whole while it is open, even if a launch replaces it. Anything
// wrong with the file is an InputError that names it. Rows are fastest in ascending order.
class Reader {
 public:
  // Reads the whole file to check its seal, unless the caller has done that.
  explicit Reader(const std::string& path, std::optional<Seal> seal = {});
  Reader(Reader&&) noexcept;
  Reader& operator=(Reader&&) noexcept;
  ~Reader();

  const std::string& path() const { return path_; }
  const h5::File& file() const;
  // False if another program has edited the file, which cuts off its seal.
  bool is_sealed() const { return seal_ == Seal::intact; }
  const Catalog& catalog() const { return catalog_; }
  size_t size() const;
  size_t units_with_details() const;

  std::vector<ConfigRows> rows_by_config() const;
  Entry entry(size_t row);
  RunRow run(size_t row);
  std::vector<CurvePoint> curve(const RunRow& run);
  std::vector<double> test_outputs(const RunRow& run);
  std::vector<Array> details(const RunRow& run);

  std::vector<Summary> summary() const;
  // Reads only the column `seconds_mean` of /summary.
  std::vector<double> mean_seconds() const;
  std::optional<Answer> answer() const;

 private:
  struct Tables;

  std::string path_;
  Seal seal_;
  std::unique_ptr<Tables> tables_;
  Catalog catalog_;
};

// A results file, and then the sound parts of it that a running or killed launch has left beside
// it.
std::vector<Reader> open_results(const std::string& path);

}  // namespace mlpsweep
