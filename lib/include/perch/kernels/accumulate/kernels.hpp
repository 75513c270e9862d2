#pragma once

#include <cstdint>

#include <perch/backend/memory.hpp>

namespace perch {

/// How the source spells the update. `perch inspect` shows what the compiler makes of each.
enum class AccumulateStyle {
  temporary,  ///< t = a[i]; t.x += ..; a[i] = t;
  in_place    ///< a[i].x += ..; a[i].y += ..;
};

namespace detail {

/// For GPUs: a work item is one aligned pack of N elements. The first and the last may overhang the array.
template <class T, int N, AccumulateStyle Style>
struct AddPacks {
  static constexpr int item_bytes = 2 * N * sizeof(T);

  T* array;
  std::int64_t count;
  int overhang;

  AddPacks(T* data, std::int64_t size)
      : array(data), count(size), overhang(static_cast<int>(reinterpret_cast<std::uintptr_t>(data) / sizeof(T) % N)) {}

  std::int64_t items() const { return divide_up(count + overhang, N); }

  template <class Table>
  PERCH_INLINE void operator()(std::int64_t item, const Table& addend) const {
    const std::int64_t first = item * N - overhang;
    const int period = addend.size();
    const std::uint64_t position = first + std::int64_t{N} * period;  // The same column, and not negative.
    auto column = static_cast<int>(is_power_of_two(period) ? position & (period - 1) : position % period);
    add(first, [&](int /*i*/) {
      const T value = addend(column);
      column = column + 1 == period ? 0 : column + 1;
      return value;
    });
  }

  PERCH_INLINE void add_array(std::int64_t item, const T* addend) const {
    const std::int64_t first = item * N - overhang;
    if (is_whole(first) && is_aligned(addend + first, sizeof(T) * N)) {
      const Pack<T, N> values = load_pack<N>(addend + first);
      add(first, [&](int i) { return values[i]; });
    } else {
      add(first, [&](int i) { return has(first + i) ? addend[first + i] : T{}; });
    }
  }

 private:
  PERCH_INLINE bool has(std::int64_t position) const { return position >= 0 && position < count; }
  PERCH_INLINE bool is_whole(std::int64_t first) const { return first >= 0 && first + N <= count; }

  /// `next(i)` is called for i = 0 to N - 1, in order.
  template <class Next>
  PERCH_INLINE void add(std::int64_t first, const Next& next) const {
    if (!is_whole(first)) {
      PERCH_UNROLL
      for (int i = 0; i < N; ++i) {
        const T value = next(i);
        if (has(first + i)) array[first + i] += value;
      }
    } else if constexpr (Style == AccumulateStyle::temporary) {
      Pack<T, N> temporary = load_pack<N>(array + first);
      PERCH_UNROLL
      for (int i = 0; i < N; ++i) temporary[i] += next(i);
      store_pack(array + first, temporary);
    } else {
      auto& pack = *reinterpret_cast<Pack<T, N>*>(array + first);
      PERCH_UNROLL
      for (int i = 0; i < N; ++i) pack[i] += next(i);
    }
  }
};

/// For CPUs: a work item is a long run of elements, added in loops that the compiler vectorises.
template <class T>
struct AddRuns {
  static constexpr int run = 32768;
  static constexpr int pattern_size = 512;

  T* array;
  std::int64_t count;

  std::int64_t items() const { return divide_up(count, run); }

  template <class Table>
  PERCH_INLINE void operator()(std::int64_t item, const Table& addend) const {
    T* at = array + item * run;
    const auto length = static_cast<int>(min<std::int64_t>(run, count - item * run));
    const int period = addend.size();
    auto column = static_cast<int>(item * run % period);

    // A short addend is tiled into `pattern` once and reused; a long one is copied there for each stretch.
    const bool repeats = period <= pattern_size;
    const int stretch = repeats ? pattern_size - pattern_size % period : pattern_size;
    T pattern[pattern_size];
    for (int done = 0; done < length; done += stretch) {
      const int size = min(stretch, length - done);
      for (int i = 0; i < size && (done == 0 || !repeats);) {
        const int piece = min(size - i, period - column);
        for (int j = 0; j < piece; ++j) pattern[i + j] = addend(column + j);
        i += piece;
        column = (column + piece) % period;
      }
      for (int i = 0; i < size; ++i) at[done + i] += pattern[i];
    }
  }

  PERCH_INLINE void add_array(std::int64_t item, const T* addend) const {
    const std::int64_t end = min(count, (item + 1) * run);
    for (std::int64_t i = item * run; i < end; ++i) array[i] += addend[i];
  }
};

}  // namespace detail
}  // namespace perch
