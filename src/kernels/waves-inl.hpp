// The periodic embedding of one input, and the gates.

// sin(2 pi x) / x as Taylor's series in x^2, with as many terms as |x| <= 1/4 needs.
template <class T>
constexpr auto sine_terms = [] {
  constexpr long double turn = 2 * std::numbers::pi_v<long double>;
  std::array<T, sizeof(T) == 4 ? 6 : 11> terms{};
  long double term = turn;
  for (size_t n = 0; n < terms.size(); ++n) {
    terms[n] = static_cast<T>(term);
    term *= -turn * turn / static_cast<long double>((2 * n + 2) * (2 * n + 3));
  }
  return terms;
}();

// An angle in turns. Its sine and cosine are both found by reflecting it into the quarter turns on
// either side of zero.
template <class T>
class Angle {
 public:
  HWY_INLINE explicit Angle(Vec<T> turns) : rest_(hn::Sub(turns, hn::Round(turns))) {}

  HWY_INLINE Vec<T> sine() const {
    const Vec<T> size = hn::Abs(rest_);
    return small_sine(hn::CopySignToAbs(hn::Min(size, hn::Sub(all<T>(0.5), size)), rest_));
  }
  HWY_INLINE Vec<T> cosine() const { return small_sine(hn::Sub(all<T>(0.25), hn::Abs(rest_))); }

 private:
  static HWY_INLINE Vec<T> small_sine(Vec<T> x) {
    constexpr size_t last = sine_terms<T>.size() - 1;
    const Vec<T> square = hn::Mul(x, x);
    Vec<T> sum = all(sine_terms<T>[last]);
    unrolled<last>(
        [&](size_t n) INLINED { sum = hn::MulAdd(sum, square, all(sine_terms<T>[last - 1 - n])); });
    return hn::Mul(x, sum);
  }

  Vec<T> rest_;
};

// Rows of data lie along the lanes, so that the sum over waves needs no shuffles.
template <class T>
void embed(const T* waves, const T* inputs, const View<T>& mixtures) {
  const View<T> result = mixtures;
  for (size_t row = 0; row < result.columns; row += lanes<T>) {
    const Vec<T> x = load(inputs + row);
    Vec<T> sums[mixture_count];
    unrolled<mixture_count>([&](size_t c) INLINED { sums[c] = zeros<T>(); });
    for (size_t k = 0; k < wave_count; ++k) {
      const Vec<T> sine = Angle<T>(hn::MulAdd(all(waves[k]), x, all(waves[phases_at + k]))).sine();
      unrolled<mixture_count>([&](size_t c) INLINED {
        sums[c] = hn::MulAdd(all(waves[mixing_at + c * wave_count + k]), sine, sums[c]);
      });
    }
    unrolled<mixture_count>([&](size_t c) INLINED { store(sums[c], result[c] + row); });
  }
}

// Here the sums are over rows, so the waves lie along the lanes.
template <class T>
void add_wave_gradient(const T* waves, const T* inputs, const View<const T>& mixture_errors,
                       T scale, T* gradient) {
  const View<const T> errors = mixture_errors;
  for (size_t k = 0; k < wave_count; k += lanes<T>) {
    Vec<T> by_frequency = zeros<T>();
    Vec<T> by_phase = zeros<T>();
    Vec<T> by_mixing[mixture_count];
    unrolled<mixture_count>([&](size_t c) INLINED { by_mixing[c] = zeros<T>(); });
    for (size_t row = 0; row < errors.columns; ++row) {
      const Vec<T> x = all(inputs[row]);
      const Angle<T> angle(hn::MulAdd(load(waves + k), x, load(waves + phases_at + k)));
      const Vec<T> sine = angle.sine();
      Vec<T> wave_error = zeros<T>();
      unrolled<mixture_count>([&](size_t c) INLINED {
        const Vec<T> error = all(errors[c][row]);
        by_mixing[c] = hn::MulAdd(error, sine, by_mixing[c]);
        wave_error = hn::MulAdd(error, load(waves + mixing_at + c * wave_count + k), wave_error);
      });
      const Vec<T> delta = hn::Mul(wave_error, angle.cosine());
      by_phase = hn::Add(by_phase, delta);
      by_frequency = hn::MulAdd(delta, x, by_frequency);
    }
    const auto add = [&](T factor, Vec<T> sum, size_t at) INLINED {
      store(hn::MulAdd(all(factor), sum, load(gradient + at + k)), gradient + at + k);
    };
    add(2 * std::numbers::pi_v<T> * scale, by_frequency, 0);
    add(2 * std::numbers::pi_v<T> * scale, by_phase, phases_at);
    unrolled<mixture_count>([&](size_t c)
                                INLINED { add(scale, by_mixing[c], mixing_at + c * wave_count); });
  }
}

template <class T>
void scale_rows(const View<const T>& source, const T* factors, const View<T>& result) {
  const View<const T> from = source;
  const View<T> to = result;
  for (size_t row = 0; row < from.rows; ++row) {
    const Vec<T> factor = all(factors[row]);
    for (size_t j = 0; j < from.columns; j += lanes<T>)
      store(hn::Mul(factor, load(from[row] + j)), to[row] + j);
  }
}

template <class T>
void row_dots(const View<const T>& left, const View<const T>& right, T* result) {
  const View<const T> a = left;
  const View<const T> b = right;
  for (size_t row = 0; row < a.rows; ++row) {
    Vec<T> sum = zeros<T>();
    for (size_t j = 0; j < a.columns; j += lanes<T>)
      sum = hn::MulAdd(load(a[row] + j), load(b[row] + j), sum);
    result[row] = sum_of<T>(sum);
  }
}

template <class T>
void pull_to_zero(std::span<T> values, T distance) {
  for (size_t i = 0; i < values.size(); i += lanes<T>) {
    const Vec<T> value = load(&values[i]);
    store(hn::Sub(value, hn::CopySignToAbs(hn::Min(hn::Abs(value), all(distance)), value)),
          &values[i]);
  }
}
