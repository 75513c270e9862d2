#pragma once

#include <perch/backend/vector_table.hpp>
#include <perch/placement/global.hpp>

namespace perch::placement {

struct Shuffle : detail::Placement<Shuffle> {
  static constexpr std::string_view name = "shuffle";
  static constexpr std::string_view summary = "warp shuffles, or vector permutes on a CPU (convergent lookups only)";
  static constexpr ReadPath path = ReadPath::lanes;

  template <class Use>
  using Reader = std::conditional_t<detail::is_host<typename Use::Space>, detail::VectorTable<typename Use::Value>,
                                    detail::WarpTable<typename Use::Value>>;

  template <class Use>
  static constexpr const char* unsupported() {
    constexpr bool on_host = detail::is_host<typename Use::Space>;
    if (Use::per_item) return "lanes cannot share a per-item table";
    if (!Use::convergent) return "the kernel does not declare convergent_lookups";
    if (on_host && !detail::has_vector_permutes) return "this build has no vector permutes (AVX2 or later)";
    if (!on_host && !detail::is_cuda<typename Use::Space>) return "this backend has no shuffles";
    if (Reader<Use>::holds_type) return nullptr;
    return on_host ? "its entries must have 1 or 4 bytes on a CPU, or up to 4 with AVX-512 VBMI"
                   : "its entries must have 1, 2 or 4n bytes";
  }

  template <class Use>
  static std::string reserve(detail::LaunchPlan& plan, detail::TableSlot& slot) {
    plan.setup_bytes += detail::permute_bytes;
    return check_limit(slot, slot.table->bytes(), Reader<Use>::capacity_bytes);
  }

  template <class Use, int Fixed>
  struct Binding : Global::Binding<Use, Fixed> {
    static constexpr auto setup = detail::is_host<typename Use::Space> ? detail::Setup::thread : detail::Setup::warp;
    using Global::Binding<Use, Fixed>::Binding;

    PERCH_INLINE Reader<Use> open(const detail::ThreadContext& thread, std::int64_t /*first*/, int count) const {
      return {this->data, count, thread.rank % detail::warp_size<typename Use::Space>};
    }

    /// Reads global memory in a range's partial last warp, whose inactive lanes cannot supply their entries.
    PERCH_INLINE detail::PointerReader<typename Use::Value> open_without_shuffles() const { return {this->data}; }
  };
};

}  // namespace perch::placement
