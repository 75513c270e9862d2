#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <type_traits>
#include <vector>

#include <perch/perch.hpp>

/// Checks that a call is accepted and returns `Type`, without the cost of compiling its kernels.
#define RETURNS(Type, ...) static_assert(std::is_same_v<std::decay_t<decltype(__VA_ARGS__)>, Type>)

// The namespace lies outside perch, so that each name must be written as a user writes it.
namespace documented {

using testing::ElementsAre;
using testing::HasSubstr;
using Space = Kokkos::DefaultExecutionSpace;
using Ints = Kokkos::View<int*>;
using OnlyGlobal = perch::Placements<perch::placement::Global>;

inline std::vector<int> values_of(const Ints& view) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  return {host.data(), host.data() + host.size()};
}

inline perch::Table<int> squares() { return {"squares", std::vector<int>{0, 1, 4, 9}}; }

struct Copy {
  using placements = perch::Placements<perch::placement::Global, perch::placement::Scratch>;
  Ints out{"out", 4};

  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table) const {
    out(i) = table(i);
  }
};

struct Sum {
  using placements = OnlyGlobal;

  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table, int& sum) const {
    sum += table(i);
  }
};

struct RunningSum {
  using placements = OnlyGlobal;
  Ints out{"out", 4};

  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table, int& sum, bool final) const {
    sum += table(i);
    if (final) out(i) = sum;
  }
};

// These are never defined. They stand as the arguments of calls that are only checked.
extern const Space space;
extern const perch::Choice any_choice;
extern const perch::Tuner any_tuner;

}  // namespace documented
