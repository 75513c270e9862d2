#pragma once

#include <string>
#include <type_traits>

#include <perch/launch/plan.hpp>

namespace perch {

namespace detail {

/// What a launch does with a `where` that is neither a tag nor a Choice. A specialisation derives from std::true_type,
/// and has `static void run(dispatch, where, arguments...)`.
template <class Where>
struct Launcher : std::false_type {};

template <class Where>
inline constexpr bool is_placement = std::is_base_of_v<Placement<Where>, Where>;

template <class Dispatch, class Argument>
using PlainAccessor =
    Accessor<typename Argument::Table::value_type, PointerReader<typename Argument::Table::value_type>>;

template <class Kernel, class... Parameters>
struct Callable : std::is_invocable<const Kernel&, Parameters...> {};

/// Adds the reduced value, if there is one, to the parameters of a call.
template <class Dispatch, class... Arguments>
struct Signature {
  template <class... Sum>
  using With = Callable<typename Dispatch::Kernel, const typename Dispatch::FirstArgument&,
                        const PlainAccessor<Dispatch, Arguments>&..., Sum&...>;
  template <class Unused, class... Sum>
  struct Check : With<Sum...> {};
  static constexpr bool matches = Dispatch::Pattern::template Apply<Check, void>::value;
};

template <class Dispatch, class Table>
void check_rows([[maybe_unused]] const Dispatch& dispatch, [[maybe_unused]] const Table& table) {
  if constexpr (Table::per_item && !maps_rows<typename Dispatch::Kernel>) {
    const auto end = static_cast<std::int64_t>(dispatch.policy.end());
    if (dispatch.items() > 0 && (end - 1) * rows_per_item<typename Dispatch::Kernel> >= table.rows()) {
      throw Error("\"" + dispatch.label + "\" runs to work item " + std::to_string(end - 1) +
                  ", but per-item table \"" + table.label() + "\" has only " + std::to_string(table.rows()) + " rows");
    }
  }
}

template <class Dispatch, class Where, class... Arguments>
void launch_dispatch(const Dispatch& dispatch, Where& where, const Arguments&... arguments) {
  using Tag = std::remove_const_t<Where>;
  constexpr bool callable = Signature<Dispatch, Arguments...>::matches;
  constexpr bool placed = is_placement<Tag> || std::is_same_v<Tag, Choice> || Launcher<Where>::value;
  constexpr bool rows_allowed = Dispatch::allows_per_item || !(Arguments::Table::per_item || ...);
  static_assert(callable,
                "a Perch kernel needs `template <class Table> KOKKOS_FUNCTION void operator()(std::int64_t i, const "
                "Table& table) const`, with a team member for i in the team form, one parameter for each table, and "
                "a reference to the sum last in a reduction");
  static_assert(placed,
                "the fourth argument of a Perch launch must be a tag such as perch::placement::Scratch{}, a "
                "perch::Choice or a non-const perch::Tuner");
  static_assert(rows_allowed,
                "the team form has no per-item tables; read a rank-2 table as table(team.league_rank(), column)");
  static_assert(!Dispatch::Pattern::template Apply<HasReducerMembers, typename Dispatch::Kernel>::value,
                "a Perch reduction does not call a kernel's init, join or final; pass a Kokkos reducer as the result");
  static_assert(!sizes_own_scratch<typename Dispatch::Kernel>,
                "a Perch launch does not call a kernel's team_shmem_size; use the policy's set_scratch_size");
  if constexpr (callable && placed && rows_allowed) {
    (check_rows(dispatch, arguments.table), ...);
    if constexpr (std::is_same_v<Tag, Choice>) {
      run_placement(dispatch, Internals::of(where), where.shape(), arguments...);
    } else if constexpr (Launcher<Where>::value) {
      Launcher<Where>::run(dispatch, where, arguments...);
    } else {
      Plan<Dispatch, Tag, Arguments...>::run(dispatch, {}, arguments...);
    }
  }
}

template <class Work, class Tables, class Where, class Kernel, class Pattern>
void launch(const std::string& label, const Work& work, const Tables& tables, Where& where, const Kernel& kernel,
            const Pattern& pattern) {
  with_dispatch(label, work, kernel, pattern, [&](const auto& dispatch) {
    with_arguments(tables, [&](const auto&... arguments) { launch_dispatch(dispatch, where, arguments...); });
  });
}

}  // namespace detail

/// Runs `kernel(i, table)` for each work item, or `kernel(team, table)` for each team.
///
/// `work` is a count, a Kokkos::RangePolicy or a Kokkos::TeamPolicy. `tables` is a Table, or perch::tables(...).
/// `where` is a placement tag, a Choice or a Tuner. Throws Error, before anything runs, if the placement cannot hold
/// the table.
template <class Work, class Tables, class Where, class Kernel>
void parallel_for(const std::string& label, const Work& work, const Tables& tables, Where&& where,
                  const Kernel& kernel) {
  detail::launch(label, work, tables, where, kernel, detail::ForPattern{});
}

/// As parallel_for, with `kernel(i, table, sum)`. `result` is a scalar, a rank-0 View or a Kokkos reducer.
template <class Work, class Tables, class Where, class Kernel, class Result>
void parallel_reduce(const std::string& label, const Work& work, const Tables& tables, Where&& where,
                     const Kernel& kernel, Result&& result) {
  detail::launch(label, work, tables, where, kernel, detail::ReducePattern<std::remove_reference_t<Result>>{result});
}

/// Whether parallel_for would accept these arguments, and why not. Runs nothing and compiles no kernel.
template <class Work, class Tables, class Kernel>
Support support(const Work& work, const Tables& tables, const Choice& choice, const Kernel& kernel) {
  return detail::with_dispatch("perch::support", work, kernel, detail::ForPattern{}, [&](const auto& dispatch) {
    return detail::with_arguments(tables, [&](const auto&... arguments) {
      try {
        (detail::check_rows(dispatch, arguments.table), ...);
      } catch (const Error& error) {
        return Support{Support::Status::skipped, {}, error.what()};
      }
      return detail::support_of(dispatch, detail::Internals::of(choice), choice.shape(), arguments...);
    });
  });
}

}  // namespace perch
