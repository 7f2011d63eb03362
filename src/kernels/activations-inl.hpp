// Each activation, and its slope as a function of its value. A NaN stays a NaN.

// Highway's Exp holds only in a range, which saturated nets leave.
template <class T>
HWY_INLINE Vec<T> clamped_exp(Vec<T> x) {
  const Vec<T> limit = all<T>(sizeof(T) == 4 ? 80 : 700);
  const Vec<T> value = hn::Exp(tag<T>, hn::Min(hn::Max(x, hn::Neg(limit)), limit));
  return hn::IfThenElse(hn::IsNaN(x), x, value);
}

// Height / (1 + exp(-Gain x)) - Drop, in halves: the logistic, the symmetric one, and tanh.
template <class T, int Gain, int Height, int HalvesDropped>
struct Sigmoid {
  static constexpr T drop = T{HalvesDropped} / 2;

  static HWY_INLINE Vec<T> value(Vec<T> x) {
    const Vec<T> below = hn::Add(all<T>(1), clamped_exp<T>(hn::Mul(all<T>(-Gain), x)));
    return hn::Sub(hn::Div(all<T>(Height), below), all(drop));
  }
  static HWY_INLINE Vec<T> slope(Vec<T> y) {
    static_assert(Gain == Height, "otherwise the slope has the factor Gain / Height");
    return hn::Mul(hn::Add(y, all(drop)), hn::Sub(all(Height - drop), y));
  }
};

template <class T>
struct Relu {
  static HWY_INLINE Vec<T> value(Vec<T> x) { return hn::IfThenZeroElse(hn::Lt(x, zeros<T>()), x); }
  static HWY_INLINE Vec<T> slope(Vec<T> y) {
    return hn::IfThenElseZero(hn::Gt(y, zeros<T>()), all<T>(1));
  }
};

template <class T>
struct Linear {
  static HWY_INLINE Vec<T> value(Vec<T> x) { return x; }
  static HWY_INLINE Vec<T> slope(Vec<T>) { return all<T>(1); }
};

// Softmax is not elementwise, and lives with the outputs.
template <class T, class Body>
HWY_INLINE auto with_activation(Activation activation, Body body) {
  switch (activation) {
    case Activation::logistic:
      return body(Sigmoid<T, 1, 1, 0>{});
    case Activation::symmetric:
      return body(Sigmoid<T, 1, 1, 1>{});
    case Activation::tanh:
      return body(Sigmoid<T, 2, 2, 2>{});
    case Activation::relu:
      return body(Relu<T>{});
    default:
      return body(Linear<T>{});
  }
}

template <class T>
void activate(Activation activation, const View<T>& values) {
  with_activation<T>(activation, [matrix = values](auto f) INLINED {
    const size_t last = (matrix.columns - 1) / lanes<T> * lanes<T>;
    const auto used = hn::FirstN(tag<T>, matrix.columns - last);
    for (size_t row = 0; row < matrix.rows; ++row) {
      T* x = matrix[row];
      for (size_t j = 0; j < last; j += lanes<T>) store(f.value(load(x + j)), x + j);
      store(hn::IfThenElseZero(used, f.value(load(x + last))), x + last);
    }
  });
}

template <class T>
T apply_slope(Activation activation, const View<const T>& outputs, const View<T>& errors) {
  return with_activation<T>(activation, [y = outputs, e = errors](auto f) INLINED {
    Vec<T> most = zeros<T>();
    for (size_t row = 0; row < y.rows; ++row) {
      Vec<T> most_in_row = zeros<T>();
      for (size_t j = 0; j < y.columns; j += lanes<T>) {
        const Vec<T> delta = hn::Mul(load(e[row] + j), f.slope(load(y[row] + j)));
        store(delta, e[row] + j);
        most_in_row = hn::Max(most_in_row, hn::Abs(delta));
      }
      most = hn::Max(most, most_in_row);
    }
    return max_of<T>(most);
  });
}
