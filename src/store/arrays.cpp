#include "arrays.hpp"

#include <deque>
#include <map>

#include "mlpsweep/base/text.hpp"
#include "mlpsweep/h5/records.hpp"

namespace mlpsweep {
namespace {

void add_arrays(const h5::Group& group, const std::string& prefix, std::vector<Array>& arrays) {
  for (const std::string& name : group.names()) {
    if (!group.has_dataset(name)) {
      if (prefix.empty()) add_arrays(group.group(name), name + "/", arrays);
    } else if (const h5::Dataset dataset = group.dataset(name); dataset.has_attribute("axes")) {
      arrays.push_back({prefix + name, dataset.attribute<std::string>("description"),
                        dataset.attribute<std::string>("axes"), dataset.shape(),
                        dataset.read<double>(), dataset.is_whole()});
    }
  }
}

}  // namespace

void write_arrays(const h5::Group& group, std::span<const Array> arrays) {
  std::deque<h5::Dataset> datasets;
  std::map<std::string, h5::Dataset> scales;
  std::vector<h5::Attachment> attachments;
  for (const Array& array : arrays) {
    if (const size_t slash = array.path.find('/'); slash != std::string::npos) {
      if (const std::string folder = array.path.substr(0, slash); !group.has(folder))
        group.create_group(folder);
    }
    const h5::Dataset& dataset =
        datasets.emplace_back(array.whole ? group.create<std::int64_t>(array.path, array.shape)
                                          : group.create<double>(array.path, array.shape));
    dataset.write<double>(0, array.values);
    dataset.set_attribute("description", array.description);
    dataset.set_attribute("axes", array.axes);
    std::vector<const h5::Dataset*>& axes =
        attachments.emplace_back(h5::Attachment{&dataset}).scales;
    for (const std::string_view axis : split(array.axes, ',')) {
      const std::string name(axis);
      if (!scales.contains(name)) {
        scales.emplace(name, group.has(name)
                                 ? group.dataset(name)
                                 : h5::create_axis(group, name, array.shape.at(axes.size())));
      }
      axes.push_back(&scales.at(name));
    }
  }
  h5::attach_scales(attachments);
}

std::vector<Array> read_arrays(const h5::Group& group) {
  std::vector<Array> arrays;
  add_arrays(group, "", arrays);
  return arrays;
}

}  // namespace mlpsweep
