#pragma once

#include <cmath>
#include <compare>
#include <cstdint>
#include <span>
#include <string>

#include "mlpsweep/base/record.hpp"
#include "mlpsweep/encode/encoding.hpp"
#include "mlpsweep/net/init.hpp"
#include "mlpsweep/sweep/setting.hpp"
#include "mlpsweep/train/trainer.hpp"

namespace mlpsweep {

enum class ClassWeights { none, balanced };
constexpr auto names(ClassWeights) { return std::to_array<std::string_view>({"none", "balanced"}); }

enum class Parametrization { standard, mup, capped };
constexpr auto names(Parametrization) {
  return std::to_array<std::string_view>({"standard", "mup", "capped"});
}

enum class Embedding { none, periodic };
constexpr auto names(Embedding) { return std::to_array<std::string_view>({"none", "periodic"}); }

enum class StopOn { validation, halves };
constexpr auto names(StopOn) { return std::to_array<std::string_view>({"validation", "halves"}); }

enum class Precision { float64, float32 };
constexpr auto names(Precision) { return std::to_array<std::string_view>({"float64", "float32"}); }

inline constexpr auto hidden_activations =
    std::to_array<std::string_view>({"logistic", "symmetric", "tanh", "relu"});
inline constexpr auto output_activations =
    std::to_array<std::string_view>({"auto", "logistic", "tanh", "linear", "softmax"});

// One point of the grid, and a row of /configs. A member's initial value is what a file without
// that column means, and it is left out of identities. So never change an initial value, and give a
// new setting the one that keeps the old behaviour. The defaults that users get are the `fallback`s
// in settings(). Configs sort by their settings in the order of those declarations.
struct Config {
  std::int64_t id = 0;
  std::int32_t dataset = 0;
  std::int32_t inputs = 0;
  std::int32_t outputs = 0;
  std::int32_t patterns = -1;
  double effective_rate = NAN;
  std::string widths;  // Part of the `hidden` setting: see set_widths().

  std::string split = "none";
  bool stratify = false;
  std::int32_t train_rows = 0;
  double label_noise = 0;
  ClassWeights class_weights = ClassWeights::none;
  Scale scale = Scale::none;
  bool mark_gaps = false;
  bool clamp = false;
  std::int32_t keep_columns = 0;
  bool look_up_labels = false;
  bool project = false;
  std::string trainer;
  std::int32_t layers = 1;
  Activation activation = Activation::linear;
  std::string output;
  Embedding embedding = Embedding::none;
  double embedding_scale = NAN;
  double gate = 0;
  Init init = Init::glorot;
  double init_scale = 1;
  std::int32_t copies = 1;
  Parametrization parametrization = Parametrization::standard;
  std::int32_t base_width = -1;
  std::int32_t hidden = 0;
  double rate = NAN;
  double rate_exponent = NAN;
  double hidden_rate_factor = NAN;
  Schedule schedule = Schedule::constant;
  std::int32_t batch = -1;
  bool shuffle = false;
  double momentum = NAN;
  double beta2 = NAN;
  double decay = 0;
  bool scale_decay = false;
  double dropout = 0;
  std::int32_t epochs = 0;
  StopOn stop_on = StopOn::validation;
  std::int32_t patience = 0;
  double tolerance = 0;
  Precision precision = Precision::float64;
  bool reduce = true;

