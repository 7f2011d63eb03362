#include <fmt/format.h>

#include <algorithm>

#include "mlpsweep/base/text.hpp"
#include "mlpsweep/encode/split.hpp"
#include "mlpsweep/sweep/grid.hpp"

namespace mlpsweep {
namespace {

// Two configs that train the same nets must have the same identity.
void blank_unused(Config& config, const TrainerKind& kind, Task task) {
  const Config absent;
  if (task == Task::regress) config.class_weights = absent.class_weights;
  if (task == Task::regress || !SplitPlan::parse(config.split).is_shuffled())
    config.stratify = absent.stratify;
  if (!config.has_validation()) config.patience = absent.patience;
  if (!kind.uses_momentum) config.momentum = absent.momentum;
  if (config.layers == 0) {
    config.hidden = absent.hidden;
    config.activation = absent.activation;
    config.copies = absent.copies;
    config.rate_exponent = 0;
    config.hidden_rate_factor = absent.hidden_rate_factor;
  }
  if (!kind.uses_rate()) {
    config.rate = config.rate_exponent = config.hidden_rate_factor = absent.rate;
    config.batch = absent.batch;
  }
  if (config.batch <= 0) config.shuffle = absent.shuffle;
  if (!kind.uses_rate() || config.layers == 0) config.parametrization = absent.parametrization;
  if (config.parametrization == Parametrization::standard) config.base_width = absent.base_width;
}

void check_sense(const Config& config, const TrainerKind& kind, Task task) {
  if (config.output == "softmax" && task == Task::regress) {
    throw InputError("output = softmax is for classes, and this is a regression; use linear");
  }
  if (config.output == "softmax" && kind.needs_squared_error) {
    throw InputError(
        fmt::format("trainer = {} minimises squared error, so it cannot have output = softmax; use "
                    "linear, logistic or tanh",
                    kind.name));
  }
  if (config.hidden % config.copies != 0) {
    throw InputError(
        fmt::format("hidden = {} is not a multiple of copies = {}", config.hidden, config.copies));
  }
  if (config.parametrization == Parametrization::mup && config.init == Init::nguyen_widrow) {
    throw InputError(
        "init = nguyen-widrow grows with the width, which parametrization = mup forbids; use "
        "glorot or he");
  }
}

// A target outside a bounded output's range can never be reached.
void check_reach(const Config& config, const Source& source) {
  if (source.table.task != Task::regress || config.output == "linear" ||
      config.scale == Scale::none)
    return;
  if (config.scale == Scale::minmax && config.output == "tanh") return;
  throw InputError(
      fmt::format("output = {} cannot reach targets with scale = {}; use output = linear, tanh "
                  "with minmax, or scale = none",
                  config.output, name_of(config.scale)));
}

}  // namespace

Config resolve(Config config, const Source& source) {
  const TrainerKind& kind = find_trainer(config.trainer);
  const Task task = source.table.task;
  config.split = SplitPlan::parse(config.split).text();
  config.inputs = static_cast<std::int32_t>(source.dataset.inputs);
  config.outputs = static_cast<std::int32_t>(source.dataset.outputs);
  if (config.hidden == 0) {  // Shibata and Ikeda, Eq. (12).
    config.hidden =
        static_cast<std::int32_t>(std::lround(std::sqrt(1.0 * config.inputs * config.outputs)));
  }
  if (config.rate == 0) config.rate = kind.default_rate;
  if (config.output == "auto")
    config.output = task == Task::classify && kind.uses_rate() ? "softmax" : "linear";
  blank_unused(config, kind, task);
  check_sense(config, kind, task);
  check_reach(config, source);
  config.effective_rate = config.rate / std::pow(std::max(1, config.hidden), config.rate_exponent);
  config.id = identify(config, source.table.digest);
  return config;
}

std::string flags_of(const Config& config, const Source& source) {
  const std::vector<SettingText> texts = setting_texts(config);
  auto text = texts.begin();
  std::string leading;
  std::string others;
  Config::settings([&]<class T>(const Setting& setting, T Config::*member) {
    const std::string& value = text++->value;
    const bool leads =
        setting.name == "trainer" || setting.name == "hidden" || setting.name == "rate";
    Config without = config;
    without.*member = values_of<T>(setting, {}).front();
    InputErrors senseless;
    senseless.attempt([&] { without = resolve(without, source); });
    if (value.empty() || (!leads && senseless.empty() && without.id == config.id)) return;
    (leads ? leading : others) += fmt::format(" --{} {}", setting.name, shell_word(value));
  });
  return (leading + others).substr(1);
}

}  // namespace mlpsweep
