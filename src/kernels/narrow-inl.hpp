// Layers that have a row of their matrices for each neuron, and a lane for each row of data.

template <class T>
void activate_turned(Activation activation, const T* biases, const View<T>& values) {
  with_activation<T>(activation, [biases, matrix = values](auto f) INLINED {
    for (size_t first = 0; first < matrix.columns; first += lanes<T>) {
      const auto used = hn::FirstN(tag<T>, std::min(matrix.columns - first, lanes<T>));
      for (size_t j = 0; j < matrix.rows; ++j) {
        T* at = matrix[j] + first;
        store(hn::IfThenElseZero(used, f.value(hn::Add(load(at), all(biases[j])))), at);
      }
    }
  });
}

template <class T>
void add_dot_gradient(const DotGradient<T>& gradient) {
  const auto [deltas, inputs, weights, biases, scale, replace] = gradient;
  const auto add = [factor = all(scale), replace = replace](Vec<T> sums, T* to) INLINED {
    store(hn::MulAdd(factor, sums, replace ? zeros<T>() : load(to)), to);
  };
  // lane_dots() repeats the last row in the lanes that it has no rows for.
  for (size_t i = 0; i < inputs.rows; i += lanes<T>) {
    const View<const T> some = inputs.slice(i, std::min(lanes<T>, inputs.rows - i));
    for (size_t j = 0; j < deltas.rows; ++j)
      add(first_lanes<T>(some.rows, lane_dots<T>(some, deltas[j])), weights[j] + i);
  }
  for (size_t j = 0; j < deltas.rows; j += lanes<T>) {
    const View<const T> some = deltas.slice(j, std::min(lanes<T>, deltas.rows - j));
    const auto ones = [](size_t) INLINED { return all<T>(1); };
    add(first_lanes<T>(some.rows, lane_sums<T>(some, ones)), biases + j);
  }
}
