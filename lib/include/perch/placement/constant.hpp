#pragma once

#include <perch/backend/constant.hpp>
#include <perch/placement/global.hpp>

#ifdef KOKKOS_ENABLE_CUDA
namespace perch::detail {

/// A table is uploaded in whole 16-byte words, and at least one.
inline std::int64_t constant_bytes(const TableSlot& slot) {
  return round_up(max<std::int64_t>(slot.table->bytes(), 1), 16);
}

/// If `Offset` >= 0, an entry at a compile-time index needs no load: it is an operand of the instruction.
template <class Use, class Bank, int Offset>
struct ConstantBinding {
  using T = typename Use::Value;
  using ConstantEntries = void;
  static constexpr auto setup = Setup::none;
  int offset;

  /// The launch's first table in constant memory makes all of them resident, and holds the lease.
  explicit ConstantBinding(const SiteWith<Use, ConstantArena::Lease>& site) {
    std::array<ConstantRequest, most_tables> requests;
    std::array<TableSlot*, most_tables> slots{};
    int count = 0;
    for (int i = 0; i < site.plan.table_count; ++i) {
      TableSlot& slot = site.plan.tables[i];
      if (slot.placement != site.slot.placement) continue;
      slots[count] = &slot;
      requests[count++] = {slot.table->identity, slot.table->version, slot.table->device_data,
                           static_cast<int>(constant_bytes(slot))};
    }
    if (slots[0] == &site.slot) {
      Bank::arena().acquire(site.state, site.space.cuda_stream(), requests.data(), count, Offset);
      for (int i = 0; i < count; ++i) slots[i]->offset = requests[i].offset;
    }
    offset = site.slot.offset;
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
  static constexpr ReadPath path = ReadPath::constant_cache;

  template <class Use>
  static constexpr bool gives_view = true;

  template <class Use>
  using Effective = std::conditional_t<detail::is_cuda<typename Use::Space>, Constant, Global>;

#ifdef KOKKOS_ENABLE_CUDA
  /// A generator's table has no compile-time extents. Up to this size it gets a fixed offset too, in a second kernel.
  static constexpr int small_generated_bytes = 1024;

  /// Tables of up to 4 KiB with compile-time extents get a fixed offset; otherwise -1. The offset is a hash of their
  /// size, so that different kernels seldom evict each other's tables.
  template <class Use>
  static constexpr int fixed(const detail::StaticSizes& sizes) {
    const bool is_small = Use::Table::computed && sizes.is_alone && sizes.capacity_class < 2;
    const std::int64_t bytes = is_small ? small_generated_bytes + 16 * Use::value_bytes : sizes.bytes;
    if (bytes == 0 || bytes > 4096 || bytes > PERCH_CONSTANT_BYTES) return -1;
    const std::int64_t lines = (PERCH_CONSTANT_BYTES - bytes) / 64 + 1;
    return static_cast<int>((lines - 1 - bytes / 16 * 37 % lines) * 64 + sizes.bytes_before);
  }

  template <class Use>
  static std::string reserve(detail::LaunchPlan& plan, detail::TableSlot& slot) {
    if (plan.device != detail::constant_device())
      return "it serves only the GPU of Kokkos's default instance, and this launch is on another";
    if (Use::Table::computed && plan.table_count == 1 && slot.table->bytes() > small_generated_bytes)
      plan.capacity_class = 2;
    std::int64_t bytes = 0;
    for (const detail::TableSlot* each = plan.tables.data(); each <= &slot; ++each)
      bytes += each->placement == slot.placement ? constant_bytes(*each) : 0;
    return check_limit(slot, bytes, PERCH_CONSTANT_BYTES);
  }

  using LaunchState = detail::ConstantArena::Lease;

  template <class Use, int Fixed>
  using Binding = detail::ConstantBinding<Use, detail::ConstantBank<typename Use::Space, PERCH_CONSTANT_BYTES>, Fixed>;
#endif
};

}  // namespace perch::placement