  static void settings(auto&& declare) {
    using C = Config;
    declare({.name = "split",
             .help = "`none`; shares for train/validation/test; `cv5`; `time` or `time:COLUMN`; or "
                     "`column:NAME`.",
             .fallback = "60/20/20",
             .random_fallback = "none"},
            &C::split);
    declare({.name = "stratify",
             .help = "Keep the classes' shares equal across the parts of a split.",
             .fallback = "true"},
            &C::stratify);
    declare(
        {.name = "train-rows",
         .help = "Train on only this many of the split's training rows, or `all` (stored as 0).",
         .fallback = "all",
         .takes_list = true,
         .least = 1,
         .zero = "all"},
        &C::train_rows);
    declare({.name = "label-noise",
             .help = "The share of training rows whose targets are redrawn at random.",
             .fallback = "0",
             .takes_list = true,
             .most = 1},
            &C::label_noise);
    declare({.name = "class-weights",
             .help = "`balanced` gives each class the same total weight in the loss.",
             .fallback = "none"},
            &C::class_weights);
    declare({.name = "scale",
             .help = "Of inputs and regression targets; `minmax` is to [-1, 1], `clipped` is "
                     "`standard` with inputs' outliers pulled in, and `robust` also uses each "
                     "input's rank.",
             .fallback = "standard",
             .random_fallback = "none",
             .takes_list = true},
            &C::scale);
    declare(
        {.name = "mark-gaps",
         .help = "A column with gaps gives one more input, which is 1 where a value is missing.",
         .fallback = "false",
         .takes_list = true},
        &C::mark_gaps);
    declare({.name = "clamp",
             .help = "Hold a regression's outputs within the range of the training targets.",
             .fallback = "false",
             .takes_list = true},
            &C::clamp);
    declare({.name = "keep-columns",
             .help = "Use only this many columns, those that predict best, or `all` (stored as 0).",
             .fallback = "all",
             .takes_list = true,
             .least = 1,
             .zero = "all"},
            &C::keep_columns);
    declare({.name = "look-up-labels",
             .help = "For a column of over 100 labels, a step uses and changes only the weights of "
                     "its batch's labels, so that their number costs no time.",
             .fallback = "false",
             .takes_list = true},
            &C::look_up_labels);
    declare({.name = "project",
             .help = "With more inputs than training rows, train on their principal components.",
             .fallback = "false"},
            &C::project);
    declare({.name = "trainer",
             .help = "How the weights are found.",
             .fallback = "adam",
             .random_fallback = "sgd",
             .takes_list = true,
             .choices = trainer_names()},
            &C::trainer);
    declare({.name = "layers",
             .help = "Hidden layers; 0 is a linear model.",
             .fallback = "1",
             .takes_list = true,
             .most = 100},
            &C::layers);
    declare({.name = "activation",
             .help = "Of hidden neurons; `symmetric` is the logistic less 0.5.",
             .fallback = "relu",
             .random_fallback = "logistic",
             .takes_list = true,
             .choices = hidden_activations},
            &C::activation);
    declare({.name = "output",
             .help = "`softmax` has cross-entropy loss, the others squared error.",
             .fallback = "auto",
             .random_fallback = "logistic",
             .takes_list = true,
             .choices = output_activations},
            &C::output);
    declare(
        {.name = "embedding",
         .help =
             "`periodic` gives each numeric input 3 more, mixed from 16 waves that are trained.",
         .fallback = "none",
         .takes_list = true},
        &C::embedding);
    declare({.name = "embedding-scale",
             .help = "The standard deviation of the waves' initial frequencies.",
             .fallback = "0.3",
             .takes_list = true},
            &C::embedding_scale);
    declare(
        {.name = "gate",
         .help = "Above 0, each input has a trained factor, which is pulled to zero this strongly.",
         .fallback = "0",
         .takes_list = true},
        &C::gate);
    declare({.name = "init",
             .help = "The rule for initial weights.",
             .fallback = "glorot",
             .random_fallback = "shibata",
             .takes_list = true},
            &C::init);
    declare({.name = "init-scale",
             .help = "A factor on the initial range.",
             .fallback = "1",
             .takes_list = true},
            &C::init_scale);
    declare({.name = "copies",
             .help = "How often each hidden neuron is repeated within `hidden`.",
             .fallback = "1",
             .takes_list = true,
             .least = 1},
            &C::copies);
    declare({.name = "parametrization",
             .help = "`mup` scales rates and initial weights with the width; `capped` scales the "
                     "rate by min(1, 64 / fan-in) after the first layer.",
             .fallback = "standard",
             .takes_list = true},
            &C::parametrization);
    declare({.name = "base-width",
             .help = "The width at which `mup` leaves the rates as given.",
             .fallback = "32",
             .least = 1},
            &C::base_width);
    declare({.name = "hidden",
             .help = "Neurons in each hidden layer, or a width for each, as in 128-64-32; `rule` "
                     "is sqrt(inputs x outputs).",
             .fallback = "2..128x2",
             .random_fallback = "20..1280x2",
             .takes_list = true,
             .least = 1,
             .zero = "rule"},
            &C::hidden);
    declare({.name = "rate",
             .help = "The learning rate; `auto` is 0.01 for adam and adamw, and 0.1 for sgd.",
             .fallback = "auto",
             .random_fallback = "32",
             .takes_list = true,
             .least = 1e-30,
             .most = 1e308,
             .zero = "auto"},
            &C::rate);
    declare({.name = "rate-exponent",
             .help = "The effective rate is rate / hidden^exponent.",
             .fallback = "0",
             .random_fallback = "1",
             .takes_list = true,
             .least = -10,
             .most = 10},
            &C::rate_exponent);
    declare({.name = "hidden-rate-factor",
             .help = "A factor on the rate of all but the output layer.",
             .fallback = "1",
             .takes_list = true},
            &C::hidden_rate_factor);
    declare(
        {.name = "schedule",
         .help = "`cosine` raises the rate over the first 5% of the steps, then lowers it to zero.",
         .fallback = "constant",
         .takes_list = true},
        &C::schedule);
    declare({.name = "batch",
             .help = "Rows in a step, or `full` (stored as 0).",
             .fallback = "32",
             .random_fallback = "1",
             .takes_list = true,
             .least = 1,
             .zero = "full"},
            &C::batch);
    declare({.name = "shuffle",
             .help = "Present the training rows in a new order in each epoch.",
             .fallback = "true",
             .random_fallback = "false"},
            &C::shuffle);
    declare({.name = "momentum",
             .help = "The share of its last step that sgd keeps.",
             .fallback = "0",
             .takes_list = true,
             .most = 1},
            &C::momentum);
    declare({.name = "beta2",
             .help = "The share of its mean squared gradient that adamw keeps at each step.",
             .fallback = "0.999",
             .takes_list = true,
             .most = 0.999999},
            &C::beta2);
    declare({.name = "decay",
             .help = "Adds decay x weight to each weight's gradient, or for adamw takes rate x "
                     "decay x weight from each step; biases are left alone.",
             .fallback = "0",
             .takes_list = true},
            &C::decay);
    declare({.name = "scale-decay",
             .help = "Under `mup`, scale each layer's decay so that rate x decay does not depend "
                     "on the width.",
             .fallback = "true"},
            &C::scale_decay);
    declare({.name = "dropout",
             .help = "The share of hidden neurons that are switched off for each training row.",
             .fallback = "0",
             .takes_list = true,
             .most = 0.99},
            &C::dropout);
    declare({.name = "epochs",
             .help = "The most passes over the training rows.",
             .fallback = "1000",
             .random_fallback = "3000",
             .takes_list = true},
            &C::epochs);
    declare({.name = "stop-on",
             .help = "`halves` sets no validation rows aside: each half of the test rows chooses "
                     "the epoch that scores the other.",
             .fallback = "validation",
             .takes_list = true},
            &C::stop_on);
    declare({.name = "patience",
             .help = "Stop after this many epochs above the best validation loss; 0 for never.",
             .fallback = "10"},
            &C::patience);
    declare({.name = "tolerance",
             .help = "Stop when every training output is this close to its target; 0 for never.",
             .fallback = "0",
             .random_fallback = "0.01"},
            &C::tolerance);
    declare({.name = "precision",
             .help = "Of weights and arithmetic.",
             .fallback = "float64",
             .takes_list = true},
            &C::precision);
    declare({.name = "reduce",
             .help = "Train in the span of the rows wherever that is exact and faster.",
             .fallback = "true"},
            &C::reduce);
  }

