// Products of matrices that fit in the cache. At these sizes BLAS spends as long on packing and
// dispatch as on arithmetic, so it gets only those that are large in every direction.

constexpr size_t widest_tile = HWY_TARGET == HWY_AVX2 ? 2 : 4;  // With 6 rows, fills the registers.
constexpr size_t depth_block = 128;  // Keeps a panel of `right` in the first-level cache.
constexpr size_t cache_bytes = size_t{1} << 20;

// Rows x Vectors of the result, held in registers over the whole depth.
template <size_t Rows, size_t Vectors, class T>
HWY_INLINE void multiply_tile(const Product<T>& product, size_t row, size_t column) {
  Vec<T> sums[Rows][Vectors];
  unrolled<Rows>([&](size_t r) INLINED {
    unrolled<Vectors>([&](size_t v) INLINED { sums[r][v] = zeros<T>(); });
  });
  const size_t row_step = product.left.row_step;
  const T* left = product.left.data + row * row_step;
  const T* right = product.right.data + column;
  for (size_t k = product.right.rows; k > 0; --k) {
    Vec<T> across[Vectors];
    unrolled<Vectors>([&](size_t v) INLINED { across[v] = load(right + v * lanes<T>); });
    unrolled<Rows>([&](size_t r) INLINED {
      const Vec<T> factor = all(left[r * row_step]);
      unrolled<Vectors>([&](size_t v)
                            INLINED { sums[r][v] = hn::MulAdd(factor, across[v], sums[r][v]); });
    });
    left += product.left.column_step;
    right += product.right.stride;
  }

  alignas(line_bytes) static constexpr T nothing[Vectors * lanes<T>] = {};
  const bool started = product.start.data != nullptr;
  const T* start = started ? product.start[row] + column : nothing;
  const size_t start_step = started ? product.start.stride : 0;
  const size_t result_step = product.result.stride;
  const Vec<T> scale = all(product.scale);
  T* result = product.result[row] + column;
  unrolled<Rows>([&](size_t r) INLINED {
    unrolled<Vectors>([&](size_t v) INLINED {
      store(hn::MulAdd(scale, sums[r][v], load(start + v * lanes<T>)), result + v * lanes<T>);
    });
    start += start_step;
    result += result_step;
  });
}

template <size_t Rows, size_t Vectors, class T>
HWY_INLINE void multiply_panel(const Product<T>& product, size_t row, size_t column) {
  for (; row + Rows <= product.result.rows; row += Rows) {
    multiply_tile<Rows, Vectors>(product, row, column);
  }
  if constexpr (Rows > 1) multiply_panel<(Rows > 4 ? 4 : Rows - 1), Vectors>(product, row, column);
}

// The widest panels first. Narrow ones take more rows, to keep enough sums in flight.
template <size_t MostRows, size_t Vectors, class T>
HWY_INLINE void multiply_panels(const Product<T>& product, size_t column) {
  constexpr size_t rows = std::min<size_t>(MostRows, Vectors == widest_tile ? 6 : 8);
  for (; column + (Vectors - 1) * lanes<T> < product.result.columns; column += Vectors * lanes<T>) {
    multiply_panel<rows, Vectors>(product, 0, column);
  }
  if constexpr (Vectors > 1) multiply_panels<MostRows, Vectors / 2>(product, column);
}

template <class T>
HWY_NOINLINE void multiply_shallow(const Product<T>& product) {
  if (product.result.rows == 1) return multiply_panels<1, 8>(product, 0);
  multiply_panels<8, widest_tile>(product, 0);
}

template <class T>
void multiply(const Product<T>& product) {
  const size_t depth = product.right.rows;
  if (depth <= depth_block) return multiply_shallow(product);
  if (std::min(product.result.rows, product.result.columns) > depth_block &&
      depth * product.result.columns * sizeof(T) > cache_bytes) {
    return blas::multiply(product);
  }
  Product<T> block = product;
  for (size_t k = 0; k < depth; k += depth_block) {
    block.left.data = product.left.data + k * product.left.column_step;
    block.right = product.right.slice(k, std::min(depth_block, depth - k));
    multiply_shallow(block);
    block.start = product.result;
  }
}

// Lane i gets the sum of sums[i]. Adding evens to odds folds two vectors at once.
template <size_t Width, size_t Count, class T>
HWY_INLINE Vec<T> fold(Vec<T> (&sums)[Count]) {
  if constexpr (Width == 1) {
    return sums[0];
  } else {
    Vec<T> halved[(Count + 1) / 2];
    unrolled<(Count + 1) / 2>([&](size_t i) INLINED {
      const Vec<T> second = 2 * i + 1 < Count ? sums[2 * i + 1] : zeros<T>();
      halved[i] = hn::Add(evens<T>(sums[2 * i], second), odds<T>(sums[2 * i], second));
    });
    return fold<Width / 2, (Count + 1) / 2, T>(halved);
  }
}

// Lane i gets matrix[i] . vector, for as many rows as there are lanes.
template <class T, size_t Rows = lanes<T>>
HWY_INLINE Vec<T> lane_dots(View<const T> matrix, const T* vector) {
  if constexpr (Rows > 1) {
    if (matrix.rows <= Rows / 2) return lane_dots<T, Rows / 2>(matrix, vector);
  }
  Vec<T> sums[Rows];
  const T* rows[Rows];
  unrolled<Rows>([&](size_t r) INLINED {
    sums[r] = zeros<T>();
    rows[r] = matrix[std::min(r, matrix.rows - 1)];
  });
  for (size_t i = 0; i < matrix.columns; i += lanes<T>) {
    const Vec<T> values = load(vector + i);
    unrolled<Rows>([&](size_t r)
                       INLINED { sums[r] = hn::MulAdd(load(rows[r] + i), values, sums[r]); });
  }
  return fold<lanes<T>, Rows, T>(sums);
}

template <class T>
void dots(const View<const T>& matrix, const T* vector, T* result, size_t step) {
  for (size_t row = 0; row < matrix.rows; row += lanes<T>) {
    alignas(line_bytes) T values[lanes<T>];
    store(lane_dots<T>(matrix.slice(row, matrix.rows - row), vector), values);
    for (size_t r = 0; r < std::min(lanes<T>, matrix.rows - row); ++r)
      result[(row + r) * step] = values[r];
  }
}

template <class T>
void add_row_sums(const View<const T>& matrix, T scale, T* sums) {
  for (size_t row = 0; row < matrix.rows; ++row) {
    Vec<T> sum = zeros<T>();
    for (size_t i = 0; i < matrix.columns; i += lanes<T>) sum = hn::Add(sum, load(matrix[row] + i));
    sums[row] += scale * sum_of<T>(sum);
  }
}
