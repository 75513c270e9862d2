#pragma once

#include <perch/backend/lanes.hpp>
#include <perch/placement/base.hpp>

namespace perch::detail {

inline namespace PERCH_ISA {

/// Rows of up to `Size` entries, read by selects. A run-time index would move them from registers to memory.
template <class T, int Size, int Rows>
class SelectTree {
 public:
  /// Reads `count` entries, in rows of `columns`.
  PERCH_INLINE SelectTree(const T* data, int count, int columns) {
    if (columns == Size && count == Size * Rows && is_aligned(data, alignof(Pack<T, Size>))) {
      PERCH_EACH
      for (int row = 0; row < Rows; ++row) set(row, load_pack<Size>(data + row * Size));
    } else {
      PERCH_EACH
      for (int row = 0; row < Rows; ++row) {
        set(row, load_first<Size>(data + min(row * columns, count), min(columns, count - row * columns)));
      }
    }
  }

  template <class Index>
  PERCH_INLINE T operator[](Index index) const {
    static_assert(Rows == 1, "a kernel with rows_per_item > 1 must read table(row, column)");
    return select<0, Size>(0, static_cast<unsigned>(index));
  }

  template <int R = Rows, std::enable_if_t<(R > 1), int> = 0>
  PERCH_INLINE T at(int row, int column) const {
    return select<0, Size>(row, column);
  }

#if defined(PERCH_X86) && defined(__AVX2__)
  /// Reads one entry from each of N rows, starting at `row`. GCC's own code uses masked loads, at half the speed.
  template <int N, std::enable_if_t<sizeof(T) == 4 && N % 16 == 0, int> = 0>
  PERCH_INLINE Pack<T, N> across_rows(int row, const Pack<std::uint32_t, N>& columns) const {
    constexpr int lanes = vector_bytes / 4;
    using Words = typename VectorOf<std::int32_t, lanes>::Type;
    Pack<Words, N / lanes> found = bit_cast<Pack<Words, N / lanes>>(columns);
    PERCH_UNROLL
    for (int v = 0; v < N / lanes; ++v) {
      Words left[Size];
      PERCH_UNROLL
      for (int i = 0; i < Size; ++i) left[i] = bit_cast<Words>(load_pack<lanes>(&entries_[i][row + v * lanes]));
      PERCH_UNROLL
      for (int bit = Size / 2; bit > 0; bit /= 2) {
        PERCH_UNROLL
        for (int i = 0; i < bit; ++i) left[i] = (found[v] & bit) != 0 ? left[i + bit] : left[i];
      }
      found[v] = left[0];
    }
    return bit_cast<Pack<T, N>>(found);
  }
#endif

 private:
  PERCH_INLINE void set(int row, const Pack<T, Size>& entries) {
    PERCH_UNROLL
    for (int i = 0; i < Size; ++i) entries_[i][row] = entries[i];
  }

  template <int First, int Count>
  PERCH_INLINE T select(int row, unsigned index) const {
    if constexpr (Count == 1) {
      return entries_[First][row];
    } else {
      const T low = select<First, Count / 2>(row, index);
      const T high = select<First + Count / 2, Count / 2>(row, index);
      return (index & (Count / 2)) != 0 ? T(high) : T(low);  // Copies: selecting a reference would force a load.
    }
  }

  T entries_[Size][Rows];  // Rows last, so that a CPU blends vectors of neighbouring rows.
};

}  // namespace PERCH_ISA
}  // namespace perch::detail

namespace perch::placement {

struct Registers : detail::Placement<Registers> {
  static constexpr std::string_view name = "registers";
  static constexpr std::string_view summary = "a tree of selects over registers, with no indexing";
  static constexpr ReadPath path = ReadPath::registers;

  static constexpr int small_size = 8;
  static constexpr int large_size = 16;

  template <class Use>
  static constexpr int fixed(const detail::StaticSizes& sizes) {
    const bool large =
        Use::static_bytes > 0 ? Use::static_bytes > small_size * Use::value_bytes : sizes.capacity_class >= 2;
    return large ? large_size : small_size;
  }

  template <class Use>
  static constexpr const char* unsupported() {
    if (Use::static_bytes > large_size * Use::value_bytes) return "the table has more than 16 entries";
    return Use::value_bytes <= 16 ? nullptr : "its entries must have at most 16 bytes";
  }

  template <class Use>
  static std::int64_t row_size(const detail::TableSlot& slot) {
    return Use::per_item ? slot.table->columns : slot.table->size();
  }

  template <class Use>
  static std::string reserve(detail::LaunchPlan& plan, detail::TableSlot& slot) {
    if (row_size<Use>(slot) > fixed<Use>({plan.capacity_class}))
      plan.capacity_class = detail::max(plan.capacity_class, 2);
    if (!Use::per_item) plan.setup_bytes += slot.table->bytes() * detail::warp_size<typename Use::Space>;
    return check_limit(slot, row_size<Use>(slot), large_size, "entries");
  }

  template <class Use, int Fixed>
  struct Binding {
    using T = typename Use::Value;
    static constexpr auto setup = Use::per_item ? detail::Setup::none : detail::Setup::thread;
    const T* data;
    int columns;

    explicit Binding(const detail::Site<Use>& site)
        : data(site.data()), columns(static_cast<int>(row_size<Use>(site.slot))) {}

    PERCH_INLINE detail::SelectTree<T, Fixed, Use::rows_per_item> open(const detail::ThreadContext& /*thread*/,
                                                                       std::int64_t first, int count) const {
      return {data + first, count, columns};
    }
  };
};

}  // namespace perch::placement
