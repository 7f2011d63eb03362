#include "model_group.hpp"

#include <fmt/format.h>

#include <utility>

#include "arrays.hpp"
#include "encoding_tables.hpp"
#include "mlpsweep/h5/records.hpp"

namespace mlpsweep {
namespace {

// A row of /model/members.
struct StoredMember {
  std::int32_t encoding = 0;
  double weight = 1;

  static void fields(auto&& field) {
    field(Field{"encoding", "Which rows of /model/inputs and /model/outputs the net takes."},
          &StoredMember::encoding);
    field(Field{"weight", "The net's share of the mean."}, &StoredMember::weight);
  }
};

void require_fit(bool holds) {
  if (!holds) throw h5::Error("the parts of /model do not fit together");
}

std::vector<Array> net_arrays(const PlainNet& net) {
  std::vector<Array> arrays;
  add_layer_arrays("", net.layers, arrays);
  const auto& [inputs, frequencies, phases, mixing] = net.embedding;
  const size_t count = inputs.size();
  if (count == 0) return arrays;
  arrays.insert(arrays.end(),
                {{"embedded",
                  "The inputs that give waves.",
                  "embedded_input",
                  {count},
                  {inputs.begin(), inputs.end()},
                  true},
                 {"frequencies",
                  "A wave is sin(2 pi (frequency x input + phase)).",
                  "embedded_input,wave",
                  {count, wave_count},
                  frequencies},
                 {"phases", "In turns.", "embedded_input,wave", {count, wave_count}, phases},
                 {"mixing",
                  "The waves' weights in each mixture. The mixtures follow the other inputs.",
                  "embedded_input,mixture,wave",
                  {count, mixture_count, wave_count},
                  mixing}});
  return arrays;
}

void write_net(const h5::Group& group, const PlainNet& net, bool has_scales) {
  group.set_attribute("activation", std::string(name_of(net.activation)));
  group.set_attribute("output_activation", std::string(name_of(net.output)));
  std::vector<Array> arrays = net_arrays(net);
  // Dimension scales for dozens of nets would take longer to write than a small search to run.
  for (Array& array : arrays) array.axes = has_scales ? array.axes : "";
  write_arrays(group, arrays);
}

PlainEmbedding read_embedding(const h5::Group& group, size_t inputs) {
  if (!group.has("embedded")) return {};
  PlainEmbedding embedding{
      group.dataset("embedded").read<std::int32_t>(), group.dataset("frequencies").read<double>(),
      group.dataset("phases").read<double>(), group.dataset("mixing").read<double>()};
  const size_t waves = embedding.inputs.size() * wave_count;
  require_fit(embedding.frequencies.size() == waves && embedding.phases.size() == waves &&
              embedding.mixing.size() == waves * mixture_count);
  for (const std::int32_t input : embedding.inputs)
    require_fit(static_cast<size_t>(input) < inputs);
  return embedding;
}

PlainNet read_net(const h5::Group& group, const Encoding& encoding) {
  PlainNet net{.activation = parse_name<Activation>(group.attribute<std::string>("activation")),
               .output = parse_name<Activation>(group.attribute<std::string>("output_activation")),
               .embedding = read_embedding(group, encoding.inputs.size())};
  size_t inputs = encoding.inputs.size() + mixture_count * net.embedding.inputs.size();
  for (size_t l = 0; group.has(fmt::format("w{}", l)); ++l) {
    const PlainLayer& layer = net.layers.emplace_back(
        PlainLayer{inputs, group.dataset(fmt::format("w{}", l)).read<double>(),
                   group.dataset(fmt::format("b{}", l)).read<double>()});
    require_fit(!layer.biases.empty() && layer.weights.size() == inputs * layer.biases.size());
    inputs = layer.biases.size();
  }
  require_fit(!net.layers.empty() && inputs == encoding.outputs.size());
  return net;
}

void write_noise(const h5::Group& group, const Noise& noise) {
  if (noise.residuals.empty()) return;
  h5::write_table(group, "noise_steps", noise.steps);
  Array residuals{"residuals",
                  "Quantiles of each target's out-of-fold residuals, over their rows' scales.",
                  "target,quantile",
                  {noise.residuals.size(), noise.residuals.front().size()}};
  for (const std::vector<double>& own : noise.residuals)
    residuals.values.insert(residuals.values.end(), own.begin(), own.end());
  write_arrays(group, {&residuals, 1});
}

Noise read_noise(const h5::Group& group, const Schema& schema) {
  if (!group.has("residuals")) return {};
  Noise noise{h5::read_table<NoiseStep>(group, "noise_steps")};
  for (const NoiseStep& step : noise.steps) require_fit(std::cmp_less(step.slot, schema.width));
  const std::vector<double> all = group.dataset("residuals").read<double>();
  const auto each = static_cast<std::ptrdiff_t>(all.size() / schema.outputs());
  require_fit(each > 0 && all.size() % schema.outputs() == 0);
  for (auto first = all.begin(); first != all.end(); first += each)
    noise.residuals.emplace_back(first, first + each);
  return noise;
}

}  // namespace

void write_model(const h5::Group& group, const Model& model) {
  write_schema(group, model.schema);
  std::vector<const Encoding*> encodings;
  std::vector<StoredMember> members;
  for (const Member& member : model.members) {
    if (encodings.empty() || *encodings.back() != member.encoding)
      encodings.push_back(&member.encoding);
    members.push_back({static_cast<std::int32_t>(encodings.size() - 1), member.weight});
  }
  write_encodings(group, model.schema, encodings);
  h5::write_table(group, "members", members);
  write_noise(group, model.noise);
  if (members.size() == 1) return write_net(group, model.members.front().net, true);
  const h5::Group nets = group.create_group("nets");
  for (size_t m = 0; m < members.size(); ++m)
    write_net(nets.create_group(std::to_string(m)), model.members[m].net, false);
}

Model read_model(const h5::Group& group) {
  Model model{read_schema(group)};
  const std::vector<Encoding> encodings = read_encodings(group, model.schema);
  std::vector<StoredMember> members = h5::read_table<StoredMember>(group, "members");
  if (members.empty()) members.emplace_back();  // Format 1 has one net, and no such table.
  for (const auto& [number, weight] : members) {
    require_fit(static_cast<size_t>(number) < encodings.size() && weight > 0);
    const Encoding& encoding = encodings[static_cast<size_t>(number)];
    const std::string path =
        members.size() == 1 ? "." : fmt::format("nets/{}", model.members.size());
    model.members.push_back({encoding, read_net(group.group(path), encoding), weight});
  }
  model.noise = read_noise(group, model.schema);
  return model;
}

}  // namespace mlpsweep
