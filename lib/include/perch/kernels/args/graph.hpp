#pragma once

#include <Kokkos_Graph.hpp>

#include <cstdint>
#include <string>

#include <perch/launch/forms.hpp>

namespace perch::detail {

/// Runs a kernel many times by replaying a short Kokkos Graph: a host graph recurses once per node, and building a long
/// one would cost more than it saves.
struct EmitGraph : EmitFor {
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
    const auto graph = Kokkos::Experimental::create_graph(policy.space(), [&](const auto& root) {
      Kokkos::Experimental::GraphNodeRef<Space> last = root;
      for (std::int64_t node = 0; node < nodes; ++node) {
        last = last.then_parallel_for(label, Policy(policy), Functor(functor));
      }
    });
    for (std::int64_t time = 0; time < times; ++time) graph.submit();
    fence(policy.space(), "perch::iterate::graph");  // The graph must outlive its replays.
  }
};

}  // namespace perch::detail
