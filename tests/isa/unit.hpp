#pragma once

// Each file that includes this is compiled for another instruction set, without inlining, and all are linked together.

#include <typeinfo>

#include <perch/fmm/translate.hpp>

#include "library/support.hpp"

namespace perch::test {

/// What one unit made of Perch.
struct Unit {
  std::vector<std::string> types;  ///< Those whose layout or code follows the instruction set.
  bool (*reverses_bytes)();
};

Unit avx2_unit();
Unit avx512_unit();

template <int Id>
struct ReverseBytes {
  static constexpr bool convergent_lookups = true;
  using Bytes = Pack<std::uint8_t, 256>;
  Bytes* bytes;

  template <class Table>
  void operator()(std::int64_t /*i*/, const Table& table) const {
    *bytes = table(*bytes);
  }

  static bool run() {
    const auto reversed = tabulate<std::uint8_t>(256, [](std::int64_t i) { return 255 - i; });
    Bytes values;
    for (int i = 0; i < 256; ++i) values[i] = i;
    parallel_for("reverse", 1, Table<std::uint8_t>("reversed", reversed), placement::Shuffle{}, ReverseBytes{&values});
    return std::equal(reversed.begin(), reversed.end(), values.values);
  }

  static Unit unit() {
    return {{typeid(detail::VectorTable<std::uint8_t>).name(), typeid(detail::LanesOf<Space, float>).name(),
             typeid(detail::Factored<Space, float, 31>).name(), typeid(detail::Rotation<Space, float, 31>).name()},
            run};
  }
};

}  // namespace perch::test
