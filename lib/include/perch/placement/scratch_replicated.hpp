#pragma once

#include <perch/placement/scratch.hpp>

namespace perch::detail {

/// Row i in scratch holds copies of entry i: one for each lane served at once, or fewer if they do not fit.
template <class T>
struct ReplicatedReader {
  const char* column;
  int row_bytes;

  template <class Index>
  PERCH_INLINE T operator[](Index index) const {
    return *reinterpret_cast<const T*>(column + static_cast<int>(index) * row_bytes);
  }
};

}  // namespace perch::detail

namespace perch::placement {

struct ScratchReplicated : detail::Placement<ScratchReplicated> {
  static constexpr std::string_view name = "scratch_replicated";
  static constexpr std::string_view summary = "one copy in scratch per bank, or as many as fit, against bank conflicts";
  static constexpr ReadPath path = ReadPath::scratch;

  // A per-item table in scratch is already free of conflicts.
  template <class Use>
  using Effective =
      std::conditional_t<detail::is_host<typename Use::Space> || Use::per_item, Scratch, ScratchReplicated>;

  template <class Use>
  static constexpr const char* unsupported() {
    return 16 % Use::value_bytes == 0 ? nullptr : "its entries must have 1, 2, 4, 8 or 16 bytes";
  }

  /// Small entries are padded to a bank.
  template <class Use>
  static constexpr int cell_bytes = detail::max<int>(Use::value_bytes,
                                                     detail::DeviceTraits<typename Use::Space>::bank_bytes);

  /// `bits`: a row has 16 * 2^bits bytes. That is one cell for each bank if the copy then fits in the table's share of
  /// the free scratch. Otherwise it is halved until it fits, but not below two cells or 16 bytes.
  template <class Use>
  static int row_bits(const detail::LaunchPlan& plan, const detail::TableSlot& slot) {
    using Traits = detail::DeviceTraits<typename Use::Space>;
    const detail::TeamLimits& team = plan.team;
    const std::int64_t share =
        (team.scratch_bytes - team.kernel_scratch - team.reduction_scratch) / plan.count_like(slot);
    int bits = cell_bytes<Use> == 16 ? 1 : 0;
    while (32 << bits <= Traits::banks * Traits::bank_bytes && slot.table->size() * (32 << bits) <= share) ++bits;
    return bits;
  }

  template <class Use>
  static std::string reserve(detail::LaunchPlan& plan, detail::TableSlot& slot) {
    const std::int64_t bytes = slot.table->size() * (16 << row_bits<Use>(plan, slot));
    plan.setup_bytes += bytes;
    return plan.reserve_scratch(slot, bytes);
  }

  template <class Use, int Fixed>
  struct Binding {
    using T = typename Use::Value;
    static constexpr auto setup = detail::Setup::team;
    const T* data;
    int bits;
    int row_bytes;
    int offset;

    explicit Binding(const detail::Site<Use>& site)
        : data(site.data()),
          bits(row_bits<Use>(site.plan, site.slot)),
          row_bytes(16 << bits),
          offset(site.slot.offset) {}

    PERCH_INLINE detail::ReplicatedReader<T> open(const detail::ThreadContext& thread, std::int64_t /*first*/,
                                                  int count) const {
      constexpr int per_word = 16 / sizeof(T);
      T* rows = reinterpret_cast<T*>(thread.scratch + offset);
      for (int word = thread.rank; word < count << bits; word += thread.size) {
        const T entry = data[word >> bits];
        Pack<T, per_word> repeated;
        PERCH_UNROLL
        for (int i = 0; i < per_word; ++i) repeated[i] = entry;
        detail::store_pack(rows + word * per_word, repeated);
      }
      return {thread.scratch + offset + (thread.rank * cell_bytes<Use> & (row_bytes - 1)), row_bytes};
    }
  };
};

}  // namespace perch::placement
