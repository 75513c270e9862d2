#pragma once

#include <Kokkos_Graph.hpp>

#include <cstdint>
#include <string>

#include <perch/launch/dispatch.hpp>

namespace perch::detail {

/// Runs a kernel many times by replaying a short Kokkos Graph: a host graph recurses once per node, and building a long
/// one would cost more than it saves.
struct GraphPattern : ForPattern {
  static constexpr std::int64_t longest = 128;
  std::int64_t launches = 1;

  template <class Policy, class Functor>
  void operator()(const std::string& label, const Policy& policy, const Functor& functor) const {
    const std::int64_t nodes = min(launches, longest);
    replay(label, policy, functor, nodes, launches / nodes);
    if (launches % nodes != 0) replay(label, policy, functor, launches % nodes, 1);
  }

 private:
  template <class Policy, class Functor>
  static void replay(const std::string& label, const Policy& policy, const Functor& functor, std::int64_t nodes,
                     std::int64_t times) {
    using Space = typename Policy::execution_space;
#if KOKKOS_VERSION >= 50100
    // A graph now belongs to a device, and its nodes must name the default instance.
    const auto owner = Kokkos::Experimental::get_device_handle(policy.space());
    const Policy node_policy(Kokkos::Impl::PolicyUpdate{}, policy, Space());
#else
    const Space& owner = policy.space();
    const Policy& node_policy = policy;
#endif
    const auto graph = Kokkos::Experimental::create_graph(owner, [&](const auto& root) {
      Kokkos::Experimental::GraphNodeRef<Space> last = root;
      for (std::int64_t node = 0; node < nodes; ++node) {
        enqueue<Policy>(label, [&] { last = last.then_parallel_for(label, Policy(node_policy), Functor(functor)); });
      }
    });
    for (std::int64_t time = 0; time < times; ++time) {
#if KOKKOS_VERSION >= 40500
      graph.submit(policy.space());  // From 5.0 on, a bare submit() goes to the default instance.
#else
      graph.submit();
#endif
    }
    fence(policy.space(), "perch::iterate::graph");  // The graph must outlive its replays.
  }
};

}  // namespace perch::detail
