#pragma once

#include <array>
#include <cstdint>
#include <string>

#include <perch/core/views.hpp>
#include <perch/kernels/args/graph.hpp>
#include <perch/kernels/args/kernels.hpp>
#include <perch/perch.hpp>

namespace perch {

struct IterateOptions {
  std::int64_t launches = 1;
  int steps = 1;
  bool template_steps = false;  ///< Make `steps` a template parameter; it must be 1 to 8.
  bool graph = false;           ///< Replay a Kokkos Graph in place of plain launches. This fences.
};

/// Ways of passing constants that plain Kokkos offers, for comparison with a table.
enum class Passing { pointers, scalars };

namespace detail {

inline constexpr int most_template_steps = 8;

/// The capacities of the plain functors, in lists, chosen to lie on both sides of 512 bytes and of 4 KiB. Only the
/// first is compiled for each trip count.
inline constexpr std::array<int, 6> argument_capacities{10, 32, 64, 256, 512, 2048};

/// Calls `action(std::integral_constant<int, Steps>())`, with 0 for a run-time trip count.
template <int Steps = most_template_steps, class Action>
decltype(auto) with_steps([[maybe_unused]] const IterateOptions& options, const Action& action) {
  if constexpr (Steps > 0) {
    if (!options.template_steps || options.steps != Steps) return with_steps<Steps - 1>(options, action);
  }
  return action(std::integral_constant<int, Steps>());
}

/// Why the options are unsupported however the constants are passed, or null.
inline const char* unsupported_steps(const IterateOptions& options) {
  return options.template_steps && options.steps > most_template_steps ? "steps is a template parameter only up to 8"
                                                                       : nullptr;
}

/// Why a plain functor cannot hold this many lists; empty if it can.
inline std::string unsupported_passing(std::int64_t lists, const IterateOptions& options) {
  const int limit = options.template_steps ? argument_capacities.front() : argument_capacities.back();
  if (lists <= limit) return {};
  return "there are " + std::to_string(lists) + " lists; the limit is " + std::to_string(limit);
}

template <class Space, class Values>
std::int64_t iterate_size(const Values& x, const Table<float>& constants, const IterateOptions& options) {
  static_assert(std::is_same_v<typename Values::value_type, float>, "perch::iterate updates a View of float");
  const char* name = "perch::iterate";
  require(constants.size() >= 2 * list_length && constants.size() % list_length == 0, name,
          "the constants must be two or more lists of three");
  require(options.launches >= 0 && options.steps >= 1, name, "launches cannot be negative, nor steps below 1");
  if (const char* refusal = unsupported_steps(options)) require(false, name, refusal);
  return flat_size<Space>(name, x);
}

template <int Steps, std::size_t Size = 0, class Space>
void iterate_plain(const Range<Space>& range, const Recurrence<Steps>& recurrence, const Table<float>& constants,
                   Passing passing, const IterateOptions& options) {
  static const std::string label = "perch::iterate::plain";
  constexpr int capacity = argument_capacities[Size];
  const auto lists = static_cast<int>(constants.size() / list_length);
  if constexpr (Steps == 0 && Size + 1 < argument_capacities.size()) {
    if (lists > capacity) return iterate_plain<Steps, Size + 1>(range, recurrence, constants, passing, options);
  }
  const auto repeat = [&](const auto& functor) {
    if (options.graph) return GraphPattern{{}, options.launches}(label, range, functor);
    for (std::int64_t launch = 0; launch < options.launches; ++launch) Kokkos::parallel_for(label, range, functor);
  };
  if (passing == Passing::scalars) {
    ScalarArguments<Steps, capacity> functor{recurrence, {}};
    memcpy(functor.scalars, constants.host_data(), constants.size() * sizeof(float));
    repeat(functor);
  } else {
    PointerArguments<Steps, capacity> functor{recurrence, lists, {}};
    const float* data = Internals::of(constants).template data<Space>();
    for (int list = 0; list < lists; ++list) functor.pointers[list] = data + list * list_length;
    repeat(functor);
  }
}

}  // namespace detail

inline namespace PERCH_ISA {

/// Launches `options.launches` kernels, each applying x <- x * c0[0] + c1[1] / c0[2] + s `options.steps` times. The
/// table holds the lists c0, c1, .. of three numbers each, and s is the sum of those after c1.
template <class Space, class Values, class Where,
          std::enable_if_t<!std::is_same_v<std::decay_t<Where>, Passing>, int> = 0>
void iterate(const Space& space, const Values& x, const Table<float>& constants, Where&& where,
             const IterateOptions& options = {}) {
  static const std::string label = "perch::iterate";
  const detail::Range<Space> range(space, 0, detail::iterate_size<Space>(x, constants, options));
  if (x.size() == 0 || options.launches == 0) return;
  // The lookups do not depend on `template_steps`, so a watch needs only the run-time kernel.
  constexpr int most_steps = std::is_same_v<std::decay_t<Where>, Watch> ? 0 : detail::most_template_steps;
  detail::with_steps<most_steps>(options, [&](auto steps) {
    const detail::StructArguments<decltype(steps)::value> kernel{{x.data(), options.steps}};
    if constexpr (!std::is_same_v<std::decay_t<Where>, Watch>) {
      if (options.graph)
        return detail::launch(label, range, constants, where, kernel, detail::GraphPattern{{}, options.launches});
    }
    for (std::int64_t launch = 0; launch < options.launches; ++launch)
      parallel_for(label, range, constants, where, kernel);
  });
}

}  // namespace PERCH_ISA

/// The same through plain Kokkos, with a pointer for each list or a member for each number.
template <class Space, class Values>
void iterate(const Space& space, const Values& x, const Table<float>& constants, Passing passing,
             const IterateOptions& options = {}) {
  const detail::Range<Space> range(space, 0, detail::iterate_size<Space>(x, constants, options));
  const std::string refusal = detail::unsupported_passing(constants.size() / detail::list_length, options);
  detail::require(refusal.empty(), "perch::iterate", refusal);
  if (x.size() == 0 || options.launches == 0) return;
  detail::with_steps(options, [&](auto steps) {
    detail::iterate_plain(range, detail::Recurrence<decltype(steps)::value>{x.data(), options.steps}, constants,
                          passing, options);
  });
}

}  // namespace perch
