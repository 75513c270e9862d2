#pragma once

// Times a kernel that holds its tables as members against the same kernel holding Views.

#include "compare.hpp"

namespace bench {

/// The number of work items: `on_gpu` on a GPU, and 1/128 of that on a CPU.
inline int work_items(int on_gpu) { return on_cpu ? on_gpu / 128 : on_gpu; }

/// Turns a kernel that takes one or two tables as parameters into one that holds them.
template <class Kernel, class First, class Second = std::nullptr_t>
struct Holding {
  Kernel kernel;
  First first;
  Second second = {};

  template <class Item>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Item& item) const {
    if constexpr (std::is_null_pointer_v<Second>) {
      kernel(item, first);
    } else {
      kernel(item, first, second);
    }
  }
};

/// The table that replaces a View, with its layout.
template <class View>
using TableLike = perch::TableOf<typename View::data_type, typename View::array_layout>;

template <class Kernel, class... Table>
void compare_held(const std::string& name, std::vector<Form> forms, const Kernel& kernel, const Table&... tables) {
  const Holding<Kernel, Table...> holding{kernel, tables...};
  forms.push_back({"member", "global", "Kokkos", [&] { Kokkos::parallel_for(name, kernel.work(), holding); }});
  const auto tuned = [&] { perch::parallel_for(name, kernel.work(), holding); };
  while (!perch::default_tuner().settled(name)) tuned();
  const perch::TunedChoice choice = perch::default_tuner().chosen(name).value_or(perch::TunedChoice{});
  forms.push_back({"tuned_member", choice.placement, to_string(choice.shape), tuned});
  forms.push_back({"parameter", "global", "default", [&] {
                     perch::parallel_for(name, kernel.work(), perch::tables(tables...), perch::placement::Global{},
                                         kernel);
                   }});
  check_and_time(name, forms, kernel.out);
}

/// Also times the forms in `others`. All write the kernel's member `out`.
template <class Kernel, class... View>
void compare_members(const std::string& name, std::vector<Form> others, const Kernel& kernel, const View&... views) {
  const Holding<Kernel, typename View::const_type...> plain{kernel, views...};
  others.insert(others.begin(),
                {"plain", "global", "Kokkos", [&] { Kokkos::parallel_for(name, kernel.work(), plain); }});
  compare_held(name, others, kernel, TableLike<View>(views.label(), views)...);
}

}  // namespace bench
