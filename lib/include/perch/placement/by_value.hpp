#pragma once

#include <cstring>

#include <perch/placement/base.hpp>

namespace perch::placement {

struct ByValue : detail::Placement<ByValue> {
  static constexpr std::string_view name = "by_value";
  static constexpr std::string_view summary = "a member of the functor, passed with the kernel's arguments";
  static constexpr ReadPath path = ReadPath::constant_cache;
  static constexpr const char* beyond_arguments =
      "the kernel and its tables exceed the room for a kernel's arguments: each table takes the least of 256, 1,024, "
      "3,712 and 32,384 bytes that holds the largest";

  template <class Use>
  static constexpr bool gives_view = true;

  // The whole buffer is sent with each launch, so there are several capacities. The largest leaves 384 bytes of the
  // arguments to the kernel and to Kokkos. A table with compile-time extents gets exactly its size.
  template <class Space>
  static constexpr int capacity(int capacity_class) {
    if (capacity_class == 3) return detail::DeviceTraits<Space>::argument_bytes - 384;
    return capacity_class == 2 || detail::is_host<Space> ? 4096 - 384 : capacity_class == 1 ? 1024 : small_bytes;
  }
  static constexpr int small_bytes = 256;
  static constexpr int large_bytes = detail::DeviceTraits<Kokkos::DefaultExecutionSpace>::argument_bytes - 384;

  template <class Use>
  static constexpr int fixed(const detail::StaticSizes& sizes) {
    return Use::static_bytes > 0 ? Use::static_bytes : capacity<typename Use::Space>(sizes.capacity_class);
  }

  template <class Use>
  static constexpr const char* unsupported() {
    return Use::static_bytes <= capacity<typename Use::Space>(3)
               ? nullptr
               : "the table is larger than the 3,712 bytes that it holds, or 32,384 on CUDA with Kokkos 5";
  }

  template <class Use>
  static std::string reserve(detail::LaunchPlan& plan, detail::TableSlot& slot) {
    const std::int64_t bytes = slot.table->bytes();
    int& capacity_class = plan.capacity_class;
    while (capacity_class + 1 < detail::capacity_classes && bytes > fixed<Use>({capacity_class})) ++capacity_class;
    return check_limit(slot, bytes, capacity<typename Use::Space>(3));
  }

  template <class Use, int Fixed>
  struct Binding {
    using T = typename Use::Value;
    using ConstantEntries = void;
    static constexpr auto setup = detail::Setup::none;
    alignas(alignof(T) > 8 ? alignof(T) : 8) char bytes[Fixed];

    explicit Binding(const detail::Site<Use>& site) {
      std::memcpy(bytes, site.table.host_data(), site.table.size() * sizeof(T));
    }

    // Use the pointer only for loads in inlined code: if it escaped, nvcc would copy the functor to local memory.
    PERCH_INLINE detail::PointerReader<T> open(const detail::ThreadContext& /*thread*/, std::int64_t first,
                                               int /*count*/) const {
      return {reinterpret_cast<const T*>(bytes) + static_cast<int>(first)};
    }
  };
};

}  // namespace perch::placement
