// Each activation, and its slope as a function of its value. A NaN stays a NaN.

// exp(x) as a fraction, since what uses it divides anyway. With x = n log 2 + r, it is 2^n times
// the Pade approximant of exp(r), which is good to the last place and half the work of a
// polynomial.
template <class T>
struct Exponential {
  Vec<T> above;
  Vec<T> below;
};

template <class T>
HWY_INLINE Exponential<T> exponential(Vec<T> x) {
  constexpr bool single = sizeof(T) == 4;
  constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  // Saturated nets leave the range of 2^n. A comparison, unlike Min and Max, keeps a NaN.
  const Vec<T> limit = all<T>(single ? 80 : 700);
  x = hn::IfThenElse(hn::Gt(hn::Abs(x), limit), hn::CopySignToAbs(limit, x), x);
  // Adding this rounds to a whole number, and leaves 2^n's exponent field in the lowest bits.
  const Vec<T> rounder = all<T>(T{3} * (std::uint64_t{1} << (fraction_bits - 1)) +
                                std::numeric_limits<T>::max_exponent - 1);
  const Vec<T> shifted = hn::MulAdd(x, all(std::numbers::log2e_v<T>), rounder);
  const Vec<T> n = hn::Sub(shifted, rounder);
  const Vec<T> power =
      hn::BitCast(tag<T>, hn::ShiftLeft<fraction_bits>(hn::BitCast(bits<T>, shifted)));
  // log 2 in two parts, the first so short that its product with n is exact.
  constexpr long double log2_head = 0x1.62e4p-1L;
  const Vec<T> r =
      hn::NegMulAdd(n, all(static_cast<T>(std::numbers::ln2_v<long double> - log2_head)),
                    hn::NegMulAdd(n, all(static_cast<T>(log2_head)), x));

  const Vec<T> square = hn::Mul(r, r);
  const auto horner = [&](double highest, auto... others) INLINED {
    Vec<T> sum = all(static_cast<T>(highest));
    ((sum = hn::MulAdd(sum, square, all(static_cast<T>(others)))), ...);
    return sum;
  };
  const Vec<T> even = single ? horner(1. / 10, 1) : horner(1. / 665280, 1. / 792, 5. / 44, 1);
  const Vec<T> odd = single ? horner(1. / 120, 1. / 2) : horner(1. / 15840, 1. / 66, 1. / 2);
  return {hn::Mul(power, hn::MulAdd(odd, r, even)), hn::NegMulAdd(odd, r, even)};
}

// Height / (1 + exp(-Gain x)) - Drop, in halves: the logistic, the symmetric one, and tanh.
template <class T, int Gain, int Height, int HalvesDropped>
struct Sigmoid {
  static constexpr T drop = T{HalvesDropped} / 2;
  static constexpr bool keeps_zero = HalvesDropped == Height;

  static HWY_INLINE Vec<T> value(Vec<T> x) {
    const auto [above, below] = exponential<T>(Gain == 1 ? x : hn::Mul(all<T>(Gain), x));
    const Vec<T> logistic = hn::Div(above, hn::Add(above, below));
    return HalvesDropped == 0 ? logistic : hn::MulSub(all<T>(Height), logistic, all(drop));
  }
  static HWY_INLINE Vec<T> slope(Vec<T> y) {
    static_assert(Gain == Height, "otherwise the slope has the factor Gain / Height");
    return hn::Mul(hn::Add(y, all(drop)), hn::Sub(all(Height - drop), y));
  }
};

template <class T>
struct Relu {
  static constexpr bool keeps_zero = true;

  static HWY_INLINE Vec<T> value(Vec<T> x) { return hn::IfThenZeroElse(hn::Lt(x, zeros<T>()), x); }
  static HWY_INLINE Vec<T> slope(Vec<T> y) {
    return hn::IfThenElseZero(hn::Gt(y, zeros<T>()), all<T>(1));
  }
};

template <class T>
struct Linear {
  static constexpr bool keeps_zero = true;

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
    const size_t joined = f.keeps_zero ? joinable_rows(matrix) : 1;
    const size_t last = (joined - 1) * matrix.stride + (matrix.columns - 1) / lanes<T> * lanes<T>;
    const auto used = hn::FirstN(tag<T>, (matrix.columns - 1) % lanes<T> + 1);
    for (size_t row = 0; row < matrix.rows; row += joined) {
      T* x = matrix[row];
      for (size_t j = 0; j < last; j += lanes<T>) store(f.value(load(x + j)), x + j);
      store(hn::IfThenElseZero(used, f.value(load(x + last))), x + last);
    }
  });
}

template <class T>
T apply_slope(Activation activation, const View<const T>& outputs, const View<T>& errors) {
  return with_activation<T>(activation, [y = outputs, e = errors](auto f) INLINED {
    const size_t joined = std::min(joinable_rows(y), joinable_rows(e));
    const size_t length = (joined - 1) * y.stride + y.columns;
    Vec<T> most = zeros<T>();
    for (size_t row = 0; row < y.rows; row += joined) {
      for (size_t j = 0; j < length; j += lanes<T>) {
        const Vec<T> delta = hn::Mul(load(e[row] + j), f.slope(load(y[row] + j)));
        store(delta, e[row] + j);
        most = hn::Max(most, hn::Abs(delta));
      }
    }
    return max_of<T>(most);
  });
}
