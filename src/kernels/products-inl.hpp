// Products of matrices that fit in the cache. At these sizes BLAS spends as long on packing and
// dispatch as on arithmetic, so it gets only the larger ones.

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
  if (std::min(product.result.rows, product.result.columns) >= 64 &&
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

template <size_t Rows, class T>
HWY_INLINE void dots_from(size_t row, View<const T> matrix, const T* vector, T* result,
                          size_t step) {
  for (; row + Rows <= matrix.rows; row += Rows) {
    Vec<T> sums[Rows];
    unrolled<Rows>([&](size_t r) INLINED { sums[r] = zeros<T>(); });
    for (size_t i = 0; i < matrix.columns; i += lanes<T>) {
      const Vec<T> values = load(vector + i);
      unrolled<Rows>([&](size_t r) INLINED {
        sums[r] = hn::MulAdd(load(matrix[row + r] + i), values, sums[r]);
      });
    }
    unrolled<Rows>([&](size_t r) INLINED { result[(row + r) * step] = sum_of<T>(sums[r]); });
  }
  if constexpr (Rows > 1) dots_from<Rows / 2>(row, matrix, vector, result, step);
}

template <class T>
void dots(const View<const T>& matrix, const T* vector, T* result, size_t step) {
  dots_from<8>(0, matrix, vector, result, step);
}

template <class T>
void add_row_sums(const View<const T>& matrix, T scale, T* sums) {
  for (size_t row = 0; row < matrix.rows; ++row) {
    Vec<T> sum = zeros<T>();
    for (size_t i = 0; i < matrix.columns; i += lanes<T>) sum = hn::Add(sum, load(matrix[row] + i));
    sums[row] += scale * sum_of<T>(sum);
  }
}
