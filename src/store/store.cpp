#include "mlpsweep/store/store.hpp"

#include <algorithm>

namespace mlpsweep {
namespace {

constexpr double save_seconds = 1;
// The first save is made even with no results, so that readers soon find a file.
constexpr double first_save_seconds = 0.5;
constexpr double most_waiting_bytes = 32 << 20;
constexpr double first_waiting_effort = 16 * effort_of_details;
constexpr double most_waiting_effort = 256 * effort_of_details;
// So many parts are merged into one, so that a folder never holds many.
constexpr size_t parts_in_a_tier = 128;
constexpr double merge_share = 0.01;
constexpr double most_merge_share = 0.1;
constexpr double most_growth = 4;
constexpr double least_seconds_between_merges = 5;
constexpr double effort_of_any_merge = 1e7;
constexpr double assumed_seconds_per_effort = 3e-9;

double effort_on_disk(const Output& output, std::span<const Reader> files) {
  double effort = output.bytes();
  for (const Reader& file : files)
    effort += effort_of_details * static_cast<double>(file.units_with_details());
  return effort;
}

}  // namespace

Store::Store(Output& output, Inbox& inbox, std::span<const Reader> found)
    : output_(output),
      inbox_(inbox),
      has_file_(!found.empty()),
      tiers_{output.parts()},
      inherited_effort_(effort_on_disk(output, found)),
      effort_on_disk_(inherited_effort_),
      effort_at_merge_(inherited_effort_),
      seconds_per_effort_(assumed_seconds_per_effort) {}

void Store::save_if_due() {
  if (since_save_.seconds() > (has_file_ ? save_seconds : first_save_seconds)) save();
}

// The first parts are small, so that a slow disk shows before it can spoil a short time limit.
void Store::save_if_full() {
  const double most_effort =
      std::clamp(effort_on_disk_ - inherited_effort_, first_waiting_effort, most_waiting_effort);
  if (inbox_.bytes() > most_waiting_bytes || inbox_.effort() > most_effort) save();
}

void Store::save() {
  if (!has_file_ || !inbox_.empty()) write_part();
}

void Store::write_part() {
  since_save_.restart();
  const double effort = inbox_.effort();
  effort_on_disk_ += effort;
  output_.attempt([&] {
    if (std::exchange(has_file_, true)) {
      tiers_.front().push_back(output_.add_part(inbox_.take()));
    } else {
      output_.add(inbox_.take(), {});
    }
  });
  saving_seconds_ += since_save_.seconds();
  // A large part shows whether this disk is slower than was assumed, before any merge does.
  if (effort > effort_of_any_merge)
    seconds_per_effort_ = std::max(seconds_per_effort_, since_save_.seconds() / effort);
}

double Store::seconds_to_finish() const {
  return (effort_of_any_merge + effort_on_disk_ + 2 * inbox_.effort()) * seconds_per_effort_;
}

// A merge is due when it would take a tiny share of the time since the last one. When results come
// fast that never happens, and other programs would see nothing until the end. So a larger share is
// allowed each time that the results have grown fourfold.
bool Store::is_merge_due() const {
  const double waited = since_merge_.seconds();
  return seconds_to_finish() < merge_share * waited ||
         (waited > least_seconds_between_merges &&
          seconds_to_finish() < most_merge_share * waited &&
          effort_on_disk_ > most_growth * effort_at_merge_);
}

bool Store::tidy() {
  // A merge gets as much time as saving has taken, or fast results would keep it from ever ending.
  const double allowance = std::exchange(saving_seconds_, 0);
  if (!merge_ && !tiers_.front().empty() && is_merge_due()) merge_.emplace(merge_all());
  for (size_t tier = 0; !merge_ && tier < tiers_.size(); ++tier) {
    if (tiers_[tier].size() >= parts_in_a_tier) merge_.emplace(merge_tier(tier));
  }
  if (!merge_) return false;
  const Stopwatch took;
  output_.attempt([&] {
    while (merge_->advance()) {
      if (took.seconds() >= allowance) return;
    }
    merge_.reset();
  });
  merging_seconds_ += took.seconds();
  return merge_.has_value();
}

bool Store::finish(const std::optional<Answer>& answer, double seconds) {
  const Stopwatch took;
  merge_.reset();
  if (!has_file_) {
    output_.attempt([&] { output_.add(inbox_.take(), answer); });
    return true;
  }
  save();
  if (!answer && output_.parts().empty()) return true;
  bool is_in_time = true;
  output_.attempt([&] {
    for (Steps merge = output_.merge_all({}, answer); is_in_time && merge.advance();)
      is_in_time = took.seconds() < seconds;
  });
  return is_in_time;
}

Steps Store::merge_all() {
  tiers_.assign(1, {});
  effort_at_merge_ = effort_on_disk_;
  merging_seconds_ = 0;
  Steps merge = output_.merge_all({}, {});
  co_yield std::move(merge);
  seconds_per_effort_ = merging_seconds_ / (effort_of_any_merge + effort_at_merge_);
  since_merge_.restart();
}

Steps Store::merge_tier(size_t tier) {
  Output::Paths parts = std::exchange(tiers_[tier], {});
  std::filesystem::path merged;
  co_yield output_.merge_parts(parts, merged);
  tiers_.resize(std::max(tiers_.size(), tier + 2));
  tiers_[tier + 1].push_back(std::move(merged));
}

}  // namespace mlpsweep
