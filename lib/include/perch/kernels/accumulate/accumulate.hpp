#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include <perch/core/views.hpp>
#include <perch/kernels/accumulate/kernels.hpp>
#include <perch/perch.hpp>

namespace perch {

struct AccumulateOptions {
  AccumulateStyle style = AccumulateStyle::temporary;
  int width = 16;  ///< The bytes that a GPU thread moves per access: 4, 8 or 16.
};

namespace detail {

/// Calls `action(policy, kernel)` with the kernel for these options, trying pack lengths from N down.
template <class T, int N = 16 / sizeof(T), class Space, class Action>
decltype(auto) with_accumulate_kernel(const Space& space, T* array, std::int64_t count,
                                      const AccumulateOptions& options, const Action& action) {
  const auto run = [&](const auto& kernel) { return action(Range<Space>(space, 0, kernel.items()), kernel); };
  if constexpr (is_host<Space>) {
    return run(AddRuns<T>{array, count});
  } else {
    if constexpr (N > 1) {
      if (options.width < N * static_cast<int>(sizeof(T))) {
        return with_accumulate_kernel<T, N / 2>(space, array, count, options, action);
      }
    }
    if (options.style == AccumulateStyle::in_place) return run(AddPacks<T, N, AccumulateStyle::in_place>(array, count));
    return run(AddPacks<T, N, AccumulateStyle::temporary>(array, count));
  }
}

template <class Kernel, class T>
struct WithFullAddend {
  Kernel kernel;
  const T* addend;
  PERCH_INLINE void operator()(std::int64_t item) const { kernel.add_array(item, addend); }
};

template <class Space, class Array>
std::int64_t accumulate_size(const Array& array, const AccumulateOptions& options) {
  static_assert(std::is_floating_point_v<typename Array::value_type> && !std::is_const_v<typename Array::value_type>,
                "perch::accumulate updates a View of float or double");
  if (options.width != 4 && options.width != 8 && options.width != 16) {
    throw Error("perch::accumulate: width must be 4, 8 or 16");
  }
  return flat_size<Space>("perch::accumulate", array);
}

}  // namespace detail

inline namespace PERCH_ISA {

/// array[.., c] += addend[c], for an array of any length and alignment.
template <class Space, class Array, class T, class Where>
void accumulate(const Space& space, const Array& array, const Table<T>& addend, Where&& where,
                const AccumulateOptions& options = {}) {
  static_assert(std::is_same_v<typename Array::value_type, T>, "the addend must have the array's type");
  static const std::string label = "perch::accumulate";
  const std::int64_t count = detail::accumulate_size<Space>(array, options);
  if (count == 0) return;
  if (addend.size() == 0 || count % addend.size() != 0) {
    throw Error("perch::accumulate: the array's size is no multiple of the addend's");
  }
  if (!detail::repeats_along_last_axis(array, addend.columns())) {
    throw Error("perch::accumulate: the array's last extent must be the addend's");
  }
  detail::with_accumulate_kernel(space, array.data(), count, options, [&](const auto& policy, const auto& kernel) {
    parallel_for(label, policy, addend, where, kernel);
  });
}

/// array += addend, a View of the same shape.
template <class Space, class Array, class Addend, std::enable_if_t<Kokkos::is_view<Addend>::value, int> = 0>
void accumulate(const Space& space, const Array& array, const Addend& addend, const AccumulateOptions& options = {}) {
  using T = typename Array::value_type;
  static_assert(std::is_same_v<typename Addend::non_const_value_type, T>, "the addend must have the array's type");
  const std::int64_t count = detail::accumulate_size<Space>(array, options);
  if (detail::flat_size<Space>("perch::accumulate", addend) != count) {
    throw Error("perch::accumulate: the array and the addend differ in size");
  }
  detail::require_same_shape("perch::accumulate", "the array and the addend", array, addend);
  detail::with_accumulate_kernel(space, array.data(), count, options, [&](const auto& policy, const auto& kernel) {
    using Kernel = std::decay_t<decltype(kernel)>;
    Kokkos::parallel_for("perch::accumulate::array", policy, detail::WithFullAddend<Kernel, T>{kernel, addend.data()});
  });
}

}  // namespace PERCH_ISA
}  // namespace perch
