#include "mlpsweep/model/block_encoder.hpp"

#include <algorithm>

#include "mlpsweep/net/rows.hpp"

namespace mlpsweep {
namespace {

bool is_scaled_number(const Feature& feature) {
  return feature.is_number() && feature.knots.empty();
}

bool is_scaled_label(const Feature& feature) {
  return feature.level >= 0 && !feature.marks_gap && feature.knots.empty();
}

// How many features, from the first on, pass test(feature, its place).
size_t count_leading(std::span<const Feature> features, auto test) {
  size_t count = 0;
  while (count < features.size() && test(features[count], static_cast<std::int32_t>(count)))
    ++count;
  return count;
}

}  // namespace

template <class T>
auto BlockEncoder<T>::longest_stretch(std::span<const Feature> features, size_t first) -> Stretch {
  const std::span<const Feature> rest = features.subspan(first);
  const std::int32_t slot = rest.front().slot;
  const size_t numbers = count_leading(rest, [&](const Feature& feature, std::int32_t place) {
    return is_scaled_number(feature) && feature.slot == slot + place;
  });
  if (numbers >= least_scaled_numbers) return {Form::numbers, first, rest.first(numbers)};
  const size_t labels = count_leading(rest, [&](const Feature& feature, std::int32_t) {
    return is_scaled_label(feature) && feature.slot == slot;
  });
  if (labels > 2) return {Form::labels, first, rest.first(labels)};
  return {Form::other, first, rest.first(1)};
}

template <class T>
BlockEncoder<T>::BlockEncoder(std::span<const Feature> features) {
  for (size_t first = 0; first < features.size();) {
    Stretch next = longest_stretch(features, first);
    first += next.features.size();
    if (next.form == Form::other && !stretches_.empty() && stretches_.back().form == Form::other) {
      stretches_.back().features = {stretches_.back().features.data(), features.data() + first};
      continue;
    }
    if (next.form == Form::numbers) next.scaling = Matrix<double>(5, next.features.size());
    for (std::int32_t i = 0; const Feature& feature : next.features) {
      if (next.form == Form::numbers) {
        for (size_t row = 0; const double value : {feature.fill, feature.low, feature.high,
                                                   feature.centre, feature.spread})
          next.scaling[row++][i] = value;
      } else if (next.form == Form::labels) {
        next.unset.push_back(static_cast<T>((0 - feature.centre) / feature.spread));
        next.place.resize(std::max<size_t>(next.place.size(), feature.level + 1), -1);
        next.place[feature.level] = i;
      }
      ++i;
    }
    stretches_.push_back(std::move(next));
  }
}

template <class T>
void BlockEncoder<T>::write_labels(const Stretch& stretch, const Table& table,
                                   std::span<const std::uint32_t> rows, View<T> result) const {
  const auto known = static_cast<double>(stretch.place.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    const double label = table.row(rows[i])[stretch.features.front().slot];
    if (!(label >= 0 && label < known) || stretch.place[static_cast<size_t>(label)] < 0) {
      encode(table, rows.subspan(i, 1), stretch.features, result.slice(i, 1));
      continue;
    }
    const auto place = static_cast<size_t>(stretch.place[static_cast<size_t>(label)]);
    const Feature& feature = stretch.features[place];
    std::ranges::copy(stretch.unset, result[i]);
    result[i][place] = static_cast<T>((1 - feature.centre) / feature.spread);
  }
}

template <class T>
void BlockEncoder<T>::write(const Table& table, std::span<const std::uint32_t> rows,
                            View<T> result) const {
  // A block of rows stays in the cache from one stretch to the next.
  for (size_t first = 0; first < rows.size(); first += block_rows) {
    const auto block = rows.subspan(first, std::min(block_rows, rows.size() - first));
    for (const Stretch& stretch : stretches_) {
      const View<T> part{result[first] + stretch.first, block.size(), stretch.features.size(),
                         result.stride};
      if (stretch.form == Form::numbers) {
        const double* values = table.values.get() + stretch.features.front().slot;
        kernels<T>().scale_numbers({values, table.rows, part.columns, table.width}, block,
                                   stretch.scaling.view(), part);
      } else if (stretch.form == Form::labels) {
        write_labels(stretch, table, block, part);
      } else {
        encode(table, block, stretch.features, part);
      }
    }
  }
}

template class BlockEncoder<float>;
template class BlockEncoder<double>;

}  // namespace mlpsweep
