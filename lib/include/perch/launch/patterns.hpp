#pragma once

// For, reduce and scan. A pattern adds its parameters to a functor, and hands the functor to Kokkos.

#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>

#include <perch/backend/kokkos_internals.hpp>
#include <perch/core/error.hpp>
#include <perch/launch/reducer_members.hpp>

namespace perch::detail {

template <class Work>
inline constexpr bool is_team_policy = false;
template <class... Traits>
inline constexpr bool is_team_policy<Kokkos::TeamPolicy<Traits...>> = true;

/// Runs a call into Kokkos. A GPU kernel cannot throw, so an exception there means that nothing was enqueued.
template <class Policy, class Call>
void enqueue(const std::string& label, const Policy& policy, const Call& call) {
  const unsigned slots = is_team_policy<Policy> ? taken_scratch_slots(policy.space()) : 0;
  try {
    call();
  } catch (const std::runtime_error& error) {
    if (is_host<typename Policy::execution_space>) throw;
    if (is_team_policy<Policy>) free_scratch_slots(policy.space(), slots);
    throw UnsupportedLaunch("\"" + label + "\" cannot be launched: " + error.what());
  }
}

struct PatternDefaults {
  static constexpr bool has_teams = true;
  static constexpr bool combines = true;  ///< Whether the result depends on the order of the work items.

  /// The bytes of Kokkos's GPU closure besides the functor and the policy: the members of its ParallelFor,
  /// ParallelReduce or ParallelScan, and any reducers.
  static constexpr std::size_t closure_bytes(bool /*in_teams*/) { return 56; }

  /// The bytes of a GPU team's scratch that Kokkos needs to combine its values.
  template <class Kernel>
  static std::int64_t scratch_bytes(const Kernel& /*kernel*/, int /*team_size*/) {
    return 0;
  }
};

struct ForPattern : PatternDefaults {
  template <template <class...> class Functor, class... Parts>
  using Apply = Functor<Parts...>;
  static constexpr bool combines = false;
  static constexpr std::size_t closure_bytes(bool in_teams) { return in_teams ? 80 : 16; }

  template <class Policy, class Functor>
  void operator()(const std::string& label, const Policy& policy, const Functor& functor) const {
    enqueue(label, policy, [&] { Kokkos::parallel_for(label, policy, functor); });
  }
};

/// The type that is reduced into a result: `double`, or `double[]` for an array, a pointer or a View of rank 1.
template <class Result, class = void>
struct Reduced {
  using Type = std::conditional_t<std::is_pointer_v<std::decay_t<Result>>,
                                  std::remove_pointer_t<std::decay_t<Result>>[], Result>;
};
template <class Result>
struct Reduced<Result, std::enable_if_t<Kokkos::is_reducer<Result>::value>> {
  using Type = std::remove_const_t<typename Result::value_type>;
};
template <class Result>
struct Reduced<Result, std::enable_if_t<Kokkos::is_view<Result>::value>> {
  using Value = typename Result::non_const_value_type;
  using Type = std::conditional_t<Result::rank == 0, Value, Value[]>;
};
template <class Result>
using SumOf = typename Reduced<std::remove_const_t<Result>>::Type;

template <class Result>
inline constexpr bool is_reducer = Kokkos::is_reducer<std::remove_const_t<Result>>::value;

template <class Result>
inline constexpr std::size_t reducer_bytes = is_reducer<Result> ? sizeof(Result)
                                                                : sizeof(Kokkos::Sum<double, Kokkos::HostSpace>);

template <class First, class... Others>
struct ReducePattern : PatternDefaults {
  using Sum = SumOf<First>;
  template <template <class...> class Functor, class... Parts>
  using Apply = Functor<Parts..., SumParameter<Sum>, SumParameter<SumOf<Others>>...>;

  std::tuple<First&, Others&...> results;

  static constexpr std::size_t closure_bytes(bool in_teams) {
    std::size_t bytes = in_teams ? 128 : 48;
    if constexpr (sizeof...(Others) > 0) {
      // Several results each get a reducer, and one more holds those. The wrappers add a count.
      bytes += 16 + reducer_bytes<double> + reducer_bytes<First> + (reducer_bytes<Others> + ...);
    } else {
      bytes += is_reducer<First> ? sizeof(First) : 8;  // The latter is for WithReducerMembers::value_count.
    }
    return bytes;
  }

  template <class Kernel>
  static std::int64_t scratch_bytes(const Kernel& kernel, int team_size) {
    const std::int64_t array_bytes = std::int64_t{value_count_of<Sum>(kernel)} * sizeof(std::remove_extent_t<Sum>);
    return 1024 + (std::is_array_v<Sum> ? (team_size + 2) * array_bytes : 0);
  }

  template <class Policy, class Functor>
  void operator()(const std::string& label, const Policy& policy, const Functor& functor) const {
    const auto reduce = [&](First& first, Others&... others) {
      if constexpr (sizeof...(Others) == 0 && !is_reducer<First>) {
        Kokkos::parallel_reduce(label, policy, with_reducer_members<Sum>(functor), first);
      } else {
        Kokkos::parallel_reduce(label, policy, functor, first, others...);
      }
    };
    enqueue(label, policy, [&] { std::apply(reduce, results); });
  }
};

/// `Total` is empty, or the type of the scan's total.
template <class ScanSum, class... Total>
struct ScanPattern : PatternDefaults {
  using Sum = ScanSum;
  template <template <class...> class Functor, class... Parts>
  using Apply = Functor<Parts..., Sum&, bool>;
  static constexpr bool has_teams = false;

  std::tuple<Total&...> results;

  template <class Policy, class Functor>
  void operator()(const std::string& label, const Policy& policy, const Functor& functor) const {
    const auto scan = [&](Total&... total) {
      Kokkos::parallel_scan(label, policy, with_reducer_members<Sum>(functor), total...);
    };
    enqueue(label, policy, [&] { std::apply(scan, results); });
  }
};

}  // namespace perch::detail
