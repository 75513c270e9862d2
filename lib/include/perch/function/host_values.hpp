#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include <perch/core/compat.hpp>
#include <perch/function/build.hpp>

namespace perch::detail {

/// A std::vector or a View, readable on the host for as long as this object and the original live.
template <class T>
class HostValues : public StridedValues<T> {
 public:
  template <class Values>
  explicit HostValues(const Values& values) {
    constexpr bool has_type = std::is_same_v<std::remove_const_t<typename Values::value_type>, T>;
    static_assert(has_type, "knots and values must be a std::vector or a View of the function's own float or double");
    if constexpr (has_type) read(values);
  }
  HostValues(const HostValues&) = delete;
  HostValues& operator=(const HostValues&) = delete;

 private:
  template <class Values>
  void read(const Values& values) {
    this->data = values.data();
    if constexpr (Kokkos::is_view<Values>::value) {
      for (unsigned axis = 0; axis < Values::rank; ++axis) {
        this->extents.push_back(static_cast<std::int64_t>(values.extent(axis)));
        this->strides.push_back(static_cast<std::int64_t>(values.stride(axis)));
      }
      fence_all("perch::function::read");
      using Memory = typename Values::memory_space;
      if constexpr (!Kokkos::SpaceAccessibility<Kokkos::HostSpace, Memory>::accessible) {
        std::int64_t span = values.size() == 0 ? 0 : 1;
        for (unsigned axis = 0; axis < Values::rank && span > 0; ++axis)
          span += (this->extents[axis] - 1) * this->strides[axis];
        copy_.resize(span);
        Kokkos::deep_copy(HostSpan<T>(copy_.data(), span), Kokkos::View<const T*, Memory>(values.data(), span));
        this->data = copy_.data();
      }
    } else {
      this->extents = {static_cast<std::int64_t>(values.size())};
      this->strides = {1};
    }
  }

  std::vector<T> copy_;
};

}  // namespace perch::detail
