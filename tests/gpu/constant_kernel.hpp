#pragma once

#include "library/support.hpp"

namespace perch::test {

/// Reads the whole table many times, so that it is still running when the next launch arrives.
struct SlowSum {
  Kokkos::View<int*> out;
  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table) const {
    int sum = 0;
    for (int k = 0; k < table.size(); ++k) sum += table(k);
    out(i) += sum;
  }
};

/// The same launch as this file's callers make, compiled in a translation unit with another constant symbol.
void sum_in_other_unit(const Space& space, const Table<int>& table, const SlowSum& kernel);

}  // namespace perch::test
