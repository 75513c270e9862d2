#pragma once

#include <array>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <perch/function/interpolant_state.hpp>
#include <perch/function/inverse.hpp>

namespace perch {

/// The result of Interpolant::with_gradient. `Value` is a number, or an array of the quantities.
template <class Value, int Rank>
struct ValueAndGradient {
  Value value;
  Kokkos::Array<Value, Rank> gradient;
};

/// A multilinear function of `Rank` coordinates, with `Count` quantities at each node. It is a handle, like a Table,
/// and holds a copy of its values. Wherever it takes a coordinate, it also takes a Location or a Knot of that axis.
template <class T, int Rank, int Count = 1>
class Interpolant {
  static_assert(Rank >= 1 && Rank <= detail::most_axes && Count >= 1,
                "a perch::Interpolant has one to five axes, and at least one quantity");

 public:
  /// A T for one quantity, and otherwise a Kokkos::Array.
  using value_type = detail::Quantities<T, Count>;

  /// Holds nothing until another function is assigned to it.
  Interpolant() = default;

  /// `values` is a View in any layout and memory space, with an extent for each axis and then one for the quantities,
  /// if there are several. A std::vector or a View of rank 1 lists them in C order. Fences.
  template <class Values = std::vector<T>>
  Interpolant(const std::string& label, const std::array<Axis<T>, Rank>& axes, const Values& values) {
    link_.adopt(State::make(label, axes.data(), Rank, Count, Nodes<0>::can_pack, detail::HostValues<T>(values)));
    inverse_ = state().inverse.device.data();
    for (int a = 0; a < Rank; ++a) {
      axes_[a] = axes[a];
      strides_[a] = state().grid.stride(a);
    }
  }

  /// Replaces the values in every copy of the handle. Fences.
  template <class Values = std::vector<T>>
  void update(const Values& values) {
    state().update(detail::HostValues<T>(values));
  }

  template <class... Point>
  PERCH_INLINE value_type operator()(const Point&... point) const {
    return select_all(std::make_integer_sequence<int, Count>(), point...);
  }

  /// Several points of a curve at once. On uneven knots, that is faster than one after another.
  template <int N>
  PERCH_INLINE Pack<T, N> operator()(const Pack<T, N>& points) const {
    static_assert(Rank == 1 && Count == 1,
                  "only a function of one axis and one quantity takes a perch::Pack of points");
    const detail::AxisAccess<T> axis{axes_[0]};
    Pack<T, N> values;
    const bool together = link_.layout() == ValueLayout::slopes;
    if (together) {
      int index[N];
      T distance[N];
      axis.search(points, index, distance);
      const Nodes<0> lines = nodes<0>();
      int unsure = 0;
      PERCH_EACH
      for (int i = 0; i < N; ++i) {
        values[i] = lines.along_slopes(index[i], distance[i]).rows[0][0];
        unsure |= !detail::is_finite(values[i]);
      }
      if (PERCH_LIKELY(unsure == 0)) return values;
    }
    PERCH_EACH
    for (int i = 0; i < N; ++i) {
      if (!together || !detail::is_finite(values[i])) values[i] = (*this)(axes_[0].locate(points[i]));
    }
    return values;
  }

  /// Only the quantities `Which`, in that order.
  template <int... Which, class... Point>
  PERCH_INLINE detail::Quantities<T, sizeof...(Which)> select(const Point&... point) const {
    static_assert(sizeof...(Which) > 0 && ((Which >= 0 && Which < Count) && ...),
                  "select takes the numbers of some of the function's quantities, from 0");
    if constexpr (Rank == 1 && (std::is_arithmetic_v<Point> && ...) && sizeof...(Point) == 1) {
      int index;
      T distance;
      if (link_.layout() == ValueLayout::slopes &&
          PERCH_LIKELY(detail::AxisAccess<T>{axes_[0]}.search(static_cast<T>(point)..., index, distance))) {
        const auto result = nodes<Which...>().along_slopes(index, distance);
        if (PERCH_LIKELY(result.all_finite())) return detail::as_quantities(result.rows[0]);
      }
    }
    const auto at = locate(std::make_index_sequence<Rank>(), point...);
    return detail::as_quantities(nodes<Which...>().template at<1>(cell<fixed<Point...>()>(at)).rows[0]);
  }

