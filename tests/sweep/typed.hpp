#pragma once

#include <string>
#include <string_view>

#include "mlpsweep/base/text.hpp"
#include "mlpsweep/sweep/grid.hpp"

namespace mlpsweep::test {

inline const std::string iris = "data=" MLPSWEEP_SOURCE_DIR "/jobs/data/iris.csv;";

// From "key=value; key=value". A later value replaces an earlier one.
inline Sweep sweep_of(std::string_view text) {
  Settings settings;
  for (const std::string_view item : split(text, ';')) {
    if (item.empty()) continue;
    const size_t equals = item.find('=');
    settings[std::string(item.substr(0, equals))].text = item.substr(equals + 1);
  }
  return make_sweep(settings);
}

}  // namespace mlpsweep::test
