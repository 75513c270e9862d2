#pragma once

#include <perch/backend/permute.hpp>
#include <perch/placement/global.hpp>

namespace perch::placement {

struct Shuffle : detail::Placement<Shuffle> {
  static constexpr std::string_view name = "shuffle";
  static constexpr std::string_view summary = "warp shuffles, or vector permutes on a CPU (convergent lookups only)";

  template <class U>
  using Reader = std::conditional_t<detail::is_host<typename U::Space>, detail::VectorTable<typename U::Value>,
                                    detail::WarpTable<typename U::Value>>;

  template <class U>
  static constexpr const char* refusal() {
    constexpr bool on_host = detail::is_host<typename U::Space>;
    if (U::per_item) return "lanes cannot share a per-item table";
    if (!U::convergent) return "the kernel does not declare convergent_lookups";
    if (on_host && !detail::has_vector_permutes) return "this build has no vector permutes (AVX2 or later)";
    if (!on_host && !detail::is_cuda<typename U::Space>) return "this backend has no shuffles";
    if (Reader<U>::holds_type) return nullptr;
    return on_host ? "its entries must have 1 or 4 bytes on a CPU" : "its entries must have 1, 2 or 4n bytes";
  }

  template <class U>
  static detail::Demand demand(const typename U::Table& table, detail::Resources& resources) {
    resources.setup_bytes += detail::permute_bytes;
    return {table.size() * U::value_bytes, detail::permute_bytes};
  }

  template <class U, bool Large>
  struct Binding : Global::Binding<U, Large> {
    static constexpr auto setup = detail::is_host<typename U::Space> ? detail::Setup::thread : detail::Setup::warp;
    using Global::Binding<U, Large>::Binding;

    PERCH_INLINE Reader<U> open(const detail::Seat& seat, std::int64_t /*first*/, int count) const {
      return {this->data, count, seat.rank % detail::warp_size<typename U::Space>};
    }

    /// For the last warp of a range, whose missing lanes would take their entries with them.
    PERCH_INLINE detail::PointerReader<typename U::Value> open_alone() const { return {this->data}; }
  };
};

}  // namespace perch::placement
