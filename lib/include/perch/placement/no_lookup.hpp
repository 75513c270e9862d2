#pragma once

#include <cstdint>
#include <type_traits>

#include <perch/placement/base.hpp>

namespace perch::detail {

/// Returns the same entry for every index, XORed with `index & zero`, which the compiler cannot know to be zero. So the
/// kernel still computes its indices and waits for them, at a cost of one instruction per word used.
template <class T>
struct StandInReader {
  using Instrument = void;
  using Word =
      std::conditional_t<alignof(T) == 1, std::uint8_t,
                         std::conditional_t<alignof(T) == 2, std::uint16_t,
                                            std::conditional_t<alignof(T) == 4, std::uint32_t, std::uint64_t>>>;
  using Mask = std::conditional_t<sizeof(Word) == 8, std::uint32_t, Word>;
  static constexpr int length = sizeof(T) / sizeof(Word);  // NOLINT(bugprone-sizeof-expression): T may be a Word

  Pack<Word, length> entry;
  Mask zero;

  template <class Index>
  PERCH_INLINE T operator[](Index index) const {
    Pack<Word, length> words;
    PERCH_EACH
    for (int i = 0; i < length; ++i) words[i] = entry[i] ^ (static_cast<Mask>(index) & zero);
    return bit_cast<T>(words);
  }

  /// Omits the run-time row length, so that compile-time indices cost nothing.
  PERCH_INLINE T at(int row, int column) const { return (*this)[row + column]; }
};

}  // namespace perch::detail

namespace perch::placement {

/// The no-lookup twin: every lookup returns the table's first entry. The result is wrong, but the time is that of an
/// ideal placement. It is not in AllPlacements, so no Choice or Tuner selects it.
struct NoLookup : detail::Placement<NoLookup> {
  static constexpr std::string_view name = "no_lookup";

  template <class Use>
  static constexpr bool gives_view = true;

  template <class Use>
  static constexpr const char* unsupported() {
    return Use::value_bytes <= 256 ? nullptr : "its entries must have at most 256 bytes";
  }

  template <class Use, int Fixed>
  struct Binding {
    static constexpr auto setup = detail::Setup::none;
    using Reader = detail::StandInReader<typename Use::Value>;
    Reader reader{};

    explicit Binding(const detail::Site<Use>& site) {
      if (site.table.size() > 0) reader.entry = detail::bit_cast<decltype(reader.entry)>(*site.table.host_data());
    }

    PERCH_INLINE Reader open(const detail::ThreadContext& /*thread*/, std::int64_t /*first*/, int /*count*/) const {
      return reader;
    }
  };
};

}  // namespace perch::placement
