#pragma once

#include <type_traits>

#include <perch/placement/base.hpp>

namespace perch::detail {

template <class Generator>
inline constexpr bool takes_row_and_column = std::is_invocable_v<const Generator&, int, int>;

/// Whether a generator has no state, and the compiler can evaluate it.
template <class Generator, class = void>
inline constexpr bool folds_entry = false;
template <class Generator>
inline constexpr bool folds_entry<Generator, std::enable_if_t<(static_cast<void>(Generator{}(0)), true)>> =
    std::is_empty_v<Generator>;
template <class Generator, class = void>
inline constexpr bool folds_row_and_column = false;
template <class Generator>
inline constexpr bool folds_row_and_column<Generator, std::enable_if_t<(static_cast<void>(Generator{}(0, 0)), true)>> =
    std::is_empty_v<Generator>;

template <class T, class Generator>
struct GeneratingReader {
  int columns;

  template <class Index>
  PERCH_INLINE T operator[](Index index) const {
    return generated_entry<T>(Generator{}, static_cast<int>(index), columns);
  }

  template <class Same = Generator, std::enable_if_t<takes_row_and_column<Same>, int> = 0>
  PERCH_INLINE T at(int row, int column) const {
    return Same{}(row, column);
  }
};

}  // namespace perch::detail

namespace perch::placement {

/// The kernel calls the generator for each lookup. Where the compiler knows the index, as in an unrolled loop, the call
/// becomes a constant in the code.
struct Immediate : detail::Placement<Immediate> {
  static constexpr std::string_view name = "immediate";
  static constexpr std::string_view summary = "constants in the code (tables with a constexpr generator)";
  static constexpr ReadPath path = ReadPath::registers;

  template <class Use>
  using Generator = decltype(detail::Internals::of(std::declval<typename Use::Table>()).kind);

  template <class Use>
  static constexpr const char* unsupported() {
    if (!Use::Table::computed) return "the table has no generator";
    return detail::folds_entry<Generator<Use>> || detail::folds_row_and_column<Generator<Use>>
               ? nullptr
               : "its generator must be constexpr, and have no members";
  }

  template <class Use, int Fixed>
  struct Binding {
    static constexpr auto setup = detail::Setup::none;
    detail::GeneratingReader<typename Use::Value, Generator<Use>> reader;

    explicit Binding(const detail::Site<Use>& site) : reader{static_cast<int>(site.table.columns())} {}

    PERCH_INLINE auto open(const detail::ThreadContext& /*thread*/, std::int64_t /*first*/, int /*count*/) const {
      return reader;
    }
  };
};

}  // namespace perch::placement
