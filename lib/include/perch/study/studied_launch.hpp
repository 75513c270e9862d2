#pragma once

// Turns a launch into a KernelStudy.

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>
#include <type_traits>

#include <perch/launch/watch.hpp>
#include <perch/placement/no_lookup.hpp>
#include <perch/study/ceilings.hpp>
#include <perch/study/output.hpp>
#include <perch/tune/tuned_launch.hpp>

namespace perch::detail {

template <class View, class = void>
inline constexpr bool is_writable_view = false;
template <class View>
inline constexpr bool is_writable_view<View, std::enable_if_t<Kokkos::is_view<View>::value>> =
    !std::is_const_v<typename View::value_type>;

template <class... Views>
struct OutputList {
  std::tuple<Views...> views;
};

/// Passed to a launch instead of a placement, to study it.
template <class... Views>
struct StudyRequest {
  const OutputList<Views...>& outputs;
  const StudyOptions& options;
  StudyResult result = {};
};
template <class... Views>
StudyRequest(const OutputList<Views...>&, const StudyOptions&) -> StudyRequest<Views...>;

template <class T>
inline constexpr bool is_output_list = false;
template <class... Views>
inline constexpr bool is_output_list<OutputList<Views...>> = true;

/// Moves the arguments that are results to `results`, and then calls `launch(request, results...)`.
template <class Call, class Results>
StudyResult study_with_results(const Call& launch, const Results& results);

template <class Call, class Results, class Next, class... Rest>
StudyResult study_with_results(const Call& launch, const Results& results, Next& next, Rest&... rest) {
  if constexpr (std::is_same_v<std::remove_const_t<Next>, StudyOptions>) {
    const OutputList<> none{};
    return study_with_results(launch, results, none, next, rest...);
  } else if constexpr (is_output_list<std::remove_const_t<Next>>) {
    const StudyOptions options{rest...};
    StudyRequest request{next, options};
    std::apply([&](auto&... each) { launch(request, each...); }, results);
    return std::move(request.result);
  } else {
    return study_with_results(launch, std::tuple_cat(results, std::tie(next)), rest...);
  }
}

template <class Call, class Results>
StudyResult study_with_results(const Call& launch, const Results& results) {
  const OutputList<> none{};
  return study_with_results(launch, results, none);
}

/// The View that a reduction writes. `count` is the length of an array result.
template <class Result>
auto result_view(Result& result, [[maybe_unused]] unsigned count) {
  if constexpr (Kokkos::is_reducer<std::remove_const_t<Result>>::value) {
    return result.view();
  } else if constexpr (Kokkos::is_view<std::remove_const_t<Result>>::value) {
    return result;
  } else if constexpr (std::is_array_v<SumOf<Result>>) {
    return HostSpan<std::remove_extent_t<SumOf<Result>>>(&result[0], count);
  } else {
    return Kokkos::View<Result, Kokkos::HostSpace>(&result);
  }
}

template <class Pattern>
inline constexpr bool is_plain_reduction = false;
template <class Result>
inline constexpr bool is_plain_reduction<ReducePattern<Result>> = !std::is_array_v<SumOf<Result>>;

/// The type of this result in device memory, where a reduction needs no fence; void for a custom reducer.
template <class Result, class Memory, class = void>
struct ResultIn {
  using Type =
      std::conditional_t<Kokkos::is_reducer<Result>::value, void, Kokkos::View<typename Reduced<Result>::Type, Memory>>;
};
template <template <class, class> class Reducer, class T, class Memory>
struct ResultIn<Reducer<T, Kokkos::HostSpace>, Memory,
                std::enable_if_t<Kokkos::is_reducer<Reducer<T, Kokkos::HostSpace>>::value>> {
  using Type = Reducer<T, Memory>;
};

template <class T>
bool may_hold_offsets() {
  const std::vector<Field> fields = fields_of<T>();
  return fields.empty() ||
         std::any_of(fields.begin(), fields.end(), [](const Field& field) { return field.kind != Field::real; });
}

template <class... Views>
void add_outputs(KernelStudy& study, const OutputList<Views...>& list, const StudyOptions& options,
                 std::int64_t terms) {
  const auto add = [&](const auto& view) {
    const std::string label = view.label().empty() ? "output " + std::to_string(study.outputs.size()) : view.label();
    study.outputs.push_back(make_output(label, view, options, terms));
  };
  std::apply([&](const auto&... views) { (add(views), ...); }, list.views);
}

/// Wraps a number on the host in a View, and returns a View unchanged.
template <class Output>
auto as_output(Output& output) {
  if constexpr (std::is_arithmetic_v<Output>) {
    return Kokkos::View<Output, Kokkos::HostSpace>(&output);
  } else {
    return output;
  }
}

inline namespace PERCH_ISA {

/// Each device's ceilings are measured once in a process.
template <class Space>
engine::Machine measured_machine(KokkosQueue<Space>& queue, const StudyOptions& options) {
  static std::mutex mutex;
  static std::map<int, engine::Machine> machines;
  const std::lock_guard<std::mutex> lock(mutex);
  engine::Machine& machine =
      machines.emplace(DeviceTraits<Space>::number(queue.space()), describe_machine(queue.space())).first->second;
  measure_ceilings(queue, machine, options.bytes > 0, options.flops > 0);
  return machine;
}

}  // namespace PERCH_ISA

template <class... Views>
struct Launcher<StudyRequest<Views...>> : std::true_type {
  template <class Dispatch, class... Arguments>
  static void run(const TypedLaunch<Dispatch, Arguments...>& launch, StudyRequest<Views...>& request) {
    const Dispatch& dispatch = launch.dispatch;
    using Space = typename Dispatch::Space;
    KernelStudy study;
    study.label = dispatch.label;
    study.items = dispatch.items();
    study.item_name = Dispatch::item_name;
    study.cache_keys = {cache_key(tuning_key(launch))};
    study.candidates = list_candidates(launch, launch.kernels());
    study.may_hold_offsets = {may_hold_offsets<typename Arguments::Table::value_type>()...};
    study.launch = [&](const CheckedCandidate& candidate) { run_candidate(launch, candidate); };
    study.watch = [&](const Watched* real) { return watch_launch(launch, {false, real}); };
    if (const PlacedKernel& kernel = launch.template kernel<placement::NoLookup>(); kernel.unsupported == nullptr)
      study.twin = [&] { plan_and_run(launch, kernel, {}); };

    using Pattern = typename Dispatch::Pattern;
    add_outputs(study, request.outputs, request.options, Pattern::has_teams ? 1 : study.items);
    const std::size_t named = study.outputs.size();
    if constexpr (Pattern::combines) {
      const auto add_result = [&](auto& result) {
        const std::string label = std::tuple_size_v<decltype(Pattern::results)> == 1
                                      ? "the result"
                                      : "result " + std::to_string(study.outputs.size() - named);
        const auto view = result_view(result, value_count_of<typename Pattern::Sum>(dispatch.kernel));
        study.outputs.push_back(make_output(label, view, request.options, study.items));
      };
      std::apply([&](auto&... results) { (add_result(results), ...); }, dispatch.pattern.results);
    }
    if (study.outputs.size() == named) study.launch_without_fence = study.launch;
    if constexpr (is_cuda<Space> && is_plain_reduction<Pattern>) study.launch_without_fence = reducer_on_device(launch);
    // Kokkos fences to send a functor that is too large for a kernel's arguments.
    if (sizeof(typename Dispatch::Kernel) > 3072) study.launch_without_fence = nullptr;

    KokkosQueue<Space> queue(dispatch.policy.space());
    const Region region("perch::study");
    request.result = run_study(study, request.options, queue, measured_machine(queue, request.options));
  }

