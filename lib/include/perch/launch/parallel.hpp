#pragma once

#include <string>
#include <tuple>
#include <type_traits>

#include <perch/launch/choice.hpp>
#include <perch/launch/typed_launch.hpp>
#include <perch/launch/where.hpp>

namespace perch {

namespace detail {

template <class Tables, class Where>
using IfPassesTables = std::enable_if_t<passes_tables<const Tables&, Where>, int>;

template <class Dispatch, class Table>
void check_table(const Dispatch& dispatch, const Table& table) {
  if (!table.is_allocated())
    throw Error("\"" + dispatch.label + "\" was given a table that nothing has been assigned to");
  if constexpr (Table::per_item && Dispatch::allows_per_item && !maps_rows<typename Dispatch::Kernel>) {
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
  constexpr bool callable = takes_tables<Dispatch, Arguments...>;
  constexpr bool placed = is_placement<Tag> || std::is_same_v<Tag, Choice> || Launcher<Where>::value;
  constexpr bool rows_allowed = Dispatch::allows_per_item || !(Arguments::Table::per_item || ...);
  static_assert(
      callable,
      "a Perch kernel needs a const operator() that takes the policy's work tag if it has one, the indices or "
      "the team member, each table, and then any reduced values and a scan's flag. A table is `const Table&` "
      "in a template, or else perch::TableView<T> with the table's own T, and its rank if that is above 2");
  static_assert(placed,
                "the fourth argument of a Perch launch must be a tag such as perch::placement::Scratch{}, a "
                "perch::Choice or a perch::Tuner");
  static_assert(rows_allowed, "only a range has per-item tables; otherwise read a rank-2 table as table(row, column)");
  if constexpr (callable && placed && rows_allowed) {
    (check_table(dispatch, arguments.table), ...);
    const TypedLaunch<Dispatch, Arguments...> launch(dispatch, arguments...);
    if constexpr (std::is_same_v<Tag, Choice>) {
      plan_and_run(launch, launch.kernels()[Internals::of(where)], where.settings());
    } else if constexpr (Launcher<Where>::value) {
      Launcher<Where>::run(launch, where);
    } else {
      plan_and_run(launch, launch.template kernel<Tag>(), {});
    }
  }
}

inline namespace PERCH_ISA {

template <class Work, class Tables, class Where, class Kernel, class Pattern>
void launch(const std::string& label, const Work& work, const Tables& tables, Where& where, const Kernel& kernel,
            const Pattern& pattern) {
  with_dispatch(label, work, kernel, pattern, [&](const auto& dispatch) {
    with_arguments(tables, [&](const auto&... arguments) { launch_dispatch(dispatch, where, arguments...); });
  });
}

template <class Work, class Tables, class Where, class Kernel, class Result, class... Others>
void reduce(const std::string& label, const Work& work, const Tables& tables, Where& where, const Kernel& kernel,
            Result& result, Others&... others) {
  using Pattern = ReducePattern<Result, Others...>;
  constexpr bool is_array = std::is_array_v<typename Pattern::Sum> || (std::is_array_v<SumOf<Others>> || ...);
  constexpr bool well_formed = !is_array || (sizeof...(Others) == 0 && detected<void, CountOf, Kernel>);
  static_assert(well_formed,
                "an array reduction has one result, and a functor whose member value_count gives its length");
  if constexpr (well_formed) {
    if constexpr (is_array && Kokkos::is_view<std::decay_t<Result>>::value) {
      if (result.size() < value_count_of<typename Pattern::Sum>(kernel))
        throw Error("\"" + label + "\" has a result that is shorter than its value_count");
    }
    detail::launch(label, work, tables, where, kernel, Pattern{{}, {result, others...}});
  }
}

}  // namespace PERCH_ISA

template <class Kernel>
using ValueTypeOf = typename Kernel::value_type;

/// Deduces the sum type of a scan without a total: the kernel's value_type if the kernel accepts it, or else the only
/// `Number` that it accepts. Returns a null pointer to that type, or to void on failure.
template <class Takes, class Kernel, class... Number>
auto scan_sum() {
  if constexpr (detected<void, ValueTypeOf, Kernel>) {
    if constexpr (Takes::template sum<typename Kernel::value_type>) {
      return static_cast<typename Kernel::value_type*>(nullptr);
    } else {
      return scan_sum<Takes, void, Number...>();
    }
  } else if constexpr ((Takes::template sum<Number> + ...) == 1) {
    return std::get<0>(
        std::tuple_cat(std::conditional_t<Takes::template sum<Number>, std::tuple<Number*>, std::tuple<>>()...));
  } else {
    return static_cast<void*>(nullptr);
  }
}

template <class Policy, class Kernel, class... Arguments>
struct TakesScan {
  template <class Sum>
  static constexpr bool sum = takes_tables<RangeDispatch<Policy, Kernel, ScanPattern<Sum>>, Arguments...>;
};

}  // namespace detail

inline namespace PERCH_ISA {

/// Runs `kernel(i, table)` for each work item, `kernel(x, y, .., table)` for each point of an MDRange, or
/// `kernel(team, table)` for each team. A policy's work tag comes first.
///
/// `work` is a count, or a Kokkos RangePolicy, MDRangePolicy or TeamPolicy. `tables` is a Table, or perch::tables(...).
/// `where` is a placement tag, a Choice or a Tuner. Throws Error, before anything runs, if the placement cannot be
/// used.
template <class Work, class Tables, class Where, class Kernel>
void parallel_for(const std::string& label, const Work& work, const Tables& tables, Where&& where,
                  const Kernel& kernel) {
  detail::launch(label, work, tables, where, kernel, detail::ForPattern{});
}

/// As parallel_for, with `kernel(i, table, sum)`. `result` is a scalar, a rank-0 View or a Kokkos reducer; for a kernel
/// with a `value_count`, an array or a View of rank 1.
// One result has an overload of its own, which an unqualified call prefers to Kokkos's variadic parallel_reduce.
template <class Work, class Tables, class Where, class Kernel, class Result, detail::IfPassesTables<Tables, Where> = 0>
void parallel_reduce(const std::string& label, const Work& work, const Tables& tables, Where&& where,
                     const Kernel& kernel, Result&& result) {
  detail::reduce(label, work, tables, where, kernel, result);
}

/// The same with several results, and `kernel(i, table, sums...)`.
template <class Work, class Tables, class Where, class Kernel, class First, class Second, class... Others,
          detail::IfPassesTables<Tables, Where> = 0>
void parallel_reduce(const std::string& label, const Work& work, const Tables& tables, Where&& where,
                     const Kernel& kernel, First&& first, Second&& second, Others&&... others) {
  detail::reduce(label, work, tables, where, kernel, first, second, others...);
}

/// As parallel_for over a range, with `kernel(i, table, sum, final)`. A `total` gets the sum of all items.
template <class Work, class Tables, class Where, class Kernel, class... Total,
          detail::IfPassesTables<Tables, Where> = 0>
void parallel_scan(const std::string& label, const Work& work, const Tables& tables, Where&& where,
                   const Kernel& kernel, Total&&... total) {
  constexpr bool over_range = std::is_integral_v<Work> || detail::is_range_policy<Work>;
  static_assert(over_range && sizeof...(Total) <= 1,
                "a Perch scan takes a count or a Kokkos::RangePolicy, and at most one total");
  if constexpr (over_range && sizeof...(Total) == 1) {
    detail::launch(
        label, work, tables, where, kernel,
        detail::ScanPattern<detail::SumOf<std::remove_reference_t<Total>>..., std::remove_reference_t<Total>...>{
            {}, {total...}});
  } else if constexpr (over_range && sizeof...(Total) == 0) {
    using Policy = std::conditional_t<std::is_integral_v<Work>, detail::CountPolicy<Kernel>, Work>;
    detail::with_arguments(tables, [&](const auto&... arguments) {
      using Sum = std::remove_pointer_t<
          decltype(detail::scan_sum<detail::TakesScan<Policy, Kernel, std::decay_t<decltype(arguments)>...>, Kernel,
                                    int, unsigned, long, unsigned long, long long, unsigned long long, float,
                                    double>())>;
      static_assert(!std::is_void_v<Sum>,
                    "a Perch scan needs a kernel(i, table, sum, final) whose sum is a reference to one type of number, "
                    "or to its value_type; or pass a total");
      if constexpr (!std::is_void_v<Sum>)
        detail::launch(label, work, tables, where, kernel, detail::ScanPattern<Sum>{});
    });
  }
}

/// Whether parallel_for would accept these arguments, and why not. Runs nothing and compiles no kernel.
template <class Work, class Tables, class Kernel>
Support support(const Work& work, const Tables& tables, const Choice& choice, const Kernel& kernel) {
  return detail::with_dispatch("perch::support", work, kernel, detail::ForPattern{}, [&](const auto& dispatch) {
    return detail::with_arguments(tables, [&](const auto&... arguments) {
      try {
        (detail::check_table(dispatch, arguments.table), ...);
      } catch (const Error& error) {
        return Support{Support::Status::skipped, {}, error.what()};
      }
      const detail::TypedLaunch launch(dispatch, arguments...);
      return detail::support_of(launch, launch.template kernels<false>(), detail::Internals::of(choice),
                                choice.shape());
    });
  });
}

}  // namespace PERCH_ISA
}  // namespace perch
