#include <fmt/format.h>

#include <algorithm>

#include "mlpsweep/base/text.hpp"
#include "mlpsweep/encode/split.hpp"
#include "mlpsweep/sweep/grid.hpp"
#include "mlpsweep/sweep/recipe.hpp"

namespace mlpsweep {
namespace {

// Two configs that train the same nets must have the same identity. So the next four functions
// reset each setting that has no effect to its initial value in Config, which identities leave out.
void blank_for_data(Config& config, const Table& table) {
  const Config absent;
  const Task task = table.task;
  const SplitPlan plan = SplitPlan::parse(config.split);
  if (task == Task::regress) config.class_weights = absent.class_weights;
  if (task == Task::classify) config.clamp = absent.clamp;
  if (task == Task::regress || !plan.is_shuffled()) config.stratify = absent.stratify;
  if (config.look_up_labels &&
      (config.project || std::ranges::none_of(table.columns, has_many_labels)))
    config.look_up_labels = absent.look_up_labels;
  const bool can_halve = plan.folds > 0 || (plan.test_share > 0 && plan.validation_share == 0);
  if (!can_halve) config.stop_on = absent.stop_on;
  if (!config.has_validation() && config.stop_on != StopOn::halves)
    config.patience = absent.patience;
}

void blank_for_linear_model(Config& config) {
  const Config absent;
  config.layers = 0;
  config.hidden = absent.hidden;
  config.widths = absent.widths;
  config.activation = absent.activation;
  config.copies = absent.copies;
  config.rate_exponent = 0;
  config.hidden_rate_factor = absent.hidden_rate_factor;
  config.parametrization = absent.parametrization;
  config.dropout = absent.dropout;
}

void blank_for_trainer(Config& config, const TrainerKind& kind) {
  const Config absent;
  if (!kind.takes.momentum) config.momentum = absent.momentum;
  if (!kind.takes.beta2) config.beta2 = absent.beta2;
  if (!kind.takes.decay) config.decay = absent.decay;
  if (!kind.takes.patience || !kind.takes.epochs) config.patience = absent.patience;
  if (!kind.takes.epochs) {
    config.epochs = 1;
    config.tolerance = absent.tolerance;
    config.init = absent.init;
    config.init_scale = absent.init_scale;
  }
  if (kind.uses_rate()) return;
  config.rate = config.rate_exponent = config.hidden_rate_factor = absent.rate;
  config.batch = absent.batch;
  config.parametrization = absent.parametrization;
  config.schedule = absent.schedule;
  config.dropout = absent.dropout;
  config.embedding = absent.embedding;
  config.gate = absent.gate;
  config.look_up_labels = absent.look_up_labels;
}

void blank_unused(Config& config, const TrainerKind& kind, const Table& table) {
  const Config absent;
  blank_for_data(config, table);
  if (config.layers == 0 || !kind.takes.hidden_layers) blank_for_linear_model(config);
  blank_for_trainer(config, kind);
  if (config.batch <= 0) config.shuffle = absent.shuffle;
  if (config.embedding == Embedding::none) config.embedding_scale = absent.embedding_scale;
  const bool is_mup = config.parametrization == Parametrization::mup;
  if (!is_mup) config.base_width = absent.base_width;
  if (!is_mup || config.decay == 0 || config.hidden == config.base_width)
    config.scale_decay = absent.scale_decay;
}

void check_sense(const Config& config, const TrainerKind& kind, Task task) {
  if (config.output == "softmax" && task == Task::regress) {
    throw InputError("output = softmax is for classes, and this is a regression; use linear");
  }
  if (config.output == "softmax" && kind.softmax == Softmax::refused) {
    throw InputError(
        fmt::format("trainer = {} minimises squared error, so it cannot have output = softmax; use "
                    "linear, logistic or tanh",
                    kind.name));
  }
  for (const size_t width : config.architecture().hidden) {
    if (width == 0) throw InputError("a hidden layer needs at least one neuron");
    if (width % static_cast<size_t>(config.copies) != 0) {
      throw InputError(
          fmt::format("hidden = {} is not a multiple of copies = {}", width, config.copies));
    }
  }
  if (config.parametrization == Parametrization::mup && config.init == Init::nguyen_widrow) {
    throw InputError(
        "init = nguyen-widrow grows with the width, which parametrization = mup forbids; use "
        "glorot or he");
  }
}

void ask_trainer(const Config& config, const Source& source) {
  const Recipe recipe = recipe_of(config);
  const size_t rows = recipe.rows.typical_training_rows(source.table.rows);
  recipe.trainer.check(recipe.typical_architecture(source.table), rows, recipe.training);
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
  config.patterns = source.dataset.is_random() ? static_cast<std::int32_t>(source.table.rows) : -1;
  if (!config.widths.empty())
    config.layers = static_cast<std::int32_t>(std::ranges::count(config.widths, '-') + 1);
  if (config.hidden == 0) {  // Shibata and Ikeda, Eq. (12).
    config.hidden =
        static_cast<std::int32_t>(std::lround(std::sqrt(1.0 * config.inputs * config.outputs)));
  }
  if (config.rate == 0) config.rate = kind.default_rate;
  if (config.output == "auto")
    config.output =
        task == Task::classify && kind.softmax == Softmax::preferred ? "softmax" : "linear";
  blank_unused(config, kind, source.table);
  check_sense(config, kind, task);
  check_reach(config, source);
  config.effective_rate = config.rate / std::pow(std::max(1, config.hidden), config.rate_exponent);
  if (kind.check != nullptr) ask_trainer(config, source);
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
