#pragma once

// What the examples share: starting Kokkos, and moving vectors to and from the device.

#include <cstdint>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include <perch/perch.hpp>

namespace example {

/// Enough launches for any tuner to settle.
inline constexpr int launches = 100;

template <class T>
Kokkos::View<T*> to_device(const std::string& label, const std::vector<T>& values) {
  Kokkos::View<T*> view(label, values.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

template <class T>
std::vector<T> to_host(const Kokkos::View<T*>& view) {
  std::vector<T> values(view.size());
  Kokkos::deep_copy(Kokkos::View<T*, Kokkos::HostSpace>(values.data(), values.size()), view);
  return values;
}

inline std::vector<std::uint8_t> random_bytes(std::size_t count) {
  std::minstd_rand random(1);
  std::vector<std::uint8_t> bytes(count);
  for (auto& byte : bytes) byte = random() >> 8;
  return bytes;
}

/// Runs `bool body()`, which says whether its answer was right. If it takes a perch::Tuner, prints what that chose.
template <class Body>
int run(int argc, char** argv, const Body& body) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  bool right = false;
  if constexpr (std::is_invocable_v<Body>) {
    right = body();
  } else {
    perch::Tuner tuner;
    right = body(tuner);
    tuner.report(std::cout);
  }
  std::cout << (right ? "The answer is right.\n" : "The answer is WRONG.\n");
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

}  // namespace example
