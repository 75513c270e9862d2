#pragma once

#include <perch/backend/constant.hpp>
#include <perch/placement/global.hpp>

#ifdef KOKKOS_ENABLE_CUDA
namespace perch::detail {

template <class U, class Bank>
struct ConstantBinding {
  using T = typename U::Value;
  static constexpr auto setup = Setup::none;
  int offset;

  ConstantBinding(Grants<Kokkos::Cuda>& grants, const typename U::Table& /*table*/) {
    Resources& resources = grants.resources;
    if (!grants.lease.held()) {
      Bank::arena().acquire(grants.lease, grants.space.cuda_stream(), resources.constants.data(),
                            resources.constant_count);
    }
    offset = resources.constants[grants.constants_taken++].offset;
  }

  PERCH_INLINE PointerReader<T> open(const Seat& /*seat*/, std::int64_t first, int /*count*/) const {
    return {reinterpret_cast<const T*>(Bank::data() + offset) + static_cast<int>(first)};
  }
};

}  // namespace perch::detail
#endif

namespace perch::placement {

struct Constant : detail::Placement<Constant> {
  static constexpr std::string_view name = "constant";
  static constexpr std::string_view summary = "__constant__ memory, uploaded only when the table changed";

  template <class U>
  using Effective = std::conditional_t<detail::is_cuda<typename U::Space>, Constant, Global>;

#ifdef KOKKOS_ENABLE_CUDA
  template <class U>
  static detail::Demand demand(const typename U::Table& table, detail::Resources& resources) {
    const auto& state = detail::Internals::of(table);
    const auto bytes = static_cast<std::int64_t>(state.device.size());
    resources.constants[resources.constant_count++] = {state.identity, state.version, state.device.data(),
                                                       static_cast<int>(bytes)};
    resources.constant_bytes += bytes;
    const bool served = resources.device == detail::constant_device();
    return {resources.constant_bytes, PERCH_CONSTANT_BYTES, "bytes",
            served ? nullptr : "it serves only the GPU of Kokkos's default instance, and this launch is on another"};
  }

  template <class U, bool Large>
  using Binding = detail::ConstantBinding<U, detail::ConstantBank<typename U::Space, PERCH_CONSTANT_BYTES>>;
#endif
};

}  // namespace perch::placement
