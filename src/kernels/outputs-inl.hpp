// The output layer: its loss and deltas, and its fused step for one row of data.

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
    const Vec<T> odds = clamped_exp<T>(shifted);
    right = hn::MulAdd(at.target(k), shifted, right);
    total = hn::Add(total, odds);
    store(odds, outputs[k] + at.first);
  }
  const Vec<T> share = hn::Div(all<T>(1), total);
  for (size_t k = 0; k < outputs.rows; ++k) {
    const Vec<T> y = hn::Mul(load(outputs[k] + at.first), share);
    at.set(k, y, hn::Sub(y, at.target(k)));
  }
  at.add_loss(hn::Sub(hn::Log(tag<T>, total), right));
}

template <class T>
OutputTotals score(const OutputBlock<T>& given) {
  const OutputBlock<T> block = given;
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

// Reads each weight once, to pass its row's delta down and to update it. Meanwhile it fetches the
// rows that lie `ahead` values on, which is what keeps a layer larger than the cache streaming.
template <size_t Rows, class T>
HWY_INLINE void pass_down_and_update(const RowStep<T>& step, size_t row, size_t end,
                                     const T* deltas, size_t spacing, std::ptrdiff_t ahead) {
  const View<T> weights = step.weights;
  const T* inputs = step.inputs;
  T* errors = step.input_errors;
  for (; row + Rows <= end; row += Rows) {
    Vec<T> delta[Rows];
    unrolled<Rows>([&](size_t r) INLINED {
      const T value = deltas[(row + r) * spacing] * step.row_weight;
      delta[r] = all(value);
      step.biases[row + r] -= step.bias_rate * value;
    });
    const Vec<T> rate = all(step.weight_rate);
    for (size_t j = 0; j < weights.columns; j += lanes<T>) {
      const Vec<T> change = hn::Mul(rate, load(inputs + j));
      Vec<T> error = load(errors + j);
      unrolled<Rows>([&](size_t r) INLINED {
        T* at = weights[row + r] + j;
        if (ahead != 0) __builtin_prefetch(at + ahead, 0, 2);
        const Vec<T> weight = load(at);
        error = hn::MulAdd(delta[r], weight, error);
        store(hn::NegMulAdd(delta[r], change, weight), at);
      });
      store(error, errors + j);
    }
  }
  if constexpr (Rows > 1) pass_down_and_update<Rows / 2>(step, row, end, deltas, spacing, ahead);
}

// Squared-error outputs are independent, so they lie across the lanes and go a block at a time:
// the block's weights are still in the cache when its deltas are known. Softmax needs all at once.
template <class T>
OutputTotals step_row(const RowStep<T>& step) {
  const size_t count = step.weights.rows;
  const bool softmax = step.activation == Activation::softmax;
  const bool streaming = count * step.weights.stride * sizeof(T) > cache_bytes;
  const size_t block = softmax || !streaming ? count : 4;
  const size_t spacing = softmax ? band<T> : 1;
  const size_t blocks = (count + block - 1) / block;
  const auto reach = static_cast<std::ptrdiff_t>(streaming ? 2 * block * step.weights.stride : 0);
  for (size_t j = 0; j < step.weights.columns; j += lanes<T>)
    store(zeros<T>(), step.input_errors + j);

  OutputTotals totals;
  for (size_t b = 0; b < blocks; ++b) {
    const size_t first = (step.reversed ? blocks - 1 - b : b) * block;
    const size_t size = std::min(block, count - first);
    dots<T>(step.weights.slice(first, size), step.inputs, step.outputs, spacing);
    for (size_t k = 0; k < size; ++k) {
      step.outputs[k * spacing] += step.biases[first + k];
      step.spread_targets[k * spacing] = step.targets[first + k];
    }
    const auto shaped = [&](T* data) {
      return softmax ? View<T>{data, size, 1, spacing} : View<T>{data, 1, size, 0};
    };
    const OutputTotals part = score<T>(
        {step.activation, shaped(step.outputs), shaped(step.spread_targets), shaped(step.deltas)});
    totals.loss += part.loss * step.row_weight;
    totals.largest_delta = std::max(totals.largest_delta, part.largest_delta * step.row_weight);
    RowStep<T> rows = step;
    rows.weights = step.weights.slice(first, size);
    rows.biases += first;
    pass_down_and_update<4>(rows, 0, size, step.deltas, spacing, step.reversed ? -reach : reach);
  }
  return totals;
}
