#pragma once

#include <Kokkos_Graph.hpp>

#include <cstdint>
#include <functional>
#include <string>

#include <perch/backend/kokkos_internals.hpp>
#include <perch/launch/dispatch.hpp>

namespace perch::detail {

/// A range kernel for a CPU, cut into a block for each thread. It refers to the kernel and hides its type, so that
/// Kokkos's graph classes, which take longer to compile than a kernel, are compiled once for all kernels.
class HostBlocks {
 public:
  template <class Functor>
  HostBlocks(const Functor& functor, std::int64_t begin, std::int64_t end, std::int64_t blocks)
      : functor_(&functor), run_(run<Functor>), begin_(begin), items_(end - begin), blocks_(blocks) {}

  void operator()(std::int64_t block) const {
    run_(functor_, begin_ + items_ * block / blocks_, begin_ + items_ * (block + 1) / blocks_);
  }

 private:
  template <class Functor>
  static void run(const void* functor, std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) (*static_cast<const Functor*>(functor))(i);
  }

  const void* functor_;
  void (*run_)(const void*, std::int64_t, std::int64_t);
  std::int64_t begin_;
  std::int64_t items_;
  std::int64_t blocks_;
};

/// Runs a kernel many times by replaying a short Kokkos Graph: a host graph recurses once per node, and building a long
/// one would cost more than it saves.
struct GraphPattern : ForPattern {
  static constexpr std::int64_t longest = 128;
  std::int64_t launches = 1;

  template <class Policy, class Functor>
  void operator()(const std::string& label, const Policy& policy, const Functor& functor) const {
    using Space = typename Policy::execution_space;
    if constexpr (is_host<Space> && !is_team_policy<Policy>) {
      const std::int64_t threads = policy.space().concurrency();
      run(label, Kokkos::RangePolicy<Space>(policy.space(), 0, threads),
          HostBlocks(functor, policy.begin(), policy.end(), threads));
    } else {
      run(label, policy, functor);
    }
  }

 private:
  template <class Policy, class Functor>
  PERCH_COLD void run(const std::string& label, const Policy& policy, const Functor& functor) const {
    using Space = typename Policy::execution_space;
    const Policy node_policy = graph_node_policy(policy);
    const Append<Space> append = [&](Kokkos::Experimental::GraphNodeRef<Space>& last) {
      enqueue(label, policy, [&] { last = last.then_parallel_for(label, Policy(node_policy), Functor(functor)); });
    };
    const std::int64_t nodes = min(launches, longest);
    replay(policy.space(), append, nodes, launches / nodes);
    if (launches % nodes != 0) replay(policy.space(), append, launches % nodes, 1);
  }

  template <class Space>
  using Append = std::function<void(Kokkos::Experimental::GraphNodeRef<Space>&)>;

  template <class Space>
  PERCH_ONCE static void replay(const Space& space, const Append<Space>& append, std::int64_t nodes,
                                std::int64_t times) {
#if KOKKOS_VERSION >= 50100
    const auto owner = Kokkos::Experimental::get_device_handle(space);
#else
    const Space& owner = space;
#endif
    const auto graph = Kokkos::Experimental::create_graph(owner, [&](const auto& root) {
      Kokkos::Experimental::GraphNodeRef<Space> last = root;
      for (std::int64_t node = 0; node < nodes; ++node) append(last);
    });
    for (std::int64_t time = 0; time < times; ++time) {
#if KOKKOS_VERSION >= 40500
      graph.submit(space);  // From 5.0 on, a bare submit() goes to the default instance.
#else
      graph.submit();
#endif
    }
    fence(space, "perch::iterate::graph");  // The graph must outlive its replays.
  }
};

}  // namespace perch::detail
