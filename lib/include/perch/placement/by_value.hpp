#pragma once

#include <cstring>

#include <perch/placement/base.hpp>

namespace perch::placement {

struct ByValue : detail::Placement<ByValue> {
  static constexpr std::string_view name = "by_value";
  static constexpr std::string_view summary = "a member of the functor, passed with the kernel's arguments";
  static constexpr bool replayable = false;

  template <class Use>
  static constexpr bool gives_view = true;

  // Every byte of the member is sent with each launch, so there is one for each size class. The largest leaves 384
  // bytes of the arguments to the kernel and to Kokkos. A table whose extents are constants gets exactly its size.
  template <class Space>
  static constexpr int capacity(int size_class) {
    if (size_class == 3) return detail::DeviceTraits<Space>::argument_bytes - 384;
    return size_class == 2 || detail::is_host<Space> ? 4096 - 384 : size_class == 1 ? 1024 : small_bytes;
  }
  static constexpr int small_bytes = 256;
  static constexpr int large_bytes = detail::DeviceTraits<Kokkos::DefaultExecutionSpace>::argument_bytes - 384;

  template <class Use>
  static constexpr int fixed(const detail::Layout& layout) {
    return Use::static_bytes > 0 ? Use::static_bytes : capacity<typename Use::Space>(layout.size_class);
  }

  template <class Use>
  static constexpr const char* refusal() {
    return Use::static_bytes <= capacity<typename Use::Space>(3)
               ? nullptr
               : "the table is larger than the 3,712 bytes that it holds, or 32,384 on CUDA with Kokkos 5";
  }

  template <class Use>
  static detail::Demand demand(const typename Use::Table& table, detail::Requirements& requirements) {
    const std::int64_t bytes = table.size() * Use::value_bytes;
    int& size_class = requirements.size_class;
    while (size_class + 1 < detail::size_classes && bytes > fixed<Use>({size_class})) ++size_class;
    return {bytes, capacity<typename Use::Space>(3)};
  }

  template <class Use, int Fixed>
  struct Binding {
    using T = typename Use::Value;
    using ConstantEntries = void;
    static constexpr auto setup = detail::Setup::none;
    alignas(alignof(T) > 8 ? alignof(T) : 8) char bytes[Fixed];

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
