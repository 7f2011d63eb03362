// Normal equations. Small ones are most of Levenberg-Marquardt's time, and there LAPACK's blocked
// code is several times slower than one product for each band of rows.

constexpr size_t largest_small_system = 256;

// A band's diagonal block starts on a cache line.
template <class T>
constexpr size_t band = line_bytes / sizeof(T);

// The part of a matrix from column `first` on.
template <class T>
View<T> right_of(size_t first, View<T> matrix) {
  return {matrix.data + first, matrix.rows, matrix.columns - first, matrix.stride};
}

template <class T>
void add_gram(const View<const T>& rows, const View<T>& gram) {
  const size_t size = rows.columns;
  if (size > largest_small_system) return blas::add_gram(rows, gram);
  for (size_t first = 0; first < size; first += band<T>) {
    const View<T> result = right_of(first, gram.slice(first, std::min(band<T>, size - first)));
    const View<const T> right = right_of(first, rows);
    multiply<T>({result, Strided<T>::transposed(right), right, 1, result});
  }
}

// Finishes the rows of one band, whose diagonal starts in column 0.
template <class T>
bool factor_band(View<T> rows) {
  for (size_t i = 0; i < rows.rows; ++i) {
    T pivot = rows[i][i];
    for (size_t k = 0; k < i; ++k) pivot -= rows[k][i] * rows[k][i];
    if (!(pivot > 0)) return false;
    const Vec<T> scale = all(1 / std::sqrt(pivot));
    for (size_t j = 0; j < rows.columns; j += lanes<T>) {
      Vec<T> rest = load(rows[i] + j);
      for (size_t k = 0; k < i; ++k) rest = hn::NegMulAdd(all(rows[k][i]), load(rows[k] + j), rest);
      store(hn::Mul(rest, scale), rows[i] + j);
    }
  }
  return true;
}

template <class T>
bool solve(const View<const T>& a, const T* damping, const T* b, const View<T>& work, T* x) {
  const size_t size = a.rows;
  for (size_t i = 0; i < size; ++i) {
    for (size_t j = i - i % band<T>; j < size; j += lanes<T>) store(load(a[i] + j), work[i] + j);
    work[i][i] += damping[i];
    work[i][size] = x[i] = b[i];
  }
  if (size > largest_small_system) return blas::solve(work, x);

  // A = U'U. With b as a last column, the forward substitution comes with the factor.
  for (size_t first = 0; first < size; first += band<T>) {
    const View<T> rows = right_of(first, work.slice(first, std::min(band<T>, size - first)));
    const View<const T> above = right_of(first, work.top(first));
    multiply<T>({rows, Strided<T>::transposed(above), above, -1, rows});
    if (!factor_band(rows)) return false;
  }
  std::fill_n(x, padded<T>(size), T{0});
  for (size_t end = size; end > 0;) {
    const size_t first = (end - 1) / band<T> * band<T>;
    T known[band<T>] = {};
    if (end < size) {
      dots<T>(right_of(end, work.slice(first, band<T>).left(size)), x + end, known, 1);
    }
    for (size_t i = end; i-- > first;) {
      x[i] = (work[i][size] - known[i - first]) * (1 / work[i][i]);
      for (size_t k = first; k < i; ++k) known[k - first] += work[k][i] * x[i];
    }
    end = first;
  }
  return true;
}
