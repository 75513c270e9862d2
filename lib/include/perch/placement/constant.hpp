#pragma once

#include <perch/backend/constant.hpp>
#include <perch/placement/global.hpp>

#ifdef KOKKOS_ENABLE_CUDA
namespace perch::detail {

/// With an `Offset` that is not negative, an entry at a known index is an operand of the instruction that uses it.
template <class Use, class Bank, int Offset>
struct ConstantBinding {
  using T = typename Use::Value;
  using ConstantEntries = void;
  static constexpr auto setup = Setup::none;
  int offset;

  ConstantBinding(LaunchResources<Kokkos::Cuda>& resources, const typename Use::Table& /*table*/) {
    Requirements& requirements = resources.requirements;
    if (!resources.lease.held()) {
      Bank::arena().acquire(resources.lease, resources.space.cuda_stream(), requirements.constants.data(),
                            requirements.constant_count, Offset);
    }
    offset = requirements.constants[resources.constants_taken++].offset;
  }

  PERCH_INLINE PointerReader<T> open(const ThreadContext& /*thread*/, std::int64_t first, int /*count*/) const {
    return {reinterpret_cast<const T*>(Bank::data() + (Offset < 0 ? offset : Offset)) + static_cast<int>(first)};
  }
};

}  // namespace perch::detail
#endif

namespace perch::placement {

struct Constant : detail::Placement<Constant> {
  static constexpr std::string_view name = "constant";
  static constexpr std::string_view summary = "__constant__ memory, uploaded only when the table changed";
  static constexpr bool replayable = false;

  template <class Use>
  static constexpr bool gives_view = true;

  template <class Use>
  using Effective = std::conditional_t<detail::is_cuda<typename Use::Space>, Constant, Global>;

#ifdef KOKKOS_ENABLE_CUDA
  /// Small tables of a known size get a known offset. It is spread by that size, so that few kernels evict each
  /// other's.
  template <class Use>
  static constexpr int fixed(const detail::Layout& layout) {
    if (layout.bytes == 0 || layout.bytes > 4096 || layout.bytes > PERCH_CONSTANT_BYTES) return -1;
    const std::int64_t lines = (PERCH_CONSTANT_BYTES - layout.bytes) / 64 + 1;
    return static_cast<int>((lines - 1 - layout.bytes / 16 * 37 % lines) * 64 + layout.bytes_before);
  }

  template <class Use>
  static detail::Demand demand(const typename Use::Table& table, detail::Requirements& requirements) {
    const auto& state = detail::Internals::of(table);
    const auto bytes = static_cast<std::int64_t>(state.device.size());
    requirements.constants[requirements.constant_count++] = {state.identity, state.version, state.device.data(),
                                                             static_cast<int>(bytes)};
    requirements.constant_bytes += bytes;
    const bool served = requirements.device == detail::constant_device();
    return {requirements.constant_bytes, PERCH_CONSTANT_BYTES, "bytes",
            served ? nullptr : "it serves only the GPU of Kokkos's default instance, and this launch is on another"};
  }

  template <class Use, int Fixed>
  using Binding = detail::ConstantBinding<Use, detail::ConstantBank<typename Use::Space, PERCH_CONSTANT_BYTES>, Fixed>;
#endif
};

}  // namespace perch::placement
