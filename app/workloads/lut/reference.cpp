#include "workloads/lut/reference.hpp"

#include <algorithm>
#include <limits>
#include <type_traits>

#include "workloads/lut/integers.hpp"
#include "workloads/search.hpp"

namespace perch::app {
namespace {

/// Python's `%`.
template <class T>
std::int64_t wrapped(T value, std::int64_t entries) {
  if constexpr (std::is_signed_v<T>) {
    const std::int64_t remainder = value % entries;
    return remainder < 0 ? remainder + entries : remainder;
  } else {
    return static_cast<std::int64_t>(value % static_cast<std::uint64_t>(entries));
  }
}

template <class T>
std::int64_t clipped(T value, std::int64_t entries) {
  if (value <= 0) return 0;
  return static_cast<std::int64_t>(std::min<std::uint64_t>(value, entries - 1));
}

template <class T>
std::optional<std::int64_t> first_index_outside(const T* indices, std::int64_t count, std::int64_t entries) {
  // Comparing in the indices' own type fits the most elements into a vector register.
  constexpr T least = std::numeric_limits<T>::min();
  constexpr T most = std::numeric_limits<T>::max();
  const auto low = static_cast<T>(std::max<std::int64_t>(-entries, least));
  const auto high = static_cast<T>(std::min<std::uint64_t>(entries - 1, most));
  if (low == least && high == most) return std::nullopt;
  return find_first(count, [=](std::int64_t i) { return indices[i] < low || indices[i] > high; });
}

}  // namespace

const std::byte* LutReference::look_up(const void* indices, std::int64_t i) const {
  const std::int64_t entries = layout.entries;
  const std::int64_t row = i % layout.rows;
  const auto at = [&](std::int64_t entry) {
    return layout.kind == TableLayout::per_item ? row * entries + entry : entry * layout.rows + row;
  };
  // Within [-K, K), counting from the end is the same as wrapping.
  std::int64_t entry = with_integers(index_dtype, indices, [&](const auto* index) {
    return bounds == Bounds::clip ? clipped(index[index_of(i)], entries) : wrapped(index[index_of(i)], entries);
  });
  for (int round = 1; round < rounds; ++round) {
    entry = with_integers(value_dtype, table, [&](const auto* value) { return wrapped(value[at(entry)], entries); });
  }
  return table + at(entry) * size_of(value_dtype);
}

std::optional<std::int64_t> LutReference::first_outside(const void* indices, std::int64_t count) const {
  return with_integers(index_dtype, indices,
                       [&](const auto* index) { return first_index_outside(index, count, layout.entries); });
}

std::string LutReference::index_text(const void* indices, std::int64_t i) const {
  return with_integers(index_dtype, indices, [&](const auto* index) { return std::to_string(index[i]); });
}

}  // namespace perch::app
