#pragma once

// Turns a launch into a KernelStudy.

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>
#include <type_traits>

#include <perch/placement/no_lookup.hpp>
#include <perch/study/ceilings.hpp>
#include <perch/study/output.hpp>
#include <perch/study/watch.hpp>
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

/// Stands where a launch takes a placement.
template <class... Views>
struct StudyRequest {
  const OutputList<Views...>& outputs;
  const StudyOptions& options;
  StudyResult result = {};
};

/// The rank-0 View that a reduction writes.
template <class Result>
auto result_view(Result& result) {
  if constexpr (Kokkos::is_reducer<std::remove_const_t<Result>>::value) {
    return result.view();
  } else if constexpr (Kokkos::is_view<std::remove_const_t<Result>>::value) {
    return result;
  } else {
    return Kokkos::View<Result, Kokkos::HostSpace>(&result);
  }
}

/// A result like this one in device memory, which spares the reduction its fence; void for a reducer of the user's own.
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
  return fields.empty() || std::any_of(fields.begin(), fields.end(),
                                       [](const Field& field) { return field.kind == Field::signed_integer; });
}

/// Each device's ceilings are measured once in a process.
template <class Space>
Machine measured_machine(KokkosQueue<Space>& queue, const StudyOptions& options) {
  static std::mutex mutex;
  static std::map<int, Machine> machines;
  const std::lock_guard<std::mutex> lock(mutex);
  Machine& machine =
      machines.emplace(DeviceTraits<Space>::number(queue.space()), describe_machine(queue.space())).first->second;
  measure_ceilings(queue, machine, options.bytes > 0, options.flops > 0);
  return machine;
}

template <class... Views>
struct Launcher<StudyRequest<Views...>> : std::true_type {
  template <class Dispatch, class... Arguments>
  static void run(const Dispatch& dispatch, StudyRequest<Views...>& request, const Arguments&... arguments) {
    using Space = typename Dispatch::Space;
    KernelStudy study;
    study.label = dispatch.label;
    study.items = dispatch.items();
    study.item_name = is_range_policy<typename Dispatch::Work> ? "item" : "team";
    with_tuning_key([&](const TuningKey& key) { study.cache_key = cache_key(key); }, dispatch, arguments...);
    study.candidates = list_candidates(dispatch, arguments...);
    study.may_hold_offsets = {may_hold_offsets<typename Arguments::Table::value_type>()...};
    study.launch = launcher(dispatch, arguments...);
    study.watch = [&](const Watched* real) { return watch_launch(dispatch, real, arguments...); };
    using Twin = Plan<Dispatch, placement::NoLookup, Arguments...>;
    if constexpr (Twin::possible) study.twin = [&] { Twin::run(dispatch, {}, arguments...); };

    const auto add_output = [&](const auto& view) {
      const std::string label = view.label().empty() ? "output " + std::to_string(study.outputs.size()) : view.label();
      study.outputs.push_back(make_output(label, view, request.options));
    };
    std::apply([&](const auto&... views) { (add_output(views), ...); }, request.outputs.views);
    if constexpr (std::is_same_v<typename Dispatch::Pattern, ForPattern>) {
      study.launch_without_fence = study.launch;
    } else {
      study.outputs.push_back(
          make_output("the result", result_view(dispatch.pattern.result), request.options, study.items));
      if constexpr (is_cuda<Space>) study.launch_without_fence = reducer_on_device(dispatch, arguments...);
    }
    // Kokkos fences to send a functor that is too large for a kernel's arguments.
    if (sizeof(typename Dispatch::Kernel) > 3072) study.launch_without_fence = nullptr;

    KokkosQueue<Space> queue(dispatch.policy.space());
    const Region region("perch::study");
    request.result = run_study(study, request.options, queue, measured_machine(queue, request.options));
  }

 private:
  using Run = std::function<void(const Candidate&)>;

  template <class Dispatch, class... Arguments>
  static Run launcher(const Dispatch& dispatch, const Arguments&... arguments) {
    return
        [&](const Candidate& candidate) { run_placement(dispatch, candidate.position, candidate.shape, arguments...); };
  }

  template <class Dispatch, class... Arguments>
  static Run reducer_on_device(const Dispatch& dispatch, const Arguments&... arguments) {
    using Memory = typename Dispatch::Space::memory_space;
    using Result = typename ResultIn<std::decay_t<decltype(dispatch.pattern.result)>, Memory>::Type;
    Run run;
    if constexpr (!std::is_void_v<Result>) {
      using OnDevice = typename Dispatch::template With<typename Dispatch::Kernel, ReducePattern<const Result>>;
      const Kokkos::View<typename Dispatch::Pattern::Sum, Memory> sum("perch::study::result");
      run = [&, sum](const Candidate& candidate) {
        const Result result(sum);
        launcher(OnDevice{dispatch.label, dispatch.policy, dispatch.kernel, {result}}, arguments...)(candidate);
      };
    }
    return run;
  }
};

}  // namespace perch::detail
