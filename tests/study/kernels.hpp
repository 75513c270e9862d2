#pragma once

#include <perch/study.hpp>

#include "library/support.hpp"

namespace perch::test {

using Few = Placements<placement::Global, placement::Scratch, placement::ByValue>;

inline StudyOptions brief() {
  StudyOptions options;
  options.measure = {0.5, 0.01, 2, 3};
  return options;
}

inline std::string text_of(const Study& study) {
  std::ostringstream text;
  text << study;
  std::istringstream words(text.str());
  std::string unwrapped;
  for (std::string word; words >> word;) unwrapped += word + " ";
  return unwrapped;
}

/// out(i) = scale * table(i % period), or += if it `adds`. It leaves out the items from `end` on.
template <class T>
struct Cycle {
  using placements = Few;
  Kokkos::View<T*> out;
  int period;
  T scale = 1;
  bool adds = false;
  std::int64_t end = 1 << 30;

  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table) const {
    if (i < end) out(i) = scale * table(i % period) + (adds ? out(i) : 0);
  }
};

/// The same without Perch.
template <class Kernel, class View>
struct WithView {
  Kernel kernel;
  View view;
  KOKKOS_FUNCTION void operator()(std::int64_t i) const { kernel(i, view); }
};

template <class T>
std::function<void()> plain(const Cycle<T>& kernel, const std::vector<T>& values) {
  return [functor = WithView<Cycle<T>, Kokkos::View<T*>>{kernel, to_device(values)}] {
    Kokkos::parallel_for("plain", detail::Range<Space>(0, functor.kernel.out.size()), functor);
  };
}

}  // namespace perch::test
