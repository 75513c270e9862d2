#pragma once

// M2L through a tree's interaction lists.

#include <algorithm>
#include <cstdint>
#include <string>

#include <perch/fmm/detail/lists/list_kernel.hpp>

namespace perch::fmm {
namespace detail {

/// Finds the first target with an invalid list, as target * kinds + fault.
struct FindBadList {
  ListRanges lists;
  const std::int8_t* offsets;
  std::int64_t entries;
  std::int64_t source_count;
  enum Fault { bad_start, bad_source, zero_offset, kinds };

  KOKKOS_FUNCTION void operator()(std::int64_t target, std::int64_t& first) const {
    const auto found = [&](Fault fault) { first = min(first, target * kinds + fault); };
    if (lists.begin(target) < 0 || lists.end(target) < lists.begin(target) || lists.end(target) > entries)
      return found(bad_start);
    for (std::int64_t i = lists.begin(target); i < lists.end(target); ++i) {
      if (lists.source(i) < 0 || lists.source(i) >= source_count) return found(bad_source);
      if (offsets[3 * i] == 0 && offsets[3 * i + 1] == 0 && offsets[3 * i + 2] == 0) return found(zero_offset);
    }
  }
};

}  // namespace detail

/// For each entry of a list: the source's box minus the target's, in box sides along x, y and z.
template <class Space = Kokkos::DefaultExecutionSpace>
using Offsets = Kokkos::View<std::int8_t* [3], Kokkos::LayoutRight, typename Space::memory_space>;

/// The M2L translations between boxes of equal size, on any number of levels. Each expansion has its box's side as its
/// length unit, so one plan serves a tree of any size, at any order and in either precision.
///
/// The plan checks and copies the lists, and so never sees later changes to them. Making it fences.
template <class Space = Kokkos::DefaultExecutionSpace>
class ListPlan {
 public:
  /// `source_count` is the number of multipole expansions.
  ListPlan(const Space& space, const Lists<Space>& lists, const typename Offsets<Space>::const_type& offsets,
           std::int64_t source_count)
      : lists_{copy(space, lists.starts), copy(space, lists.sources)},
        offsets_(copy(space, offsets)),
        source_count_(source_count) {
    using Find = detail::FindBadList;
    detail::require(lists.starts.size() > 0, name, "there must be one more start than targets");
    detail::require(offsets.extent(0) == lists.sources.size(), name, "there must be an offset for each source");
    std::int64_t first = 0;
    Kokkos::parallel_reduce("perch::fmm::lists::check", detail::Range<Space>(space, 0, targets()),
                            Find{ranges(), offsets_.data(), static_cast<std::int64_t>(offsets.extent(0)), source_count},
                            Kokkos::Min<std::int64_t>(first));
    if (first / Find::kinds >= targets()) return;
    const char* const faults[] = {" has starts that fall, or lie outside the sources", " has a source out of range",
                                  " has a zero offset, for which M2L is undefined"};
    detail::reject(name, "target " + std::to_string(first / Find::kinds) + faults[first % Find::kinds]);
  }

  std::int64_t targets() const { return static_cast<std::int64_t>(lists_.starts.size()) - 1; }

  /// Adds to each target's local expansion. The result has the same bits on every run, and with any number of threads.
  template <class T>
  PERCH_ISA_MEMBER void translate(const Space& space, const Translator<T, Space>& translator,
                                  const typename RealExpansions<T, Space>::const_type& multipoles,
                                  const typename RealExpansions<T, Space>::non_const_type& locals) const {
    const int slots = coefficient_count(translator.order());
    detail::require(translator.op() == Operator::m2l, name, "the translator must be for M2L");
    detail::require(multipoles.extent_int(1) == slots && locals.extent_int(1) == slots, name,
                    "a row must have (order + 1)^2 coefficients");
    detail::require(detail::flat_size<Space>(name, multipoles) == source_count_ * slots, name,
                    "there must be as many multipole expansions as the plan was made for");
    detail::require(detail::flat_size<Space>(name, locals) == targets() * slots, name,
                    "there must be a local expansion for each target");
    detail::require(locals.size() == 0 || multipoles.data() != locals.data(), name,
                    "the multipole and the local expansions must be different Views");
    detail::ListJob<T> job{multipoles.data(), locals.data(), slots, ranges(), 0, static_cast<int>(targets())};
    job.offsets = offsets_.data();
    detail::translate_lists(space, translator, job);
  }

 private:
  static constexpr const char* name = "perch::fmm::ListPlan";

  template <class View>
  static View copy(const Space& space, const View& view) {
    const auto own = detail::allocate<typename View::non_const_type>(space, name, view.extent(0));
    Kokkos::deep_copy(space, own, view);
    return own;
  }

  detail::ListRanges ranges() const { return {lists_.starts.data(), lists_.sources.data()}; }

  Lists<Space> lists_;
  typename Offsets<Space>::const_type offsets_;
  std::int64_t source_count_;
};

}  // namespace perch::fmm