  /// On a CPU, starts to load what a call at this point will read. It does nothing on a GPU.
  template <class... Point>
  PERCH_INLINE void prefetch(const Point&... point) const {
    nodes<0>().prefetch_cell(cell<fixed<Point...>()>(locate(std::make_index_sequence<Rank>(), point...)));
  }

  /// The gradient is that of the located cell: one-sided at a knot, and 0 along an axis that is clamped or given a
  /// Knot.
  template <class... Point>
  PERCH_INLINE ValueAndGradient<value_type, Rank> with_gradient(const Point&... point) const {
    constexpr unsigned knots = fixed<Point...>();
    const auto at = locate(std::make_index_sequence<Rank>(), point...);
    auto blended = all_nodes(std::make_integer_sequence<int, Count>()).template at<1 + Rank>(cell<knots>(at));
    ValueAndGradient<value_type, Rank> result;
    result.value = detail::as_quantities(blended.rows[0]);
    PERCH_UNROLL
    for (int a = 0; a < Rank; ++a) {
      const T slope = (knots >> a & 1) != 0 ? 0 : detail::AxisAccess<T>{axes_[a]}.weight_slope(at[a]);
      PERCH_UNROLL
      for (int q = 0; q < Count; ++q) blended.rows[a + 1][q] = slope == 0 ? 0 : slope * blended.rows[a + 1][q];
      result.gradient[a] = detail::as_quantities(blended.rows[a + 1]);
    }
    return result;
  }

  /// The coordinate along axis `Along` at which the function has this value, given the other coordinates in order.
  /// Beyond the end values, the rule of that end applies. Where the function is flat, the later knot wins.
  ///
  /// If the values are not monotone along the axis, this throws Error on the host, and aborts a kernel.
  template <int Along, class... Others>
  PERCH_INLINE T invert(T value, const Others&... others) const {
    return axes_[Along].coordinate(locate_inverse<Along>(value, others...));
  }

  /// As invert, but gives the Location, which serves any function on that axis.
  template <int Along, class... Others>
  PERCH_INLINE Location<T> locate_inverse(T value, const Others&... others) const {
    static_assert(Count == 1, "only a function of one quantity has an inverse; make one with extract<quantity>()");
    static_assert(Along >= 0 && Along < Rank && sizeof...(Others) + 1 == Rank,
                  "invert<axis> takes the value, and then a coordinate for each other axis");
    constexpr unsigned given = fixed<Others...>();
    constexpr unsigned before = (1U << Along) - 1;
    Locations at = {};
    locate_others<Along>(at, std::make_index_sequence<sizeof...(Others)>(), others...);
    int column = 0;
    PERCH_UNROLL
    for (int a = 0; a < Rank; ++a) column = a == Along ? column : column * axes_[a].size() + at[a].index;
    return detail::invert<Along>(detail::Blender<T, Rank, 1, 0>{nodes<0>().values, link_.layout()},
                                 cell<(given & before) | 1U << Along | (given & ~before) << 1>(at), column,
                                 axes_[Along], inverse_tables(), link_.uses_guide(), value);
  }

  /// Throws the Error that invert would, if any.
  template <int Along>
  void require_invertible() const {
    static_assert(Count == 1 && Along >= 0 && Along < Rank, "only a function of one quantity has an inverse");
    const char* tables = state().inverse.host.data();
    const auto& header = reinterpret_cast<const detail::InverseHeader<T>*>(tables)[Along];
    if (header.direction == 0) detail::refuse_inverse(tables + header.offset);
  }

