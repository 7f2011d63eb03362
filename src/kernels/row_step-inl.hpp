// Steps in place for one row of data, which read each weight as few times as they can.

constexpr size_t block_bytes = size_t{16} << 10;

// Passes some outputs' deltas down through their weights, and updates those.
template <size_t Rows, class T>
HWY_INLINE void pass_down_and_update(const RowStep<T>& step, size_t row, size_t end) {
  const View<T> weights = step.weights;
  const T* inputs = step.inputs;
  T* errors = step.input_errors;
  const Vec<T> rate = all(step.weight_rate);
  for (; row + Rows <= end; row += Rows) {
    Vec<T> delta[Rows];
    unrolled<Rows>([&](size_t r) INLINED { delta[r] = all(step.deltas[row + r]); });
    for (size_t j = 0; j < weights.columns; j += lanes<T>) {
      const Vec<T> change = hn::Mul(rate, load(inputs + j));
      Vec<T> error = load(errors + j);
      unrolled<Rows>([&](size_t r) INLINED {
        T* at = weights[row + r] + j;
        const Vec<T> weight = load(at);
        error = hn::MulAdd(delta[r], weight, error);
        store(hn::NegMulAdd(delta[r], change, weight), at);
      });
      store(error, errors + j);
    }
  }
  if constexpr (Rows > 1) pass_down_and_update<Rows / 2>(step, row, end);
}

// Squared-error outputs are independent, so they lie across the lanes. Softmax takes a line for
// each.
template <class T>
HWY_INLINE OutputTotals score_row(const RowStep<T>& step, size_t first, size_t size) {
  const auto across = [&](auto* values) {
    return View<std::remove_pointer_t<decltype(values)>>{values + first, 1, size, 0};
  };
  if (step.activation != Activation::softmax) {
    return score<T>(
        {step.activation, across(step.outputs), across(step.targets), across(step.deltas)});
  }
  const View<T> outputs{step.outputs, size, 1, band<T>};
  const View<T> targets{step.spread_targets, size, 1, band<T>};
  for (size_t k = size; k-- > 0;) {
    store(all(step.outputs[k]), outputs[k]);
    store(all(step.targets[k]), targets[k]);
  }
  const OutputTotals totals = score<T>({step.activation, outputs, targets, targets});
  std::fill_n(step.deltas, round_up(size, lanes<T>), T{0});
  for (size_t k = 0; k < size; ++k) step.deltas[k] = targets[k][0];
  return totals;
}

// Where it can, this takes the outputs a block at a time, so that a block's weights are still in
// the cache when its deltas are known.
template <class T>
OutputTotals step_row(const RowStep<T>& given) {
  const RowStep<T> step = given;
  const size_t count = step.weights.rows;
  const size_t row_bytes = step.weights.stride * sizeof(T);
  const bool at_once = step.activation == Activation::softmax || count * row_bytes <= block_bytes;
  const size_t block = at_once ? count : round_up(block_bytes / row_bytes + 1, lanes<T>);
  for (size_t j = 0; j < step.weights.columns; j += lanes<T>)
    store(zeros<T>(), step.input_errors + j);

  OutputTotals totals;
  for (size_t done = 0; done < count; done += block) {
    const size_t first = step.reversed && !at_once ? (count - 1) / block * block - done : done;
    const size_t end = std::min(first + block, count);
    for (size_t k = first; k < end; k += lanes<T>) {
      store(
          hn::Add(lane_dots<T>(step.weights.slice(k, end - k), step.inputs), load(step.biases + k)),
          step.outputs + k);
    }
    const OutputTotals part = score_row(step, first, end - first);
    totals.loss += part.loss * step.row_weight;
    totals.largest_delta = std::max(totals.largest_delta, part.largest_delta * step.row_weight);
    for (size_t k = first; k < end; k += lanes<T>) {
      const Vec<T> deltas = hn::Mul(load(step.deltas + k), all(step.row_weight));
      store(deltas, step.deltas + k);
      store(hn::NegMulAdd(all(step.bias_rate), deltas, load(step.biases + k)), step.biases + k);
    }
    pass_down_and_update<8>(step, first, end);
  }
  return totals;
}

template <size_t Vectors, class T>
HWY_INLINE void add_outer_from(size_t column, View<T> matrix, const T* left, T scale,
                               const T* right) {
  for (; column + (Vectors - 1) * lanes<T> < matrix.columns; column += Vectors * lanes<T>) {
    Vec<T> across[Vectors];
    unrolled<Vectors>([&](size_t v) INLINED {
      across[v] = hn::Mul(all(scale), load(right + column + v * lanes<T>));
    });
    for (size_t row = 0; row < matrix.rows; ++row) {
      T* at = matrix[row] + column;
      const Vec<T> factor = all(left[row]);
      unrolled<Vectors>([&](size_t v) INLINED {
        store(hn::MulAdd(factor, across[v], load(at + v * lanes<T>)), at + v * lanes<T>);
      });
    }
  }
  if constexpr (Vectors > 1) add_outer_from<Vectors / 2>(column, matrix, left, scale, right);
}

template <class T>
void add_outer(const View<T>& matrix, const T* left, T scale, const T* right) {
  add_outer_from<8>(0, matrix, left, scale, right);
}
