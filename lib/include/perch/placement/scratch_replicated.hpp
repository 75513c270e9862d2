#pragma once

#include <perch/placement/scratch.hpp>

namespace perch::detail {

/// A row of scratch with this many bytes has a cell in each bank.
template <class Space>
inline constexpr int bank_row_bytes = (DeviceTraits<Space>::banks * DeviceTraits<Space>::bank_bytes);

/// Row i holds entry i once for every lane that the hardware serves at a time. Small entries are padded to a bank.
template <class Space, class T>
struct ReplicatedReader {
  static constexpr int cell_bytes = max<int>(sizeof(T), DeviceTraits<Space>::bank_bytes);
  static constexpr int copies = bank_row_bytes<Space> / cell_bytes;
  const char* column;

  template <class Index>
  PERCH_INLINE T operator[](Index index) const {
    return *reinterpret_cast<const T*>(column + static_cast<int>(index) * bank_row_bytes<Space>);
  }
};

}  // namespace perch::detail

namespace perch::placement {

struct ScratchReplicated : detail::Placement<ScratchReplicated> {
  static constexpr std::string_view name = "scratch_replicated";
  static constexpr std::string_view summary = "one copy in scratch per bank, so that no lookups conflict";

  // A per-item table in scratch is already free of conflicts.
  template <class Use>
  using Effective =
      std::conditional_t<detail::is_host<typename Use::Space> || Use::per_item, Scratch, ScratchReplicated>;

  template <class Use>
  static constexpr const char* refusal() {
    return 16 % Use::value_bytes == 0 ? nullptr : "its entries must have 1, 2, 4, 8 or 16 bytes";
  }

  template <class Use>
  static detail::Demand demand(const typename Use::Table& table, detail::Requirements& requirements) {
    requirements.setup_bytes += table.size() * detail::bank_row_bytes<typename Use::Space>;
    return detail::demand_scratch<typename Use::Space>(table.size() * detail::bank_row_bytes<typename Use::Space>,
                                                       requirements);
  }

  template <class Use, bool Large>
  struct Binding {
    using T = typename Use::Value;
    using Reader = detail::ReplicatedReader<typename Use::Space, T>;
    static constexpr auto setup = detail::Setup::team;
    const T* data;
    int offset;

    Binding(detail::LaunchResources<typename Use::Space>& resources, const typename Use::Table& table)
        : data(Use::data(table)),
          offset(resources.take_scratch(table.size() * detail::bank_row_bytes<typename Use::Space>)) {}

    PERCH_INLINE Reader open(const detail::ThreadContext& thread, std::int64_t /*first*/, int count) const {
      constexpr int per_word = 16 / sizeof(T);
      constexpr int words_per_row = detail::bank_row_bytes<typename Use::Space> / 16;
      T* rows = reinterpret_cast<T*>(thread.scratch + offset);
      for (int word = thread.rank; word < count * words_per_row; word += thread.size) {
        const T entry = data[word / words_per_row];
        Pack<T, per_word> repeated;
        PERCH_UNROLL
        for (int i = 0; i < per_word; ++i) repeated[i] = entry;
        detail::store_pack(rows + word * per_word, repeated);
      }
      return {thread.scratch + offset + thread.rank % Reader::copies * Reader::cell_bytes};
    }
  };
};

}  // namespace perch::placement
