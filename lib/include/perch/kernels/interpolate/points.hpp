#pragma once

// Evaluates an Interpolant at an array of points.

#include <cmath>
#include <cstdint>
#include <string>
#include <utility>

#include <perch/backend/streaming.hpp>
#include <perch/core/views.hpp>
#include <perch/interpolant.hpp>
#include <perch/kernels/interpolate/options.hpp>
#include <perch/launch/choice.hpp>

namespace perch {

/// How many quantities `interpolate` should be given at a node. A GPU's neighbouring threads each read 16 bytes of one
/// point's nodes, and so share their cache lines. A CPU's thread fills a vector register.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
inline constexpr int quantity_group = detail::is_host<Space> ? 4 : 16 / sizeof(T);

namespace detail {
inline namespace PERCH_ISA {

/// One quantity on one axis, without logarithms. Memory limits it, so a work item moves a whole pack of points.
template <class Space, class T>
struct AlongCurve {
  static constexpr int length = is_host<Space> ? 32 : 16 / sizeof(T);
  static constexpr int item_bytes = 2 * length * sizeof(T);
  Interpolant<T, 1> curve;
  const T* points;
  T* out;
  std::int64_t count;

  PERCH_INLINE void operator()(std::int64_t item) const {
    const std::int64_t first = item * length;
    const int size = static_cast<int>(min<std::int64_t>(length, count - first));
    const bool whole = size == length && (is_host<Space> || (is_aligned(points, 16) && is_aligned(out, 16)));
    const auto values = curve(whole ? load_once<length>(points + first) : load_first<length>(points + first, size));
    whole ? store_once(out + first, values, false) : store_first(out + first, values, size);
  }
};

/// On a GPU, a work item is one group of a point's quantities. On a CPU it is a run of points, which are all located
/// and prefetched before the first is evaluated.
template <class Space, class T, int Axes, int Rank, int Count>
struct AtPoints {
  static constexpr int length = 16;
  static constexpr int item_bytes = (Axes + Count) * sizeof(T);
  Interpolant<T, Rank, Count> function;
  const T* points;
  T* out;
  std::int64_t count;
  int quantities;
  int groups;
  InterpolateOptions options;

  std::int64_t items() const { return is_host<Space> ? divide_up(count, length) : count * groups; }

  PERCH_INLINE void operator()(std::int64_t item) const { run(item, std::make_index_sequence<Axes>()); }

  template <std::size_t... A>
  PERCH_INLINE void run(std::int64_t item, std::index_sequence<A...> axes) const {
    if constexpr (is_host<Space>) {
      const std::int64_t first = item * length;
      const int size = static_cast<int>(min<std::int64_t>(length, count - first));
      Location<T> at[length][Axes];
      for (int i = 0; i < size; ++i) {
        locate(first + i, at[i], axes);
        if constexpr (Count == 1) function.prefetch(at[i][A]...);
        if constexpr (Count > 1) function.prefetch(at[i][A]..., Knot{0});
      }
      for (int i = 0; i < size; ++i) {
        for (int group = 0; group < (Count == 1 ? 1 : groups); ++group) evaluate(first + i, group, at[i][A]...);
      }
    } else {
      const std::int64_t point = Count == 1 || groups == 1 ? item : groups == 2 ? item >> 1 : item / groups;
      Location<T> at[Axes];
      locate(point, at, axes);
      evaluate(point, static_cast<int>(item - point * groups), at[A]...);
    }
  }

  template <std::size_t... A>
  PERCH_INLINE void locate(std::int64_t point, Location<T> (&at)[Axes], std::index_sequence<A...> /*axes*/) const {
    const T x[] = {load_streaming(points + point * Axes + A)...};
    ((at[A] = function.axis(A).locate(x[A])), ...);
    if (options.log_axes != 0) ((at[A].weight = weight_on(A, x[A], at[A])), ...);
  }

  template <class... Located>
  PERCH_INLINE void evaluate(std::int64_t point, [[maybe_unused]] int group, const Located&... at) const {
    if constexpr (Count == 1) {
      const T value = function(at...);
      store_streaming(out + point, Pack<T, 1>{{options.log_values ? std::exp(value) : value}});
    } else {
      store(out + point * quantities + group * Count, function(at..., Knot{group}), quantities - group * Count);
    }
  }

  /// The interval is found among the knots themselves, since a logarithm's rounding could move a point past a jump.
  PERCH_RARE T weight_on(int axis, T x, const Location<T> at) const {
    if ((options.log_axes >> axis & 1) == 0 || at.weight == 0 || at.weight == 1) return at.weight;
    const T begin = function.axis(axis).knot(at.index);
    const T end = function.axis(axis).knot(at.index + 1);
    const T weight = quotient(std::log(quotient(x, begin)), std::log(quotient(end, begin)));
    return !at.outside ? weight_within(weight) : at.weight < 0 ? weight_before(weight) : weight_after(weight);
  }

  PERCH_INLINE void store(T* to, const Kokkos::Array<T, Count>& values, int wanted) const {
    Pack<T, Count> pack;
    PERCH_UNROLL
    for (int q = 0; q < Count; ++q) pack[q] = values[q];
    if (options.log_values) {
      PERCH_EACH
      for (int q = 0; q < Count; ++q) pack[q] = std::exp(pack[q]);
    }
    const bool whole = wanted >= Count && (is_host<Space> || is_aligned(to, sizeof(pack)));
    whole ? store_streaming(to, pack) : store_first(to, pack, wanted);
  }
};

}  // namespace PERCH_ISA
}  // namespace detail

inline namespace PERCH_ISA {

/// out(p, q) = quantity q at points(p, ..). A function of several quantities has one axis more than the points do:
/// quantity q is number q % Count at knot q / Count of that last axis.
template <class Space, class T, int Rank, int Count, class Points, class Out, class Where>
void interpolate(const Space& space, const Interpolant<T, Rank, Count>& function, const Points& points, const Out& out,
                 Where&& where, const InterpolateOptions& options = {}) {
  static const std::string label = "perch::interpolate";
  constexpr int axes = Count == 1 ? Rank : Rank - 1;
  static_assert(Points::rank == 2 && Out::rank == 2 && axes >= 1,
                "perch::interpolate takes Views of (point, axis) and (point, quantity)");
  detail::flat_size<Space>(label.c_str(), points);
  detail::flat_size<Space>(label.c_str(), out);
  const auto count = static_cast<std::int64_t>(points.extent(0));
  const int quantities = out.extent_int(1);
  const int groups = Count == 1 ? 1 : function.axis(Rank - 1).size();
  detail::require(points.extent(1) == axes && out.extent(0) == points.extent(0), label.c_str(),
                  "the points need a coordinate for each axis, and the output a row for each point");
  detail::require(detail::divide_up(quantities, Count) == groups, label.c_str(),
                  "the output needs a column for each quantity");
  if constexpr (Rank == 1) {
    if (options.log_axes == 0 && !options.log_values) {
      using Kernel = detail::AlongCurve<Space, T>;
      return perch::parallel_for(label, detail::Range<Space>(space, 0, detail::divide_up(count, Kernel::length)), where,
                                 Kernel{function, points.data(), out.data(), count});
    }
  }
  const detail::AtPoints<Space, T, axes, Rank, Count> kernel{function,   points.data(), out.data(), count,
                                                             quantities, groups,        options};
  perch::parallel_for(label, detail::Range<Space>(space, 0, kernel.items()), where, kernel);
}

}  // namespace PERCH_ISA
}  // namespace perch