  /// A new function with a copy of some quantities. It reads less memory than select does.
  template <int... Which>
  Interpolant<T, Rank, sizeof...(Which)> extract(const std::string& name) const {
    static_assert(((Which >= 0 && Which < Count) && ...), "extract takes the numbers of quantities, from 0");
    std::array<Axis<T>, Rank> axes;
    for (int a = 0; a < Rank; ++a) axes[a] = axes_[a];
    return {name, axes, state().extract({Which...})};
  }

  PERCH_INLINE const Axis<T>& axis(int number) const { return axes_[number]; }
  PERCH_INLINE bool is_allocated() const { return link_.record() != nullptr; }
  const std::string& label() const { return state().label; }

 private:
  using State = detail::InterpolantState<T>;
  using Locations = Kokkos::Array<Location<T>, Rank>;
  template <int... Which>
  using Nodes = detail::Blender<T, Rank, detail::node_width<T>(Count), Which...>;

  State& state() const {
    if (!is_allocated()) throw Error("a default-constructed interpolant has no values; assign a function to it");
    return static_cast<State&>(*link_.record());
  }

  PERCH_INLINE const char* inverse_tables() const {
#ifndef PERCH_GPU_PASS
    if (!detail::TableLink::reads_device_copy) return state().inverse.host.data();
#endif
    return inverse_;
  }

  template <int... Which>
  PERCH_INLINE Nodes<Which...> nodes() const {
    return {static_cast<const T*>(link_.values()), link_.layout()};
  }

  template <int... Which>
  PERCH_INLINE Nodes<Which...> all_nodes(std::integer_sequence<int, Which...> /*all*/) const {
    return nodes<Which...>();
  }

  template <int... Which, class... Point>
  PERCH_INLINE value_type select_all(std::integer_sequence<int, Which...> /*all*/, const Point&... point) const {
    return select<Which...>(point...);
  }

  /// A bit for each argument that is a Knot.
  template <class... Point>
  PERCH_INLINE static constexpr unsigned fixed() {
    unsigned bits = 0;
    [[maybe_unused]] unsigned bit = 1;
    ((bits |= std::is_same_v<Point, Knot> ? bit : 0, bit <<= 1), ...);
    return bits;
  }

  template <class Given>
  PERCH_INLINE Location<T> locate_on(int a, const Given& given) const {
    if constexpr (std::is_same_v<Given, Knot>) {
      detail::check_index(given.index, axes_[a].size());
      return {given.index, 0, false};
    } else if constexpr (std::is_same_v<Given, Location<T>>) {
      detail::check_index(given.index, detail::max(1, axes_[a].size() - 1));
      return given;
    } else {
      static_assert(std::is_arithmetic_v<Given>, "a coordinate is a number, a perch::Location or a perch::Knot");
      return axes_[a].locate(static_cast<T>(given));
    }
  }

  template <std::size_t... A, class... Point>
  PERCH_INLINE Locations locate(std::index_sequence<A...> /*axes*/, const Point&... point) const {
    static_assert(sizeof...(Point) == Rank, "a perch::Interpolant takes one coordinate for each axis");
    if constexpr (sizeof...(Point) == Rank) {
      return {{locate_on(A, point)...}};
    } else {
      return {};
    }
  }

  template <int Along, std::size_t... A, class... Others>
  PERCH_INLINE void locate_others(Locations& at, std::index_sequence<A...> /*axes*/, const Others&... others) const {
    ((at[A + (int{A} >= Along)] = locate_on(A + (int{A} >= Along), others)), ...);
  }

  template <unsigned Fixed>
  PERCH_INLINE detail::Cell<T, Rank, Fixed> cell(const Locations& at) const {
    detail::Cell<T, Rank, Fixed> found;
    found.first = 0;
    PERCH_UNROLL
    for (int a = 0; a < Rank; ++a) {
      found.stride[a] = a + 1 < Rank ? strides_[a] : 1;
      found.first += at[a].index * found.stride[a];
      found.weight[a] = at[a].weight;
    }
    return found;
  }

  detail::TableLink link_;
  const char* inverse_ = nullptr;
  int strides_[Rank] = {};
  Axis<T> axes_[Rank];
};

}  // namespace perch
