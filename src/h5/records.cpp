#include "mlpsweep/h5/records.hpp"

#include <array>
#include <numeric>

namespace mlpsweep::h5 {

std::string column_name(std::string_view field) {
  std::string name(field);
  std::ranges::replace(name, '-', '_');
  return name;
}

Dataset create_axis(const Group& group, const std::string& name, size_t length) {
  Dataset axis = group.create<std::int64_t>(name, {length});
  std::vector<std::int64_t> counts;
  for (size_t first = 0; first < length; first += counts.size()) {
    counts.resize(std::min(16 * window_rows, length - first));
    std::iota(counts.begin(), counts.end(), first);
    axis.write<std::int64_t>(first, counts);
  }
  axis.set_attribute<std::string>("description", "Counts from 0.");
  axis.make_scale(name);
  return axis;
}

bool is_described(const Dataset& dataset) {
  return dataset.has_attribute("description") &&
         std::ranges::any_of(std::array{"DIMENSION_LIST", "CLASS", "axes"},
                             [&](const char* name) { return dataset.has_attribute(name); });
}

}  // namespace mlpsweep::h5
