// The output layer: its loss and deltas.

// Lanes of one vector of an OutputBlock, and what they add to its totals.
template <class T>
struct OutputLanes {
  const OutputBlock<T>& block;
  size_t first;
  Vec<T> weight;
  Vec<T>& loss;
  Vec<T>& most;

  HWY_INLINE Vec<T> net_input(size_t k) const {
    const Vec<T> sum = load(block.outputs[k] + first);
    return block.biases == nullptr ? sum : hn::Add(sum, all(block.biases[k]));
  }
  HWY_INLINE Vec<T> target(size_t k) const { return load(block.targets[k] + first); }

  // Lanes past the last row hold anything, so they are cut off rather than multiplied by zero.
  HWY_INLINE Vec<T> weighted(Vec<T> values) const {
    return first_lanes<T>(block.outputs.columns - first, hn::Mul(values, weight));
  }
  HWY_INLINE void set(size_t k, Vec<T> output, Vec<T> unweighted_delta) const {
    const Vec<T> delta = weighted(unweighted_delta);
    store(output, block.outputs[k] + first);
    store(delta, block.deltas[k] + first);
    most = hn::Max(most, hn::Abs(delta));
  }
  HWY_INLINE void add_loss(Vec<T> unweighted) const { loss = hn::Add(loss, weighted(unweighted)); }
};

template <class T, class Function>
HWY_INLINE void score_squared_error(const OutputLanes<T>& at, Function f) {
  Vec<T> squares = zeros<T>();
  for (size_t k = 0; k < at.block.outputs.rows; ++k) {
    const Vec<T> y = f.value(at.net_input(k));
    const Vec<T> error = hn::Sub(y, at.target(k));
    squares = hn::MulAdd(error, error, squares);
    at.set(k, y, hn::Mul(error, f.slope(y)));
  }
  at.add_loss(hn::Mul(all<T>(0.5), squares));
}

// The loss is log(sum exp u) - t . u, which stays finite where a probability underflows.
template <class T>
HWY_INLINE void score_cross_entropy(const OutputLanes<T>& at) {
  const View<T> outputs = at.block.outputs;
  Vec<T> top = at.net_input(0);
  for (size_t k = 1; k < outputs.rows; ++k) top = hn::Max(top, at.net_input(k));
  Vec<T> total = zeros<T>();
  Vec<T> right = zeros<T>();
  for (size_t k = 0; k < outputs.rows; ++k) {
    const Vec<T> shifted = hn::Sub(at.net_input(k), top);
    const auto [above, below] = exponential<T>(shifted);
    const Vec<T> chance = hn::Div(above, below);
    right = hn::MulAdd(at.target(k), shifted, right);
    total = hn::Add(total, chance);
    store(chance, outputs[k] + at.first);
  }
  const Vec<T> share = hn::Div(all<T>(1), total);
  for (size_t k = 0; k < outputs.rows; ++k) {
    const Vec<T> y = hn::Mul(load(outputs[k] + at.first), share);
    at.set(k, y, hn::Sub(y, at.target(k)));
  }
  at.add_loss(hn::Sub(hn::Log(tag<T>, total), right));
}

template <class T>
HWY_INLINE OutputTotals score_inline(const OutputBlock<T> block) {
  Vec<T> loss = zeros<T>();
  Vec<T> most = zeros<T>();
  for (size_t first = 0; first < block.outputs.columns; first += lanes<T>) {
    const Vec<T> weight =
        block.row_weights == nullptr ? all<T>(1) : hn::LoadU(tag<T>, block.row_weights + first);
    const OutputLanes<T> at{block, first, weight, loss, most};
    if (block.activation == Activation::softmax) {
      score_cross_entropy(at);
    } else {
      with_activation<T>(block.activation, [&](auto f) INLINED { score_squared_error(at, f); });
    }
  }
  return {sum_of<T>(loss), max_of<T>(most)};
}

template <class T>
OutputTotals score(const OutputBlock<T>& block) {
  return score_inline(block);
}
