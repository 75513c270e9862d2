#pragma once

// Tables as members: Table, the tuner, and the launches that take Kokkos's own arguments. It compiles faster than
// perch.hpp, which adds Choice and the launches with parameters.

#include <atomic>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include <perch/launch/member_launch.hpp>
#include <perch/tune/tuned_launch.hpp>

namespace perch {

namespace detail {

/// The `where` of a launch that names none.
struct DefaultTuner {};
inline constexpr DefaultTuner by_default;

/// After a functor is found to hold no table, the next 255 launches of its type skip the copy that looks for tables.
/// The pause ends because a std::optional may hold a table later. Threads may miscount, which does no harm.
class SearchPause {
 public:
  void begin() { launches_.store(255, std::memory_order_relaxed); }

  bool skips() {
    const int left = launches_.load(std::memory_order_relaxed);
    if (left == 0 || is_studying()) return false;
    launches_.store(left - 1, std::memory_order_relaxed);
    return true;
  }

 private:
  std::atomic<int> launches_{0};
};

template <class Kernel>
inline SearchPause search_pause;

/// The pattern of a scan, or of a reduction whose value type cannot be deduced from its result. Kokkos checks the
/// kernel's parameters, and the tables stay in global memory.
struct PatternWithoutTeams : PatternDefaults {
  template <template <class...> class Functor, class... Parts>
  using Apply = std::true_type;
  static constexpr bool has_teams = false;
};

template <class Launch, class Where>
void run_members(const Launch& launch, Where& where) {
  using Tag = std::remove_const_t<Where>;
  if constexpr (std::is_same_v<Tag, DefaultTuner>) {
    Launcher<Tuner>::run(launch, default_tuner());
  } else if constexpr (std::is_same_v<Tag, Tuner> || std::is_same_v<Where, DryRun>) {
    Launcher<Where>::run(launch, where);
  } else if constexpr (std::is_same_v<Tag, Choice>) {
    plan_and_run(launch, kernel_named(launch.label, Launch::kernels(), where.name()), where.settings());
  } else if constexpr (Launch::Listed::template contains<Tag>) {
    plan_and_run(launch, kernel_named(launch.label, Launch::kernels(), Tag::name), {});
  } else {
    static_assert(Launch::Listed::template contains<Tag>,
                  "tables that are members can be in global memory or in scratch, by a tag, a perch::Choice or a "
                  "perch::Tuner. For any other placement, or a perch::Watch, pass the table as a parameter");
  }
}

/// nvcc's host pass cannot inspect the parameters of a __device__ lambda.
template <class Kernel>
inline constexpr bool is_device_lambda =
#if defined(__NVCC__) && defined(__CUDACC_EXTENDED_LAMBDA__)
    __nv_is_extended_device_lambda_closure_type(Kernel);
#else
    false;
#endif

/// Returns std::true_type if a dispatch can call its kernel without tables, and otherwise std::false_type.
struct TakesNoTable {
  template <class Dispatch>
  auto operator()(const Dispatch& /*dispatch*/) const {
    return typename std::disjunction<std::bool_constant<is_device_lambda<typename Dispatch::Kernel>>,
                                     typename Dispatch::template Takes<>>::type();
  }
};

/// Kokkos accepts any type that converts to std::size_t as a count.
template <class Work>
inline constexpr bool is_other_count = !is_work<Work> && std::is_convertible_v<Work, std::size_t>;

/// Whether the kernel argument is neither a table nor a `where`. Otherwise a static_assert gives the reason.
template <class Kernel>
constexpr bool checked_kernel() {
  constexpr bool is_kernel = !passes_tables<Kernel> && !is_where<Kernel>;
  static_assert(
      is_kernel,
      "a Perch launch takes the label, the work and the kernel. Before the kernel may come a perch::Tuner or a "
      "perch::Choice, or the tables and then one of those");
  return is_kernel;
}

inline namespace PERCH_ISA {

/// `plain` makes Kokkos's own call with the work and the kernel.
template <class Work, class Where, class Kernel, class Pattern, class Plain>
void launch_members(const std::string& label, const Work& work, Where& where, const Kernel& kernel,
                    const Pattern& pattern, const Plain& plain) {
  if constexpr (is_other_count<Work>) {
    launch_members(label, static_cast<std::size_t>(work), where, kernel, pattern, plain);
  } else if constexpr (checked_kernel<Kernel>()) {
    using Callable = decltype(with_dispatch(label, work, kernel, pattern, TakesNoTable()));
    static_assert(!std::is_same_v<Callable, std::false_type>,
                  "a kernel whose tables are members needs a const operator() that takes the policy's work tag if it "
                  "has one, the indices or the team member, and then any reduced values");
    if constexpr (std::is_same_v<Callable, std::true_type>) {
      constexpr bool unnamed = std::is_same_v<Where, const DefaultTuner>;
      if (unnamed && search_pause<Kernel>.skips()) return plain(work, kernel);
      const FunctorCopy<Kernel> copy(kernel);
      if (unnamed && copy.tables.count == 0) {
        search_pause<Kernel>.begin();
        return plain(work, kernel);
      }
      const auto call_kokkos = [&] { plain(work, copy.kernel); };
      with_dispatch(label, work, copy.kernel, pattern, [&](const auto& dispatch) {
        run_members(MemberLaunch(dispatch, copy.tables, call_kokkos), where);
      });
    }
  }
}

template <class Work, class Where, class Kernel>
void for_members(const std::string& label, const Work& work, Where& where, const Kernel& kernel) {
  launch_members(label, work, where, kernel, ForPattern(),
                 [&](const auto& policy, const auto& functor) { Kokkos::parallel_for(label, policy, functor); });
}

template <class Work, class Where, class Kernel, class... Results>
void reduce_members(const std::string& label, const Work& work, Where& where, const Kernel& kernel,
                    Results&... results) {
  const auto plain = [&](const auto& policy, const auto& functor) {
    Kokkos::parallel_reduce(label, policy, functor, results...);
  };
  // Without a value_count, Kokkos puts a single value into a View of rank 1.
  constexpr bool scalar_in_array = (std::is_array_v<SumOf<Results>> || ...) && !detected<void, CountOf, Kernel>;
  if constexpr (sizeof...(Results) == 0 || scalar_in_array) {
    launch_members(label, work, where, kernel, PatternWithoutTeams(), plain);
  } else {
    launch_members(label, work, where, kernel, ReducePattern<Results...>{{}, {results...}}, plain);
  }
}

template <class Work, class Where, class Kernel, class... Total>
void scan_members(const std::string& label, const Work& work, Where& where, const Kernel& kernel, Total&... total) {
  launch_members(label, work, where, kernel, PatternWithoutTeams(), [&](const auto& policy, const auto& functor) {
    Kokkos::parallel_scan(label, policy, functor, total...);
  });
}

}  // namespace PERCH_ISA

/// Kokkos names a launch that has no label after its functor's type.
template <class First, class Second = void, class... Rest>
const std::string& label_of() {
  static const std::string label = typeid(std::conditional_t<is_where<First>, Second, First>).name();
  return label;
}

/// Enables the overload whose arguments after the work begin with the kernel. It excludes a `where` followed by more
/// arguments, and a launch with table parameters, which has at least `Fewest` arguments in `Rest`.
template <std::size_t Fewest, class Kernel, class... Rest>
using IfKernelFirst = std::enable_if_t<
    (sizeof...(Rest) < Fewest || !passes_tables<Kernel, Rest...>)&&(sizeof...(Rest) == 0 || !is_where<Kernel>), int>;

template <class Where>
using IfWhere = std::enable_if_t<is_where<Where>, int>;

}  // namespace detail

inline namespace PERCH_ISA {

/// These take what Kokkos's functions of the same names take. They find the tables that the kernel holds by value, at
/// any depth, and default_tuner() chooses global memory or scratch, and how tabulated functions are stored.
// The pack makes an unqualified call prefer Kokkos's function, or the user's own, where that is as good a match.
template <class Work, class Kernel, class... None, std::enable_if_t<(sizeof...(None) < 2), int> = 0,
          detail::IfKernelFirst<2, Kernel, None...> = 0>
void parallel_for(const std::string& label, const Work& work, const Kernel& kernel, const None&... /*none*/) {
  if constexpr (detail::checked_kernel<std::conditional_t<sizeof...(None) == 0, Kernel, Tuner>>())
    detail::for_members(label, work, detail::by_default, kernel);
}

template <class Work, class Kernel, class... Results, detail::IfKernelFirst<3, Kernel, Results...> = 0>
void parallel_reduce(const std::string& label, const Work& work, const Kernel& kernel, Results&&... results) {
  detail::reduce_members(label, work, detail::by_default, kernel, results...);
}

template <class Work, class Kernel, class... Total, detail::IfKernelFirst<2, Kernel, Total...> = 0>
void parallel_scan(const std::string& label, const Work& work, const Kernel& kernel, Total&&... total) {
  detail::scan_members(label, work, detail::by_default, kernel, total...);
}

// The same with a Tuner, a Choice or a placement's tag before the kernel.

template <class Work, class Where, class Kernel, detail::IfWhere<Where> = 0>
void parallel_for(const std::string& label, const Work& work, Where&& where, const Kernel& kernel) {
  detail::for_members(label, work, where, kernel);
}

template <class Work, class Where, class Kernel, class... Results, detail::IfWhere<Where> = 0>
void parallel_reduce(const std::string& label, const Work& work, Where&& where, const Kernel& kernel,
                     Results&&... results) {
  detail::reduce_members(label, work, where, kernel, results...);
}

template <class Work, class Where, class Kernel, class... Total, detail::IfWhere<Where> = 0>
void parallel_scan(const std::string& label, const Work& work, Where&& where, const Kernel& kernel, Total&&... total) {
  detail::scan_members(label, work, where, kernel, total...);
}

// The same without a label.

template <class Work, class First, class... Rest, std::enable_if_t<detail::is_work<Work>, int> = 0>
void parallel_for(const Work& work, const First& first, Rest&&... rest) {
  perch::parallel_for(detail::label_of<First, Rest...>(), work, first, rest...);
}

template <class Work, class First, class... Rest, std::enable_if_t<detail::is_work<Work>, int> = 0>
void parallel_reduce(const Work& work, const First& first, Rest&&... rest) {
  perch::parallel_reduce(detail::label_of<First, Rest...>(), work, first, rest...);
}

template <class Work, class First, class... Rest, std::enable_if_t<detail::is_work<Work>, int> = 0>
void parallel_scan(const Work& work, const First& first, Rest&&... rest) {
  perch::parallel_scan(detail::label_of<First, Rest...>(), work, first, rest...);
}

}  // namespace PERCH_ISA
}  // namespace perch
