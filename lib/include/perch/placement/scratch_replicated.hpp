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
  template <class U>
  using Effective = std::conditional_t<detail::is_host<typename U::Space> || U::per_item, Scratch, ScratchReplicated>;

  template <class U>
  static constexpr const char* refusal() {
    return 16 % U::value_bytes == 0 ? nullptr : "its entries must have 1, 2, 4, 8 or 16 bytes";
  }

  template <class U>
  static detail::Demand demand(const typename U::Table& table, detail::Resources& resources) {
    resources.setup_bytes += table.size() * detail::bank_row_bytes<typename U::Space>;
    return detail::demand_scratch<typename U::Space>(table.size() * detail::bank_row_bytes<typename U::Space>,
                                                     resources);
  }

  template <class U, bool Large>
  struct Binding {
    using T = typename U::Value;
    using Reader = detail::ReplicatedReader<typename U::Space, T>;
    static constexpr auto setup = detail::Setup::team;
    const T* data;
    int offset;

    Binding(detail::Grants<typename U::Space>& grants, const typename U::Table& table)
        : data(U::data(table)), offset(grants.take_scratch(table.size() * detail::bank_row_bytes<typename U::Space>)) {}

    PERCH_INLINE Reader open(const detail::Seat& seat, std::int64_t /*first*/, int count) const {
      constexpr int per_word = 16 / sizeof(T);
      constexpr int words_per_row = detail::bank_row_bytes<typename U::Space> / 16;
      T* rows = reinterpret_cast<T*>(seat.scratch + offset);
      for (int word = seat.rank; word < count * words_per_row; word += seat.size) {
        const T entry = data[word / words_per_row];
        Pack<T, per_word> repeated;
        PERCH_UNROLL
        for (int i = 0; i < per_word; ++i) repeated[i] = entry;
        detail::store_pack(rows + word * per_word, repeated);
      }
      return {seat.scratch + offset + seat.rank % Reader::copies * Reader::cell_bytes};
    }
  };
};

}  // namespace perch::placement
