#pragma once

#include <string>
#include <utility>
#include <vector>

#include <perch/function/axis.hpp>
#include <perch/function/cell.hpp>

namespace perch {

/// Piecewise linear curves, each with its own knots, and with `Count` quantities at each knot. It is a handle, like a
/// Table. The knots follow the rules of an Axis.
template <class T, int Count = 1>
class CurveFamily {
  static_assert((std::is_same_v<T, float> || std::is_same_v<T, double>)&&Count >= 1,
                "a perch::CurveFamily holds at least one quantity, in float or double");

 public:
  using value_type = detail::Quantities<T, Count>;

  /// Holds nothing until another family is assigned to it.
  CurveFamily() = default;

  /// Curve c has counts[c] knots. `knots` lists them curve after curve, and `values` is (knot) or (knot, quantity).
  /// Each of those two is a View or, in C order, a std::vector. Fences.
  template <class Counts = std::vector<int>, class Knots = std::vector<T>, class Values = std::vector<T>>
  CurveFamily(const std::string& label, const Counts& counts, const Knots& knots, const Values& values, Outside below,
              Outside above)
      : clamps_below_(below == Outside::clamp), clamps_above_(above == Outside::clamp) {
    create(label, {counts.begin(), counts.end()}, detail::HostValues<T>(knots), detail::HostValues<T>(values));
  }
  template <class Counts = std::vector<int>, class Knots = std::vector<T>, class Values = std::vector<T>>
  CurveFamily(const std::string& label, const Counts& counts, const Knots& knots, const Values& values, Outside outside)
      : CurveFamily(label, counts, knots, values, outside, outside) {}

  PERCH_INLINE value_type operator()(int curve, T x) const {
    return evaluate(std::make_integer_sequence<int, Count>(), curve, x);
  }

  /// Only the quantities `Which`, in that order.
  template <int... Which>
  PERCH_INLINE detail::Quantities<T, sizeof...(Which)> select(int curve, T x) const {
    static_assert(sizeof...(Which) > 0 && ((Which >= 0 && Which < Count) && ...),
                  "select takes the numbers of some of the family's quantities, from 0");
    return evaluate(std::integer_sequence<int, Which...>(), curve, x);
  }

  /// The number of curves.
  PERCH_INLINE int size() const { return curves_; }

 private:
  /// A node ends in its knot, which so costs no load of its own.
  static constexpr int width = detail::node_width<T>(Count + 1);

  template <int... Which>
  PERCH_INLINE detail::Quantities<T, sizeof...(Which)> evaluate(std::integer_sequence<int, Which...> /*which*/,
                                                                int curve, T x) const {
    detail::check_index(curve, curves_);
    detail::Intervals among = detail::guided(knots_, guide_, curve, curves_, x);
    if (among.more < 0) {
      const int* starts = static_cast<const int*>(knots_.values()) + starts_offset_ + curve;
      among = {starts[0], starts[1] - starts[0] - 2};
    }
    const auto index = static_cast<unsigned>(detail::bisect(static_cast<const T*>(knots_.values()), among, x));
    const T* node = static_cast<const T*>(nodes_.values()) + std::size_t{index} * width;
    constexpr int count = sizeof...(Which);
    const auto left = detail::elements<width, Which..., Count>(node);
    const auto right = detail::elements<width, Which..., Count>(node + width);
    const T begin = left[count];
    const T end = right[count];
    const T weight = detail::quotient(x - begin, end - begin);
    detail::Blended<T, 1, count> result;
    PERCH_UNROLL
    for (int q = 0; q < count; ++q) result.rows[0][q] = lerp(left[q], right[q], weight);
    if (!PERCH_LIKELY((x > begin) & (x < end) & result.all_finite())) {
      const T exact = ruled(x, begin, end, weight);
      // Reading the nodes again saves a GPU the registers that would keep them.
      result = {{{carefully(node[Which], node[width + Which], exact)...}}};
    }
    return detail::as_quantities(result.rows[0]);
  }

  PERCH_INLINE static T lerp(T a, T b, T weight) { return a + weight * (b - a); }

  /// The weight under the rules for the ends. Only at an end can the knots be equal.
  PERCH_INLINE T ruled(T x, T begin, T end, T weight) const {
    if (x < begin && (clamps_below_ || begin == end)) return 0;
    return x == end || (x > end && (clamps_above_ || begin == end)) ? 1 : weight;
  }

  /// Exact at a knot, and right beside an infinite value.
  PERCH_INLINE static T carefully(T a, T b, T weight) {
    const T plain = lerp(a, b, weight);
    return weight == 0                                              ? a
           : weight == 1                                            ? b
           : detail::is_finite(plain) || !detail::is_finite(weight) ? plain
                                                                    : (1 - weight) * a + weight * b;
  }

  PERCH_ONCE void create(const std::string& label, const std::vector<std::int64_t>& counts,
                         const detail::StridedValues<T>& knots, const detail::StridedValues<T>& values) {
    const auto sorted = detail::sort_curves(detail::owner_text("family", label), counts, knots, values, Count);
    const auto index = detail::index_knots(sorted.knots, sorted.starts, detail::FunctionParameters::dense_guide_bytes);
    knots_.adopt(new detail::KnotState(label + ": knots", index));
    const std::size_t bytes = sorted.nodes.size() * sizeof(T);
    auto state = std::make_unique<detail::ValueState>(label, ValueLayout::interleaved, bytes);
    memcpy(state->first_layout<T>(), sorted.nodes.data(), bytes);
    nodes_.adopt(state.release());
    guide_ = index.guide;
    starts_offset_ = index.starts_offset;
    curves_ = static_cast<int>(counts.size());
  }

  detail::TableLink knots_;
  detail::TableLink nodes_;
  detail::KnotGuide<T> guide_;
  int starts_offset_ = 0;
  int curves_ = 0;
  bool clamps_below_ = true;
  bool clamps_above_ = true;
};

}  // namespace perch
