// Steps in place for one row of data, which read each weight as few times as they can.

constexpr size_t block_bytes = size_t{16} << 10;

constexpr size_t most_passed_rows = 12;  // Their deltas stay in registers.

// Passes `count` outputs' deltas down through their weights, and updates those. Stores are what
// this waits for, so the first call does not need the errors cleared.
template <size_t Rows, class T>
HWY_NOINLINE void pass_down_and_update(const RowStep<T>& step, size_t row, size_t count,
                                       bool is_first) {
  if constexpr (Rows > 1) {
    if (count < Rows) return pass_down_and_update<Rows - 1>(step, row, count, is_first);
  }
  const View<T> weights = step.weights;
  const T* inputs = step.inputs;
  T* errors = step.input_errors;
  const Vec<T> rate = all(step.weight_rate);
  Vec<T> delta[Rows];
  unrolled<Rows>([&](size_t r) INLINED { delta[r] = all(step.deltas[row + r]); });
  for (size_t j = 0; j < weights.columns; j += lanes<T>) {
    const Vec<T> change = hn::Mul(rate, load(inputs + j));
    Vec<T> error = is_first ? zeros<T>() : load(errors + j);
    unrolled<Rows>([&](size_t r) INLINED {
      T* at = weights[row + r] + j;
      const Vec<T> weight = load(at);
      error = hn::MulAdd(delta[r], weight, error);
      store(hn::NegMulAdd(delta[r], change, weight), at);
    });
    store(error, errors + j);
  }
}

// Squared-error outputs are independent, so they lie across the lanes. Softmax takes a line for
// each.
template <class T>
HWY_INLINE OutputTotals score_row(const RowStep<T>& step, size_t first, size_t size) {
  const auto across = [&](auto* values) {
    return View<std::remove_pointer_t<decltype(values)>>{values + first, 1, size, 0};
  };
  if (step.activation != Activation::softmax) {
    return score_inline<T>(
        {step.activation, across(step.outputs), across(step.targets), across(step.deltas)});
  }
  const View<T> outputs{step.outputs, size, 1, padded<T>(1)};
  const View<T> targets{step.spread_targets, size, 1, padded<T>(1)};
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
OutputTotals step_row(const RowStep<T>& step) {
  const size_t count = step.weights.rows;
  const size_t row_bytes = step.weights.stride * sizeof(T);
  const bool at_once = step.activation == Activation::softmax || count * row_bytes <= block_bytes;
  const size_t block = at_once ? count : round_up(block_bytes / row_bytes + 1, lanes<T>);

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
    for (size_t row = first, rows = 0; row < end; row += rows) {
      rows = end - row <= most_passed_rows ? end - row : 8;
      pass_down_and_update<most_passed_rows>(step, row, rows, done == 0 && row == first);
    }
  }
  return totals;
}

template <bool Foresees, size_t Vectors, class T>
HWY_INLINE void step_hidden_from(size_t column, const HiddenStep<T>& step) {
  const View<T> weights = step.weights;
  const T* inputs = step.inputs;
  const T* next_inputs = step.next_inputs;
  for (; column + (Vectors - 1) * lanes<T> < weights.columns; column += Vectors * lanes<T>) {
    Vec<T> changes[Vectors];
    Vec<T> sums[Vectors];
    unrolled<Vectors>([&](size_t v) INLINED {
      const size_t j = column + v * lanes<T>;
      const Vec<T> deltas = load(step.deltas + j);
      changes[v] = hn::Mul(all(-step.weight_rate), deltas);
      sums[v] = zeros<T>();
      if (step.biases == nullptr) return;
      sums[v] = hn::NegMulAdd(all(step.bias_rate), deltas, load(step.biases + j));
      store(sums[v], step.biases + j);
    });
    for (size_t row = 0; row < weights.rows; ++row) {
      const Vec<T> input = all(inputs[row]);
      const Vec<T> next_input = Foresees ? all(next_inputs[row]) : zeros<T>();
      unrolled<Vectors>([&](size_t v) INLINED {
        T* at = weights[row] + column + v * lanes<T>;
        const Vec<T> weight = hn::MulAdd(input, changes[v], load(at));
        store(weight, at);
        if constexpr (Foresees) sums[v] = hn::MulAdd(next_input, weight, sums[v]);
      });
    }
    if constexpr (Foresees) {
      with_activation<T>(step.activation, [&](auto f) INLINED {
        unrolled<Vectors>([&](size_t v) INLINED {
          const size_t j = column + v * lanes<T>;
          const Vec<T> output = f.value(sums[v]);
          store(v + 1 < Vectors ? output : first_lanes<T>(weights.columns - j, output),
                step.next_outputs + j);
        });
      });
    }
  }
  if constexpr (Vectors > 1) step_hidden_from<Foresees, Vectors / 2>(column, step);
}

template <class T>
void step_hidden(const HiddenStep<T>& step) {
  if (step.next_inputs == nullptr) return step_hidden_from<false, 2 * widest_tile>(0, step);
  step_hidden_from<true, 2 * widest_tile>(0, step);
}
