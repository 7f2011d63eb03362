// Products of matrices that fit in the cache. At these sizes BLAS spends as long on packing and
// dispatch as on arithmetic, so it gets only those that are large in every direction.

constexpr size_t registers = HWY_TARGET == HWY_AVX2 ? 16 : 32;
constexpr size_t widest_tile = registers / 8;
constexpr size_t tallest_tile = 8;   // More rows' addresses do not fit in registers.
constexpr size_t depth_block = 128;  // Keeps a panel of `right` in the first-level cache.
constexpr size_t cache_bytes = size_t{1} << 20;

// The last two tiles share what is left evenly, since a small one has too few sums in flight.
constexpr size_t next_share(size_t left, size_t most) {
  return left <= most ? left : std::min(most, (left + 1) / 2);
}

// Rows x Vectors of the result, held in registers over the whole depth.
template <size_t Rows, size_t Vectors, class T>
void multiply_tile(const Product<T>& product, size_t row, size_t column) {
  Vec<T> sums[Rows][Vectors];
  const auto for_each_sum = [&](auto body) INLINED {
    unrolled<Rows>([&](size_t r) INLINED {
      unrolled<Vectors>([&](size_t v) INLINED { body(sums[r][v], r, v * lanes<T>); });
    });
  };
  for_each_sum([](Vec<T>& sum, size_t, size_t) INLINED { sum = zeros<T>(); });
  const size_t row_step = product.left.row_step;
  const T* left = product.left.data + row * row_step;
  const T* right = product.right.data + column;
  for (size_t k = product.right.rows; k > 0; --k) {
    for_each_sum([&](Vec<T>& sum, size_t r, size_t j)
                     INLINED { sum = hn::MulAdd(all(left[r * row_step]), load(right + j), sum); });
    left += product.left.column_step;
    right += product.right.stride;
  }

  if (const T scale = product.scale; scale != 1)
    for_each_sum([&](Vec<T>& sum, size_t, size_t) INLINED { sum = hn::Mul(all(scale), sum); });
  if (product.start.data != nullptr) {
    for_each_sum([start = product.start[row] + column, step = product.start.stride](
                     Vec<T>& sum, size_t r, size_t j)
                     INLINED { sum = hn::Add(sum, load(start + r * step + j)); });
  }
  for_each_sum([result = product.result[row] + column, step = product.result.stride](
                   Vec<T>& sum, size_t r, size_t j) INLINED { store(sum, result + r * step + j); });
}

template <size_t Vectors, class T, size_t... Row>
constexpr auto tiles_by_height(std::index_sequence<Row...>) {
  return std::array{multiply_tile<Row + 1, Vectors, T>...};
}

// Tiles are called through this table. Inlined into the loops over them, they would make every
// product start by working out the addresses for all of them.
template <size_t Vectors, class T>
constexpr auto tiles = tiles_by_height<Vectors, T>(
    std::make_index_sequence<std::min(tallest_tile, (registers - 1) / Vectors - 1)>{});

template <size_t Vectors, class T>
HWY_INLINE void multiply_panel(const Product<T>& product, size_t vectors, size_t column) {
  if constexpr (Vectors > 1) {
    if (vectors < Vectors) return multiply_panel<Vectors - 1>(product, vectors, column);
  }
  for (size_t row = 0, left = product.result.rows; left > 0;) {
    const size_t rows = next_share(left, tiles<Vectors, T>.size());
    tiles<Vectors, T>[rows - 1](product, row, column);
    row += rows;
    left -= rows;
  }
}

template <class T>
HWY_INLINE void multiply_shallow(const Product<T>& product) {
  size_t column = 0;
  size_t left = (product.result.columns + lanes<T> - 1) / lanes<T>;
  for (; product.result.rows == 1 && left >= 8; left -= 8, column += 8 * lanes<T>)
    multiply_tile<1, 8>(product, 0, column);
  while (left > 0) {
    const size_t vectors = next_share(left, widest_tile);
    multiply_panel<widest_tile>(product, vectors, column);
    column += vectors * lanes<T>;
    left -= vectors;
  }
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

// Lane i gets the sum of matrix[i] times some factors, for as many rows as there are lanes.
// factors(j) gives those for the vector that starts at column j.
template <class T, size_t Rows = lanes<T>, class Factors>
HWY_INLINE Vec<T> lane_sums(View<const T> matrix, Factors factors) {
  if constexpr (Rows > 1) {
    if (matrix.rows <= Rows / 2) return lane_sums<T, Rows / 2>(matrix, factors);
  }
  Vec<T> sums[Rows];
  const T* rows[Rows];
  unrolled<Rows>([&](size_t r) INLINED {
    sums[r] = zeros<T>();
    rows[r] = matrix[std::min(r, matrix.rows - 1)];
  });
  for (size_t i = 0; i < matrix.columns; i += lanes<T>) {
    const Vec<T> values = factors(i);
    unrolled<Rows>([&](size_t r)
                       INLINED { sums[r] = hn::MulAdd(load(rows[r] + i), values, sums[r]); });
  }
  return fold<lanes<T>, Rows, T>(sums);
}

// Lane i gets matrix[i] . vector.
template <class T>
HWY_INLINE Vec<T> lane_dots(View<const T> matrix, const T* vector) {
  return lane_sums<T>(matrix, [vector](size_t i) INLINED { return load(vector + i); });
}

template <class T>
void dots(const View<const T>& matrix, const T* vector, T* result, size_t step) {
  for (size_t row = 0; row < matrix.rows; row += lanes<T>) {
    const size_t count = std::min(lanes<T>, matrix.rows - row);
    const Vec<T> sums = lane_dots<T>(matrix.slice(row, count), vector);
    if (step == 1 && count == lanes<T>) {
      hn::StoreU(sums, tag<T>, result + row);
      continue;
    }
    alignas(line_bytes) T values[lanes<T>];
    store(sums, values);
    for (size_t r = 0; r < count; ++r) result[(row + r) * step] = values[r];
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

template <class T>
void add_column_sums(const View<const T>& matrix, T scale, T* sums) {
  const View<const T> from = matrix;
  for (size_t j = 0; j < from.columns; j += lanes<T>) {
    Vec<T> even = from.rows % 2 == 0 ? zeros<T>() : load(from.data + j);
    Vec<T> odd = zeros<T>();
    for (size_t row = from.rows % 2; row < from.rows; row += 2) {
      even = hn::Add(even, load(from[row] + j));
      odd = hn::Add(odd, load(from[row + 1] + j));
    }
    store(hn::MulAdd(all(scale), hn::Add(even, odd), load(sums + j)), sums + j);
  }
}
