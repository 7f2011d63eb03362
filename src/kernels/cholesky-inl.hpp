// Normal equations. Small ones are most of Levenberg-Marquardt's time, and there LAPACK's blocked
// code is several times slower than one product for each band of rows.

constexpr size_t largest_small_system = 256;

// The part of a matrix from column `first` on.
template <class T>
View<T> right_of(size_t first, View<T> matrix) {
  return {matrix.data + first, matrix.rows, matrix.columns - first, matrix.stride};
}

template <class T>
void add_gram(const View<const T>& rows, const View<T>& gram) {
  const size_t size = rows.columns;
  if (size > largest_small_system) return blas::add_gram(rows, gram);
  for (size_t first = 0; first < size; first += lanes<T>) {
    const View<T> result = right_of(first, gram.slice(first, std::min(lanes<T>, size - first)));
    const View<const T> right = right_of(first, rows);
    multiply<T>({result, Strided<T>::transposed(right), right, 1, result});
  }
}

// Finishes a band of at most one row for each lane, whose diagonal starts in column 0. Each pivot
// waits for the last, so that square stays in registers, and no pivot waits for a square root.
// The diagonal is left inverted.
template <class T>
HWY_NOINLINE bool factor_band(const View<T>& band, const T* damping) {
  const View<T> rows = band;
  Vec<T> values[lanes<T>];
  const auto load_square = [&](size_t j) INLINED {
    unrolled<lanes<T>>([&](size_t i)
                           INLINED { values[i] = load(rows[std::min(i, rows.rows - 1)] + j); });
  };
  alignas(line_bytes) T ratios[lanes<T>][lanes<T>];  // Of each row to its pivot.
  T scales[lanes<T>];
  bool is_definite = true;
  load_square(0);
  unrolled<lanes<T>>([&](size_t i) INLINED {
    const Vec<T> pivot =
        i < rows.rows ? hn::Add(all_from_lane<T>(i, values[i]), all(damping[i])) : all<T>(1);
    const Vec<T> ratio = hn::Div(values[i], pivot);
    unrolled<lanes<T>>([&](size_t k) INLINED {
      if (k > i) values[k] = hn::NegMulAdd(all_from_lane<T>(k, values[i]), ratio, values[k]);
    });
    is_definite &= hn::GetLane(pivot) > 0;
    store(ratio, ratios[i]);
    scales[i] = 1 / std::sqrt(hn::GetLane(pivot));
    if (i >= rows.rows) return;
    store(hn::Mul(all(scales[i]), values[i]), rows[i]);
    rows[i][i] = scales[i];
  });
  for (size_t j = lanes<T>; j < rows.columns; j += lanes<T>) {
    load_square(j);
    unrolled<lanes<T>>([&](size_t i) INLINED {
      unrolled<lanes<T>>([&](size_t k) INLINED {
        if (k > i) values[k] = hn::NegMulAdd(all(ratios[i][k]), values[i], values[k]);
      });
      if (i < rows.rows) store(hn::Mul(all(scales[i]), values[i]), rows[i] + j);
    });
  }
  return is_definite;
}

// Solves U x = y for one band's part of x, given the parts below it. y is the band's last column.
template <class T>
HWY_NOINLINE void substitute_band(const View<const T>& band, T* x) {
  const View<const T> rows = band;
  const size_t last = rows.columns - 1;
  alignas(line_bytes) T known[lanes<T>] = {};
  if (last > lanes<T>) dots<T>(right_of(lanes<T>, rows.left(last)), x + lanes<T>, known, 1);
  T found[lanes<T>] = {};
  unrolled<lanes<T>>([&](size_t step) INLINED {
    const size_t i = lanes<T> - 1 - step;
    if (i >= rows.rows) return;
    T rest = rows[i][last] - known[i];
    unrolled<lanes<T>>([&](size_t k) INLINED {
      if (k < step) rest -= rows[i][lanes<T> - 1 - k] * found[lanes<T> - 1 - k];
    });
    x[i] = found[i] = rest * rows[i][i];
  });
}

template <class T>
bool solve(const View<const T>& system, const T* damping, const View<T>& work, T* x) {
  const size_t size = system.rows;
  if (size > largest_small_system) {
    for (size_t i = 0; i < size; ++i) {
      std::copy(system[i] + i, system[i] + size, work[i] + i);
      work[i][i] += damping[i];
      x[i] = system[i][size];
    }
    return blas::solve(work, x);
  }

  // A = U'U. With b as a last column, the forward substitution comes with the factor.
  const auto band_from = [&](size_t first) {
    return right_of(first, work.slice(first, std::min(lanes<T>, size - first)));
  };
  for (size_t first = 0; first < size; first += lanes<T>) {
    const View<T> rows = band_from(first);
    const View<const T> above = right_of(first, work.top(first));
    multiply<T>({rows, Strided<T>::transposed(above), above, -1,
                 right_of(first, system.slice(first, rows.rows))});
    if (!factor_band(rows, damping + first)) return false;
  }
  std::fill(x + size, x + padded<T>(size), T{0});
  for (size_t end = round_up(size, lanes<T>); end > 0; end -= lanes<T>)
    substitute_band<T>(band_from(end - lanes<T>), x + end - lanes<T>);
  return true;
}
