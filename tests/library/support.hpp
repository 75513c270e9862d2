#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <string>
#include <vector>

#include <perch/perch.hpp>

#include "../support.hpp"

namespace perch::test {

using Space = Kokkos::DefaultExecutionSpace;
using testing::AllOf;
using testing::HasSubstr;

inline constexpr bool on_cpu = detail::is_host<Space>;

template <class T>
Kokkos::View<T*> to_device(const std::vector<T>& values) {
  Kokkos::View<T*> view("values", values.size());
  Kokkos::deep_copy(view, detail::HostSpan<const T>(values.data(), values.size()));
  return view;
}

/// All elements of a contiguous View, in memory order.
template <class View>
std::vector<typename View::non_const_value_type> to_host(const View& view) {
  using T = typename View::non_const_value_type;
  std::vector<T> values(view.size());
  Kokkos::deep_copy(detail::HostSpan<T>(values.data(), values.size()),
                    Kokkos::View<const T*>(view.data(), view.size()));
  return values;
}

template <class T, class Function>
std::vector<T> tabulate(std::int64_t count, const Function& function) {
  std::vector<T> values;
  values.reserve(count);
  for (std::int64_t i = 0; i < count; ++i) values.push_back(static_cast<T>(function(i)));
  return values;
}

inline std::vector<Choice> all_choices() {
  std::vector<Choice> choices;
  choices.reserve(AllPlacements::info.size());
  for (const PlacementInfo& placement : AllPlacements::info) choices.emplace_back(placement.name);
  return choices;
}

/// The placements that can run a launch. At least `fewest` must, so that a loop over them tests something.
template <class Work, class Tables, class Kernel>
std::vector<Choice> choices_for(const Work& work, const Tables& tables, const Kernel& kernel, std::size_t fewest) {
  std::vector<Choice> choices;
  for (const Choice& choice : all_choices()) {
    if (support(work, tables, choice, kernel)) choices.push_back(choice);
  }
  EXPECT_GE(choices.size(), fewest);
  return choices;
}

/// out(i) = table((7 i + 3) mod size).
template <class T, class List = AllPlacements>
struct Gather {
  using placements = List;
  static constexpr bool convergent_lookups = true;
  Kokkos::View<T*> out;

  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table) const {
    out(i) = table((7 * i + 3) % table.size());
  }
};

template <class T>
std::vector<T> gathered(const std::vector<T>& values, std::int64_t count) {
  return tabulate<T>(count, [&](std::int64_t i) { return values[(7 * i + 3) % values.size()]; });
}

}  // namespace perch::test
