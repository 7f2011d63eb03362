// Kernels that rearrange values.

// Dealing a square's values into evens and odds, log2(lanes) times, transposes it.
template <size_t Rounds, class T>
HWY_INLINE void deal(Vec<T> (&square)[lanes<T>]) {
  if constexpr (Rounds > 0) {
    constexpr size_t half = lanes<T> / 2;
    Vec<T> dealt[lanes<T>];
    unrolled<half>([&](size_t i) INLINED {
      dealt[i] = evens<T>(square[2 * i], square[2 * i + 1]);
      dealt[half + i] = odds<T>(square[2 * i], square[2 * i + 1]);
    });
    unrolled<lanes<T>>([&](size_t i) INLINED { square[i] = dealt[i]; });
    deal<Rounds - 1, T>(square);
  }
}

// Transposes one square, and keeps the first `Kept` rows of it at most. The compiler drops the
// shuffles that feed only the others. Inlined, it would spend longer on addresses than on values.
template <size_t Kept, class T>
HWY_NOINLINE void transpose_square(const T* from, size_t from_step, T* to, size_t to_step,
                                   size_t rows, size_t columns) {
  if constexpr (Kept > 1) {
    if (columns <= Kept / 2)
      return transpose_square<Kept / 2>(from, from_step, to, to_step, rows, columns);
  }
  Vec<T> square[lanes<T>];
  if (rows >= lanes<T>) {
    unrolled<lanes<T>>([&](size_t i) INLINED { square[i] = load(from + i * from_step); });
  } else {
    unrolled<lanes<T>>(
        [&](size_t i) INLINED { square[i] = i < rows ? load(from + i * from_step) : zeros<T>(); });
  }
  deal<std::bit_width(lanes<T>) - 1, T>(square);
  unrolled<Kept>([&](size_t i) INLINED {
    if (i <= Kept / 2 || i < columns) store(square[i], to + i * to_step);
  });
}

template <class T>
void transpose(const View<const T>& source, const View<T>& result) {
  for (size_t row = 0; row < source.rows; row += lanes<T>) {
    for (size_t column = 0; column < source.columns; column += lanes<T>) {
      transpose_square<lanes<T>>(source[row] + column, source.stride, result[column] + row,
                                 result.stride, source.rows - row, source.columns - column);
    }
  }
}

template <class T>
void gather(const View<const T>& source, std::span<const std::uint32_t> rows,
            const View<T>& result) {
  const View<const T> from = source;
  const View<T> to = result;
  for (size_t i = 0; i < to.rows; ++i) {
    const T* row = from[rows[i]];
    for (size_t j = 0; j < from.columns; j += lanes<T>) store(load(row + j), to[i] + j);
  }
  if (from.rows * from.stride * sizeof(T) < cache_bytes / 2) return;
  const size_t ahead =
      std::min<size_t>(from.columns, 16 * padded<T>(1));  // The CPU follows from there.
  for (const std::uint32_t row : rows.subspan(to.rows)) {
    for (size_t j = 0; j < ahead; j += padded<T>(1)) __builtin_prefetch(from[row] + j, 0, 2);
  }
}

template <class T>
void scale_numbers(const View<const double>& source, std::span<const std::uint32_t> rows,
                   const View<const double>& scaling, const View<T>& result) {
  const View<const double> from = source;
  const View<T> to = result;
  constexpr hn::Rebind<T, hn::ScalableTag<double>> stored;
  for (size_t next = 0; next < to.columns; next += lanes<double>) {
    // The last vector overlaps the one before it, so that nothing past a row's end is touched.
    const size_t j = std::min(next, to.columns - lanes<double>);
    const auto setting = [&](size_t row)
                             INLINED { return hn::LoadU(tag<double>, scaling[row] + j); };
    const Vec<double> fill = setting(0);
    const Vec<double> low = setting(1);
    const Vec<double> high = setting(2);
    const Vec<double> centre = setting(3);
    const Vec<double> spread = setting(4);
    for (size_t i = 0; i < rows.size(); ++i) {
      const Vec<double> x = hn::LoadU(tag<double>, from[rows[i]] + j);
      const Vec<double> held =
          hn::IfThenElse(hn::Lt(x, low), low, hn::IfThenElse(hn::Lt(high, x), high, x));
      const Vec<double> y =
          hn::Div(hn::Sub(hn::IfThenElse(hn::Eq(x, x), held, fill), centre), spread);
      if constexpr (std::is_same_v<T, double>) {
        hn::StoreU(y, stored, to[i] + j);
      } else {
        hn::StoreU(hn::DemoteTo(stored, y), stored, to[i] + j);
      }
    }
  }
}

template <class T>
void outer_rows(const View<const T>& left, const View<const T>& right, const View<T>& result,
                size_t first) {
  const View<const T> a = left;
  const View<const T> b = right;
  const View<T> c = result;
  for (size_t row = 0; row < a.rows; ++row) {
    T* to = c[row] + first;
    for (const T value : a.row(row)) {
      for (size_t j = 0; j < b.columns; j += lanes<T>) {
        hn::StoreU(hn::Mul(all(value), hn::LoadU(tag<T>, b[row] + j)), tag<T>, to + j);
      }
      to += b.columns;
    }
  }
}