 private:
  using Run = std::function<void(const CheckedCandidate&)>;

  template <class Launch>
  static void run_candidate(const Launch& launch, const CheckedCandidate& candidate) {
    plan_and_run(launch, Launch::kernels()[candidate.kernel], candidate.settings());
  }

  /// The same reduction into device memory, which needs no fence.
  template <class Dispatch, class... Arguments>
  static Run reducer_on_device(const TypedLaunch<Dispatch, Arguments...>& launch) {
    const Dispatch& dispatch = launch.dispatch;
    using Memory = typename Dispatch::Space::memory_space;
    using Result = typename ResultIn<std::decay_t<decltype(std::get<0>(dispatch.pattern.results))>, Memory>::Type;
    Run run;
    if constexpr (!std::is_void_v<Result>) {
      const Kokkos::View<typename Dispatch::Pattern::Sum, Memory> sum("perch::study::result");
      run = [&dispatch, &launch, sum](const CheckedCandidate& candidate) {
        const Result result(sum);
        const auto run_on_device = [&](const auto& on_device) {
          std::apply([&](const auto&... tables) { run_candidate(TypedLaunch(on_device, tables...), candidate); },
                     launch.arguments);
        };
        with_dispatch(dispatch.label, dispatch.policy, dispatch.kernel, ReducePattern<const Result>{{}, {result}},
                      run_on_device);
      };
    }
    return run;
  }
};

}  // namespace perch::detail
