#include "mlpsweep/store/output.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "carry_over.hpp"
#include "draft.hpp"
#include "lock.hpp"
#include "mlpsweep/base/text.hpp"
#include "parts.hpp"
#include "seal.hpp"
#include "writer.hpp"

namespace mlpsweep {
namespace {

namespace fs = std::filesystem;

constexpr int most_merge_attempts = 3;

[[noreturn]] void refuse_to_overwrite(const std::string& reason) {
  throw InputError(reason + "; it will not be overwritten, so choose another output");
}

// Follows any symbolic links, so that a rename replaces the real file and two names for it share
// one lock.
fs::path checked_path(const std::string& given) {
  std::error_code fault;
  fs::path path = real_path(given, fault);
  if (!fault && !exists(path, fault) && !fault) return path;
  if (!fault && access(path.c_str(), W_OK) != 0) fault.assign(errno, std::generic_category());
  if (fault) throw InputError(fmt::format("cannot write {}: {}", given, fault.message()));
  if (!is_regular_file(path)) refuse_to_overwrite(given + ": not a plain file");
  return path;
}

std::array<std::int64_t, 4> version_of(const fs::path& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0) return {};
  return {static_cast<std::int64_t>(file.st_ino), file.st_size, file.st_mtim.tv_sec,
          file.st_mtim.tv_nsec};
}

std::optional<std::int64_t> first_launch_of(const Catalog& catalog) {
  return catalog.launches.empty() ? std::nullopt : std::optional(catalog.launches.front().id);
}

Steps remove_all_of(Output::Paths files) {
  return in_background([files = std::move(files)] {
    for (const fs::path& file : files) remove(file);
  });
}

}  // namespace

Output::Output(const std::string& path, std::span<const std::string> derived_from)
    : path_(checked_path(path)),
      folder_(parts_folder(path_)),
      lock_(std::make_unique<Lock>(path_)),
      // The claim is a new file, so it shows what the umask and the folder would give the output.
      access_(std::make_unique<Access>(Access::of(lock_->claim()).value_or(Access{0600}))),
      checked_(version_of(path_)) {
  for (const std::string& source : derived_from) {
    if (std::optional<Access> access = Access::of(source)) sources_.push_back(*std::move(access));
  }
  try {
    if (exists(path_)) first_launch_ = first_launch_of(found_.emplace_back(path).catalog());
  } catch (const InputError& error) {
    refuse_to_overwrite(error.what());
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (entry.path().extension() == draft_extension) remove(entry.path());
  }
  sort_out_parts();
}

Output::~Output() = default;

// Adds this file's parts to `found_`. Parts of an earlier file of the same name may hold hours of
// work, so they are moved aside and not deleted.
void Output::sort_out_parts() {
  const Paths all = parts();
  std::vector<Reader> sound;
  open_sound(all, sound).finish();
  if (const auto damaged = std::ssize(all) - std::ssize(sound); damaged > 0) {
    notices_.push_back(fmt::format("Dropped {} of {}; no other units are lost.",
                                   counted(damaged, "damaged part"), path_.filename().string()));
  }
  const fs::path aside = path_.string() + ".earlier";
  long long strays = 0;
  for (Reader& part : sound) {
    if (!found_.empty() && belongs_to(part, found_.front())) {
      found_.push_back(std::move(part));
      continue;
    }
    create_directory(aside);
    rename(part.path(), aside / fs::path(part.path()).filename().replace_extension(".h5"));
    ++strays;
  }
  if (strays == 0) return;
  notices_.push_back(fmt::format(
      "Moved {} of an earlier file of this name to {}; merge what you want of it, or delete it.",
      counted(strays, "part"), aside.string()));
}

Output::Paths Output::parts() const { return list_parts(path_); }

double Output::bytes() const {
  std::int64_t total = version_of(path_)[1];
  for (const fs::path& part : parts()) total += version_of(part)[1];
  return static_cast<double>(total);
}

double Output::free_bytes() const {
  return static_cast<double>(space(path_.parent_path()).available);
}

std::optional<Reader> Output::open() const {
  if (!exists(path_)) return std::nullopt;
  return Reader(path_, version_of(path_) == checked_ ? std::optional(Seal::intact) : std::nullopt);
}

