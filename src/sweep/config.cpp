#include "mlpsweep/sweep/config.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "mlpsweep/base/digest.hpp"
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

}  // namespace

bool Config::has_validation() const {
  const SplitPlan plan = SplitPlan::parse(split);
  return plan.method == SplitPlan::Method::column || plan.validation_share > 0;
}

Architecture Config::architecture() const {
  return {.inputs = static_cast<size_t>(inputs),
          .hidden = static_cast<size_t>(hidden),
          .hidden_layers = static_cast<size_t>(layers),
          .outputs = static_cast<size_t>(outputs),
          .activation = activation,
          .output = parse_name<Activation>(output)};
}

InitOptions Config::init_options(std::uint64_t seed) const {
  return {.method = init,
          .scale = init_scale,
          .copies = static_cast<size_t>(copies),
          .mup_base_width = static_cast<size_t>(std::max(0, base_width)),
          .seed = seed};
}

TrainerOptions Config::trainer_options(std::uint64_t seed) const {
  const RateOptions rates{
      .rate = effective_rate,
      .hidden_factor = hidden_rate_factor,
      .width_ratio = base_width > 0 ? static_cast<double>(hidden) / base_width : 1};
  return {.rates = layer_rates(find_trainer(trainer), static_cast<size_t>(layers), rates),
          .batch = static_cast<size_t>(std::max(0, batch)),
          .shuffle = shuffle,
          .momentum = std::isnan(momentum) ? 0 : momentum,
          .decay = decay,
          .seed = seed};
}

// A sum, so that the order of the declarations does not matter either.
std::int64_t identify(const Config& config, std::uint64_t data_digest) {
  static const Config absent;
  std::uint64_t sum = 0;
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
  return order;
}

std::vector<SettingText> setting_texts(const Config& config) {
  std::vector<SettingText> texts;
  Config::settings([&]<class T>(const Setting& setting, T Config::*member) {
    std::string text = text_of(config.*member);
    if (text == "nan" || (std::is_integral_v<T> && text == "-1")) text.clear();
    if (setting.name == "batch" && text == "0") text = setting.zero;
    if (config.layers == 0 && (setting.name == "hidden" || setting.name == "activation"))
      text.clear();
    texts.push_back({setting.name, std::move(text)});
  });
  return texts;
}

}  // namespace mlpsweep