  static void fields(auto&& field) {
    field(Field{"id", "A digest of the settings and the data."}, &Config::id);
    field(Field{"dataset", "A row of /datasets."}, &Config::dataset);
    field(Field{"inputs", "After one-hot encoding."}, &Config::inputs);
    field(Field{"outputs", "Classes, or regression targets."}, &Config::outputs);
    field(Field{"patterns", "Rows of random data; -1 for a table."}, &Config::patterns);
    field(Field{"widths", "Of the hidden layers, if they differ; `hidden` is then the largest."},
          &Config::widths);
    field(Field{"effective_rate", "rate / hidden^rate_exponent."}, &Config::effective_rate);
    settings([&](const Setting& setting, auto member) {
      field(Field{setting.name, setting.help}, member);
    });
  }

  // Takes a width for each layer. A single width sets only `hidden`. Several set `layers` too, and
  // `widths` if they are not all equal.
  void set_widths(std::span<const std::int32_t> each);

  bool has_validation() const;
  Architecture architecture() const;
};

// A config's id. It depends on the settings and the data alone, and never on a path, a launch or a
// place in a grid.
std::int64_t identify(const Config& config, std::uint64_t data_digest);

// Orders configs by their settings, and ignores their data sets.
std::strong_ordering compare_settings(const Config& a, const Config& b);

// Each setting's name and value as a user would type it; the value is empty where none applies.
struct SettingText {
  std::string_view name;
  std::string value;
};
std::vector<SettingText> setting_texts(const Config& config);

}  // namespace mlpsweep
