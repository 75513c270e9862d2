#pragma once

#include <cstring>

#include <perch/placement/base.hpp>

namespace perch::placement {

struct ByValue : detail::Placement<ByValue> {
  static constexpr std::string_view name = "by_value";
  static constexpr std::string_view summary = "a member of the functor, passed with the kernel's arguments";

  template <class Use>
  static constexpr bool gives_view = true;

  // Every byte of the member is sent with each launch, so small tables get a small one. The large one leaves 384
  // bytes of the arguments to the kernel and to Kokkos. A table whose extents are constants gets exactly its size.
  template <class Use>
  static constexpr bool has_two_sizes = Use::static_bytes == 0;
  static constexpr int small_bytes = 256;
  static constexpr int large_bytes = detail::DeviceTraits<Kokkos::DefaultExecutionSpace>::argument_bytes - 384;

  template <class Use>
  static constexpr const char* refusal() {
    return Use::static_bytes <= large_bytes ? nullptr : "the table is larger than the 3,712 bytes that it holds";
  }

  template <class Use>
  static detail::Demand demand(const typename Use::Table& table, detail::Requirements& requirements) {
    requirements.large |= has_two_sizes<Use> && table.size() * Use::value_bytes > small_bytes;
    return {table.size() * Use::value_bytes, large_bytes};
  }

  template <class Use, bool Large>
  struct Binding {
    using T = typename Use::Value;
    static constexpr auto setup = detail::Setup::none;
    alignas(alignof(T) > 8 ? alignof(T) : 8) char bytes[Use::static_bytes > 0 ? Use::static_bytes
                                                        : Large               ? large_bytes
                                                                              : small_bytes];

    Binding(detail::LaunchResources<typename Use::Space>& /*resources*/, const typename Use::Table& table) {
      std::memcpy(bytes, table.host_data(), table.size() * sizeof(T));
    }

    // Only ever loaded through, in inlined code: if the address escaped, nvcc would copy the functor to local memory.
    PERCH_INLINE detail::PointerReader<T> open(const detail::ThreadContext& /*thread*/, std::int64_t first,
                                               int /*count*/) const {
      return {reinterpret_cast<const T*>(bytes) + static_cast<int>(first)};
    }
  };
};

}  // namespace perch::placement
