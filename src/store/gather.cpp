#include "mlpsweep/store/gather.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <list>
#include <map>
#include <set>

#include "draft.hpp"
#include "mlpsweep/store/output.hpp"

namespace mlpsweep {
namespace {

// An open file takes a megabyte or two.
constexpr size_t most_open_files = 32;

// Keeps the number of open files small. Whenever too many have been added, it merges them into one
// temporary file. It gives back a few files that hold the same units.
class Funnel {
 public:
  explicit Funnel(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void add(Reader file) {
    if (open_.size() == most_open_files) fold();
    open_.push_back(std::move(file));
  }

  std::vector<Reader> finish() {
    while (!folded_.empty()) {
      fold();
      for (const Draft& draft : std::exchange(folded_, {})) add(Reader(draft.path(), Seal::intact));
    }
    return std::move(open_);
  }

 private:
  void fold() {
    Draft& draft = folded_.emplace_back(folder_);
    const std::optional<Answer> no_answer;
    Merge(std::exchange(open_, {})).write(draft.file(), no_answer).finish();
    draft.close();
  }

  std::filesystem::path folder_;
  std::vector<Reader> open_;
  std::list<Draft> folded_;
};

// Checks that the files agree on the contents of their data files, and notes which kernels they ran
// with. `run` checks the same between itself and its output.
class Agreement {
 public:
  void check(const Reader& file, InputErrors& errors) {
    for (const Launch& launch : file.catalog().launches) {
      if (launch.units_run > 0) kernels_.insert(launch.kernels);
    }
    for (const Dataset& now : file.catalog().datasets) {
      const auto then = by_path_.find(now.path);
      if (!digests_.contains(now.digest) && then != by_path_.end() &&
          then->second.file_digest != now.file_digest) {
        errors.add(fmt::format("{} and {} ran on different contents of {}; run one of them again",
                               then->second.results, file.path(), now.path));
      }
    }
    for (const Dataset& now : file.catalog().datasets) {
      by_path_.try_emplace(now.path, Use{now.file_digest, file.path()});
      digests_.insert(now.digest);
    }
  }

  const std::set<std::string>& kernels() const { return kernels_; }

 private:
  struct Use {
    std::string file_digest;
    std::string results;
  };

  std::map<std::string, Use> by_path_;
  std::set<std::string> digests_;
  std::set<std::string> kernels_;
};

}  // namespace

Gathered gather(std::span<const std::string> inputs, const std::string& output_path) {
  Output output(output_path, inputs);
  Gathered gathered{.notices = output.notices()};
  InputErrors errors;
  Agreement agreement;
  size_t models = 0;
  for (const Reader& file : output.take_found()) {
    agreement.check(file, errors);
    models += file.answer() ? 1 : 0;
  }
  std::optional<Answer> answer;
  std::string answer_source;
  Funnel funnel(output.folder());
  const auto take = [&](const std::string& path) {
    for (Reader& file : open_results(path)) {
      agreement.check(file, errors);
      std::optional<Answer> own = file.answer();
      models += own ? 1 : 0;
      if (own && !answer) {
        answer = std::move(own);
        answer_source = path;
      }
      if (errors.empty()) funnel.add(std::move(file));
    }
  };
  output.attempt([&] {
    for (const std::string& path : inputs) errors.attempt([&] { take(path); });
    errors.throw_if_any();
    output.merge_all(funnel.finish(), answer).finish();
  });

  if (const std::optional<Reader> merged = output.open()) gathered.units = merged->size();
  if (answer && models > 1) {
    gathered.notices.push_back(fmt::format(
        "A file has room for one model, and {} now has that of {}.", output_path, answer_source));
  }
  if (agreement.kernels().size() > 1) {
    gathered.notices.push_back(
        fmt::format("Its units ran with different kernels ({}), which round differently.",
                    fmt::join(agreement.kernels(), "; ")));
  }
  return gathered;
}

}  // namespace mlpsweep
