// A libFuzzer harness for the values that the project parses itself. The first byte chooses a
// setting or a job file, and the rest is its text. Any text must give an InputError or a sound
// value.
#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "mlpsweep/encode/split.hpp"
#include "mlpsweep/sweep/grid.hpp"

namespace mlpsweep {
namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

Sweep small_sweep(std::string_view key, const std::string& text) {
  Settings settings{{"data", {"random:2x2"}}, {"hidden", {"2"}}, {"seeds", {"1"}}};
  settings[std::string(key)].text = text;
  return make_sweep(settings);
}

void try_widths(const std::string& text) {
  const Setting hidden{.takes_list = true, .least = 1};
  const std::vector<Widths> nets = parse_widths(text, hidden);
  for (const Widths& widths : nets) require(!widths.empty() && std::ranges::min(widths) >= 1);
  if (nets.size() > 20) return;
  for (const Config& config : small_sweep("hidden", text).workload.configs)
    require(config.hidden > 0);
}

// What a job file was read as must survive being written and read again.
void try_job(const std::string& text) {
  const Design design = parse_job(text, "");
  const Design again = parse_job(job_text(design), "");
  require(again.size() == design.size());
  for (size_t i = 0; i < design.size(); ++i) {
    for (const auto& [name, given] : design[i].settings)
      require(again[i].settings.at(name).text == given.text);
  }
}

void try_sample(const std::string& text) {
  Settings settings{{"data", {"random:2x2"}}, {"hidden", {"1..7"}}, {"rate", {"1..3"}}};
  settings["sample"].text = text;
  const Sweep sweep = make_sweep(settings);
  const std::int32_t asked = sweep.launch.sample;
  require(std::ssize(sweep.workload.configs) == (asked == 0 ? 21 : std::min(asked, 21)));
}

void try_numbers(std::string_view key, const std::string& text) {
  size_t count = 0;
  Config::settings([&]<class T>(const Setting& setting, T Config::*) {
    if constexpr (std::is_arithmetic_v<T>) {
      if (setting.name != key) return;
      for (const double value : values_of<T>(setting, {{std::string(key), {text}}})) {
        require(value == 0 || (value >= setting.least && value <= setting.most));
        ++count;
      }
    }
  });
  if (count > 20) return;
  for (const Config& config : small_sweep(key, text).workload.configs) {
    require(config.id >= 0 && config.hidden > 0 && config.effective_rate > 0);
  }
}

void try_split(const std::string& text) {
  const std::string spelling = SplitPlan::parse(text).text();
  require(SplitPlan::parse(spelling).text() == spelling);
  small_sweep("split", text);
}

void try_shape(const std::string& text) {
  // Between these lie shapes that fit in memory, and only take long to make.
  const auto digits = std::ranges::count_if(text, [](char c) { return c >= '0' && c <= '9'; });
  if (digits > 5 && digits < 26) return;
  const Dataset dataset = load_source("random:" + text, {}, 2).dataset;
  require(dataset.inputs > 0 && dataset.outputs > 0);
}

void try_setting(std::uint8_t choice, const std::string& text) {
  switch (choice % 10) {
    case 0:
      return try_widths(text);
    case 1:
      return try_numbers("rate", text);
    case 2:
      return try_numbers("rate-exponent", text);
    case 3:
      return try_numbers("decay", text);
    case 4:
      return require(std::isfinite(parse_duration(text)) && parse_duration(text) > 0);
    case 5:
      return try_split(text);
    case 6:
      return try_shape(text);
    case 7:
      return try_job(text);
    case 8:
      return try_sample(text);
    default:
      const Shard shard = small_sweep("shard", text).shard;
      return require(shard.index >= 0 && shard.index < shard.count);
  }
}

}  // namespace
}  // namespace mlpsweep

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    if (size > 0) mlpsweep::try_setting(data[0], {data + 1, data + size});
  } catch (const mlpsweep::InputError&) {
    return 0;
  }
  return 0;
}
