#pragma once

// Times a kernel's hand-written forms against its forms on Perch.

#include <cmath>

#include <perch/perch.hpp>

#include "by_hand.hpp"

namespace bench {

KOKKOS_INLINE_FUNCTION std::uint32_t random_bits(std::uint64_t seed) {
  seed = (seed + 1) * 0x9E3779B97F4A7C15U;
  seed = (seed ^ seed >> 29) * 0xBF58476D1CE4E5B9U;
  return static_cast<std::uint32_t>(seed >> 32);
}

/// In [0, 1).
KOKKOS_INLINE_FUNCTION double random_unit(std::uint64_t seed) { return random_bits(seed) * 0x1p-32; }

template <class T>
struct FillRandomly {
  T* values;
  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    values[i] = std::is_integral_v<T> ? static_cast<T>(random_bits(i)) : static_cast<T>(1 + random_unit(i) / 8);
  }
};

/// Fills a View with random integers, or with reals in [1, 1.125).
template <class View>
View randomly_filled(const View& view) {
  Kokkos::parallel_for("fill", view.size(), FillRandomly<typename View::value_type>{view.data()});
  return view;
}

/// `entry(i)` gives the entries in C order.
template <class Kernel, class Entry>
TableOf<Kernel> tabulate(const Entry& entry) {
  TableOf<Kernel> table("table");
  const auto host = Kokkos::create_mirror_view(table);
  for (int i = 0; i < table_size<Kernel>; ++i) host.data()[i] = entry(i);
  Kokkos::deep_copy(table, host);
  return table;
}

/// Counts the outputs that differ from `kept`, and overwrites each, so that the next form must write it again.
template <class T>
struct CountWrong {
  T* out;
  const T* kept;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& wrong) const {
    const double error = static_cast<double>(out[i]) - kept[i];
    const double allowed = std::is_integral_v<T> ? 0 : sizeof(T) == 4 ? 1e-5 : 1e-11;
    if (!(error * error <= allowed * allowed * (1 + static_cast<double>(kept[i]) * kept[i]))) ++wrong;
    out[i] = kept[i] + 1;
  }
};

/// Every form writes `out`.
template <class View>
void check_and_time(const std::string& name, const std::vector<Form>& forms, const View& out) {
  using T = typename View::value_type;
  const Kokkos::View<T*> flat(out.data(), out.size());
  const Kokkos::View<T*> kept("kept", out.size());
  const auto agrees = [&] {
    std::int64_t wrong = 0;
    Kokkos::parallel_reduce("check", flat.size(), CountWrong<T>{flat.data(), kept.data()}, wrong);
    return wrong == 0;
  };
  race(
      name, forms, [&] { Kokkos::deep_copy(kept, flat); }, agrees);
}

/// Adds Perch's candidates and a settled tuner to `forms`, then checks and times them. The kernel writes `out`.
template <class Kernel, class Table, class View>
void compare(const std::string& name, std::vector<Form> forms, const Kernel& kernel, const Table& table,
             const View& out) {
  perch::DryRun dry;
  perch::parallel_for(name, kernel.work(), table, dry, kernel);
  for (const perch::CheckedCandidate& candidate : dry.candidates()) {
    if (candidate.support.status != perch::Support::Status::ok) continue;
    forms.push_back(
        {"perch", candidate["placement"].name(), to_string(candidate.shape()),
         [&, choice = perch::Choice(candidate)] { perch::parallel_for(name, kernel.work(), table, choice, kernel); }});
  }

  perch::TunerOptions options;
  options.use_cache = false;
  const perch::Tuner tuner(options);
  const auto tuned = [&] { perch::parallel_for(name, kernel.work(), table, tuner, kernel); };
  while (!tuner.settled(name)) tuned();
  forms.push_back({"tuned", tuner.chosen(name)->placement, to_string(tuner.chosen(name)->shape), tuned});

  check_and_time(name, forms, out);
}

template <class Kernel, class View>
void compare(const std::string& name, const Kernel& kernel, const TableOf<Kernel>& table, const View& out) {
  compare(name, forms_by_hand(kernel, table), kernel, perch::make_table("table", table), out);
}

}  // namespace bench
