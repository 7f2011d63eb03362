#include "mlpsweep/sweep/config.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "mlpsweep/base/digest.hpp"
#include "mlpsweep/base/text.hpp"
#include "mlpsweep/encode/split.hpp"

namespace mlpsweep {
namespace {

template <class T>
std::string text_of(const T& value) {
  if constexpr (Named<T>) {
    return std::string(name_of(value));
  } else {
    return fmt::format("{}", value);
  }
}

template <class T>
std::strong_ordering compare(const T& a, const T& b) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(a) || std::isnan(b)) return std::isnan(b) <=> std::isnan(a);
    return (a > b) <=> (a < b);
  } else {
    return a <=> b;
  }
}

// Most settings that do not apply are stored as NaN or -1. These few keep a value that looks like a
// choice, and would be mistaken for an axis of a sweep.
bool is_unused(const Config& config, const Takes& takes, std::string_view name) {
  if (name == "hidden" || name == "activation") return config.layers == 0;
  if (name == "shuffle") return config.batch <= 0;
  if (name == "patience") return !takes.patience || !takes.epochs;
  return name == "epochs" && !takes.epochs;
}

}  // namespace

void Config::set_widths(std::span<const std::int32_t> each) {
  const auto [narrowest, widest] = std::ranges::minmax(each);
  hidden = widest;
  widths = narrowest == widest ? "" : fmt::format("{}", fmt::join(each, "-"));
  if (each.size() > 1) layers = static_cast<std::int32_t>(each.size());
}

bool Config::has_validation() const {
  const SplitPlan plan = SplitPlan::parse(split);
  return plan.method == SplitPlan::Method::column || plan.validation_share > 0;
}

Architecture Config::architecture() const {
  Architecture result{
      .inputs = static_cast<size_t>(inputs),
      .hidden = std::vector(static_cast<size_t>(layers), static_cast<size_t>(hidden)),
      .outputs = static_cast<size_t>(outputs),
      .activation = activation,
      .output = parse_name<Activation>(output),
      .gated = gate > 0};
  if (widths.empty()) return result;
  result.hidden.clear();
  for (const std::string_view width : mlpsweep::split(widths, '-'))
    result.hidden.push_back(parse_whole<size_t>(width).value_or(0));
  return result;
}

// The settings' digests are summed, so that the order of the declarations does not matter.
std::int64_t identify(const Config& config, std::uint64_t data_digest) {
  static const Config absent;
  std::uint64_t sum =
      config.widths.empty() ? 0 : digest(config.widths, digest("widths", data_digest));
  Config::settings([&](const Setting& setting, auto member) {
    if (std::is_eq(compare(config.*member, absent.*member))) return;
    // The part column is in the data's digest, whatever it is called.
    const std::string text = text_of(config.*member);
    sum += digest(text.starts_with("column:") ? "column" : text, digest(setting.name, data_digest));
  });
  return static_cast<std::int64_t>(sum >> 1);
}

std::strong_ordering compare_settings(const Config& a, const Config& b) {
  std::strong_ordering order = std::strong_ordering::equal;
  Config::settings([&](const Setting&, auto member) {
    if (std::is_eq(order)) order = compare(a.*member, b.*member);
  });
  return std::is_eq(order) ? a.widths <=> b.widths : order;
}

std::vector<SettingText> setting_texts(const Config& config) {
  const Takes& takes = find_trainer(config.trainer).takes;
  std::vector<SettingText> texts;
  Config::settings([&]<class T>(const Setting& setting, T Config::*member) {
    std::string text = text_of(config.*member);
    if (text == "nan" || (std::is_integral_v<T> && text == "-1")) text.clear();
    if (text == "0" && !setting.zero.empty()) text = setting.zero;
    if (setting.name == "hidden" && !config.widths.empty()) text = config.widths;
    if (is_unused(config, takes, setting.name)) text.clear();
    texts.push_back({setting.name, std::move(text)});
  });
  return texts;
}

}  // namespace mlpsweep
