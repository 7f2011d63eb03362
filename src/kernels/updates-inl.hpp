// Passes over whole vectors of parameters.

template <class T>
T largest(const View<const T>& matrix) {
  Vec<T> most = zeros<T>();
  for (size_t row = 0; row < matrix.rows; ++row) {
    Vec<T> most_in_row = zeros<T>();
    for (size_t j = 0; j < matrix.columns; j += lanes<T>) {
      most_in_row = hn::Max(most_in_row, hn::Abs(load(matrix[row] + j)));
    }
    most = hn::Max(most, most_in_row);
  }
  return max_of<T>(most);
}

template <class T>
void combine(T a, const T* x, T b, const T* y, std::span<T> result) {
  for (size_t i = 0; i < result.size(); i += lanes<T>) {
    store(hn::MulAdd(all(a), load(x + i), hn::Mul(all(b), load(y + i))), &result[i]);
  }
}

template <class T>
void multiply_each(const T* x, const T* y, std::span<T> result) {
  for (size_t i = 0; i < result.size(); i += lanes<T>)
    store(hn::Mul(load(x + i), load(y + i)), &result[i]);
}

template <class T>
void momentum_step(const Descent<T>& descent, T momentum, T* velocity) {
  const auto [weights, gradient, rate, decay] = descent;
  for (size_t i = 0; i < weights.size(); i += lanes<T>) {
    const Vec<T> w = load(&weights[i]);
    const Vec<T> g = hn::MulAdd(all(decay), w, load(gradient + i));
    const Vec<T> v = hn::NegMulAdd(all(rate), g, hn::Mul(all(momentum), load(velocity + i)));
    store(v, velocity + i);
    store(hn::Add(w, v), &weights[i]);
  }
}

// 1 / sqrt(x), to `guessed_bits`. Without an instruction for it, halving the exponent gets 4.
#if HWY_TARGET == HWY_AVX3
constexpr int guessed_bits = 14;

template <class T>
HWY_INLINE Vec<T> guess_inverse_root(Vec<T> x) {
  x = hn::Max(x, all(std::numeric_limits<T>::min()));
  if constexpr (sizeof(T) == 4) {
    return {_mm512_rsqrt14_ps(x.raw)};
  } else {
    return {_mm512_rsqrt14_pd(x.raw)};
  }
}
#else
constexpr int guessed_bits = 4;

template <class T>
HWY_INLINE Vec<T> guess_inverse_root(Vec<T> x) {
  constexpr auto offset =
      static_cast<hwy::MakeUnsigned<T>>(sizeof(T) == 4 ? 0x5f375a86 : 0x5fe6eb50c7b537a9);
  return hn::BitCast(tag<T>,
                     hn::Sub(hn::Set(bits<T>, offset), hn::ShiftRight<1>(hn::BitCast(bits<T>, x))));
}
#endif

// Square roots and divisions share one slow unit, and would be most of a small net's step. This
// root, good to a few units in the last place, runs on the multipliers while that unit divides.
// Each Goldschmidt step doubles the digits.
template <class T>
HWY_INLINE Vec<T> multiplied_sqrt(Vec<T> x) {
  const Vec<T> inverse = guess_inverse_root<T>(x);
  Vec<T> root = hn::Mul(x, inverse);
  Vec<T> half_inverse = hn::Mul(all<T>(0.5), inverse);
  constexpr unsigned growth = std::numeric_limits<T>::digits / guessed_bits;
  unrolled<std::bit_width(growth)>([&](size_t) INLINED {
    const Vec<T> error = hn::NegMulAdd(root, half_inverse, all<T>(0.5));
    root = hn::MulAdd(root, error, root);
    half_inverse = hn::MulAdd(half_inverse, error, half_inverse);
  });
  return root;
}

// Kingma and Ba, Algorithm 1. The corrections are folded into the rate and epsilon.
template <class T>
void adam_step(const Descent<T>& descent, const AdamState<T>& state) {
  const auto [weights, gradient, rate, decay] = descent;
  const auto [mean, square, mean_correction, square_correction, keeps_step, square_share,
              shrinkage] = state;
  const T root_correction = std::sqrt(square_correction);
  const Vec<T> scale = all(-rate * mean_correction / root_correction);
  const Vec<T> epsilon = all(static_cast<T>(adam_epsilon) / root_correction);
  for (size_t i = 0; i < weights.size(); i += lanes<T>) {
    const Vec<T> w = load(&weights[i]);
    const Vec<T> g = hn::MulAdd(all(decay), w, load(gradient + i));
    const Vec<T> old_m = load(mean + i);
    const Vec<T> old_v = load(square + i);
    const Vec<T> m = hn::MulAdd(all<T>(1 - adam_beta1), hn::Sub(g, old_m), old_m);
    const Vec<T> v = hn::MulAdd(all(square_share), hn::MulSub(g, g, old_v), old_v);
    const Vec<T> move = hn::Div(hn::Mul(scale, m), hn::Add(multiplied_sqrt<T>(v), epsilon));
    const Vec<T> step = hn::NegMulAdd(all(shrinkage), w, move);
    store(m, mean + i);
    store(v, square + i);
    if (keeps_step) store(step, gradient + i);
    store(hn::Add(w, step), &weights[i]);
  }
}