void Output::add(const Results& results, const std::optional<Answer>& answer) {
  if (!first_launch_ && !exists(path_)) {
    Draft draft(folder_);
    write_results(draft.file(), results, answer);
    draft.close_and_force_to_disk().finish();
    lock_->confirm();
    if (!exists(path_)) {
      draft.publish(path_, access());
      checked_ = version_of(path_);
      first_launch_ = first_launch_of(results.catalog);
      return force_names_to_disk(path_.parent_path()).finish();
    }
  }
  add_part(results);
  merge_all({}, answer).finish();
}

// A part is not forced to disk. Its seal shows whether it arrived whole, and it holds only a
// second's work.
fs::path Output::add_part(const Results& results) {
  Draft draft(folder_);
  write_results(draft.file(), results, {});
  if (first_launch_) draft.file().set_attribute(part_of_attribute, *first_launch_);
  draft.close();
  draft.publish(draft.name_as_part(), access());
  return draft.name_as_part();
}

Steps Output::merge_parts(Paths parts, fs::path& merged) {
  std::vector<Reader> readers;
  co_yield open_sound(parts, readers);
  Merge merge(std::move(readers));
  Draft draft(folder_);
  const std::optional<Answer> no_answer;
  co_yield merge.write(draft.file(), no_answer);
  if (first_launch_) draft.file().set_attribute(part_of_attribute, *first_launch_);
  co_yield draft.close_and_force_to_disk();
  merged = draft.name_as_part();
  draft.publish(merged, access());
  co_yield force_names_to_disk(folder_);
  co_yield remove_all_of(parts);
}

// If another program replaces or edits the file meanwhile, the merge starts again from that.
Steps Output::merge_all(std::vector<Reader> others, std::optional<Answer> answer) {
  for (int attempt = 0; attempt < most_merge_attempts; ++attempt) {
    const Paths merged = parts();
    std::vector<Reader> readers;
    co_yield open_sound(merged, readers);
    const Version read = version_of(path_);
    if (read != Version{}) co_yield open_own(readers);
    const auto own = std::ssize(readers);
    std::ranges::move(others, std::back_inserter(readers));
    Merge merge(std::move(readers));
    Draft draft(folder_);
    co_yield merge.write(draft.file(), answer);
    if (read != Version{}) co_yield carry_over(merge.first(), draft.file());
    co_yield draft.close_and_force_to_disk();
    lock_->confirm();
    if (version_of(path_) != read) {
      others = merge.release();
      others.erase(others.begin(), others.begin() + own);
      continue;
    }
    draft.publish(path_, access());
    checked_ = version_of(path_);
    first_launch_ = first_launch_of(merge.catalog());
    co_yield force_names_to_disk(path_.parent_path());
    co_yield remove_all_of(merged);
    co_return;
  }
  throw std::runtime_error(
      fmt::format("another program keeps changing {}; close it, and run the same command again",
                  path_.string()));
}

// Deletes damaged parts, and passes over those that the user has deleted.
Steps Output::open_sound(Paths parts, std::vector<Reader>& readers) {
  for (const fs::path& part : parts) {
    Seal seal = Seal::absent;
    const auto check = [&] { seal = check_seal(part); };
    co_yield in_background(check);
    try {
      readers.emplace_back(part, seal);
    } catch (const BrokenSeal&) {
      remove(part);
    } catch (const InputError&) {
      if (exists(part)) throw;
    }
  }
}

// Puts the file first among `readers`.
Steps Output::open_own(std::vector<Reader>& readers) const {
  Seal seal = Seal::absent;
  const auto check = [&] { seal = check_seal(path_); };
  co_yield in_background(check);
  const Reader& file = *readers.emplace(readers.begin(), path_, seal);
  if (first_launch_ && !has_launch(file, *first_launch_)) {
    throw std::runtime_error(fmt::format(
        "{} was replaced by another results file during the run, and is left as it is; put the "
        "first one back, and run the same command again",
        path_.string()));
  }
}

// The user may change the file's mode during a run, or move the file away.
const Access& Output::access() {
  if (std::optional<Access> now = Access::of(path_)) *access_ = *std::move(now);
  for (const Access& source : sources_) access_->narrow_to(source);
  return *access_;
}

void Output::attempt(const std::function<void()>& write) const {
  const auto refusal = [&](const std::exception& error) {
    return std::runtime_error(fmt::format(
        "cannot write {}: {}. What was saved is safe: make room, and run the same command again",
        path_.string(), error.what()));
  };
  try {
    write();
  } catch (const h5::Error& error) {
    throw refusal(error);
  } catch (const std::system_error& error) {
    throw refusal(error);
  }
}

}  // namespace mlpsweep
