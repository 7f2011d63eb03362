// Shorthand for whole vectors of T.

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
constexpr hn::ScalableTag<T> tag;

template <class T>
constexpr hn::RebindToUnsigned<hn::ScalableTag<T>> bits;

template <class T>
using Vec = hn::Vec<hn::ScalableTag<T>>;

template <class T>
constexpr size_t lanes = hn::MaxLanes(tag<T>);

template <class T>
HWY_INLINE Vec<T> load(const T* from) {
  return hn::Load(tag<T>, from);
}

template <class T>
HWY_INLINE void store(Vec<T> values, T* to) {
  hn::Store(values, tag<T>, to);
}

template <class T>
HWY_INLINE Vec<T> all(T value) {
  return hn::Set(tag<T>, value);
}

template <class T>
HWY_INLINE Vec<T> zeros() {
  return hn::Zero(tag<T>);
}

// Zero in every lane from `count` on.
template <class T>
HWY_INLINE Vec<T> first_lanes(size_t count, Vec<T> values) {
  return hn::IfThenElseZero(hn::FirstN(tag<T>, std::min(count, lanes<T>)), values);
}

template <class T>
HWY_INLINE T sum_of(Vec<T> values) {
  return hn::GetLane(hn::SumOfLanes(tag<T>, values));
}

template <class T>
HWY_INLINE T max_of(Vec<T> values) {
  return hn::GetLane(hn::MaxOfLanes(tag<T>, values));
}

template <class T>
HWY_INLINE Vec<T> all_from_lane(size_t lane, Vec<T> values) {
  const auto index = hn::Set(bits<T>, static_cast<hwy::MakeUnsigned<T>>(lane));
  return hn::TableLookupLanes(values, hn::IndicesFromVec(tag<T>, index));
}

// How many rows a loop over vectors can take as one: all, if only their own padding is between.
template <class T>
size_t joinable_rows(const View<T>& matrix) {
  return matrix.stride == padded<T>(matrix.columns) ? matrix.rows : 1;
}

// Every other lane of `first`, and then of `second`. A target of one lane never needs them.
#if HWY_TARGET != HWY_SCALAR
template <class T>
HWY_INLINE Vec<T> evens(Vec<T> first, Vec<T> second) {
  return hn::ConcatEven(tag<T>, second, first);
}

template <class T>
HWY_INLINE Vec<T> odds(Vec<T> first, Vec<T> second) {
  return hn::ConcatOdd(tag<T>, second, first);
}
#else
template <class T>
Vec<T> evens(Vec<T>, Vec<T>) = delete;
template <class T>
Vec<T> odds(Vec<T>, Vec<T>) = delete;
#endif

// Calls body(0), body(1), ... written out, so that arrays indexed by it stay in registers.
template <size_t Count, class Body>
HWY_INLINE void unrolled(Body body) {
#pragma GCC unroll 16
  for (size_t i = 0; i < Count; ++i) body(i);
}

// For lambdas that must not survive as calls.
#undef INLINED
#define INLINED HWY_ATTR __attribute__((always_inline))
