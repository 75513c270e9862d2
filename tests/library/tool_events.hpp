#pragma once

// What Kokkos Tools see.

#include "library/support.hpp"

namespace perch::test {

struct Events {
  std::vector<std::string> kernels;
  std::vector<std::uint32_t> instances;
  std::vector<std::string> allocations;
  std::vector<std::string> regions;
  std::vector<std::string> fences;
};
inline Events seen;

template <class Action>
Events events_of(const Action& action) {
  namespace tools = Kokkos::Tools::Experimental;
  seen = {};
  tools::set_begin_parallel_for_callback([](const char* name, std::uint32_t instance, std::uint64_t* /*id*/) {
    seen.kernels.emplace_back(name);
    seen.instances.push_back(instance);
  });
  tools::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle /*space*/, const char* name, const void* /*data*/, std::uint64_t bytes) {
        // Kokkos reports one of no bytes for each CUDA team launch without level-1 scratch.
        if (bytes > 0) seen.allocations.emplace_back(name);
      });
  tools::set_push_region_callback([](const char* name) { seen.regions.emplace_back(name); });
  tools::set_begin_fence_callback(
      [](const char* name, std::uint32_t /*instance*/, std::uint64_t* /*id*/) { seen.fences.emplace_back(name); });
  action();
  tools::set_callbacks({});
  return seen;
}

}  // namespace perch::test
