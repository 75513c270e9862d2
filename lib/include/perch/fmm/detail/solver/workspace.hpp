#pragma once

// The solver's arrays, which it keeps from one set-up to the next, and its scans.

#include <cstdint>
#include <limits>
#include <string>

#include <perch/backend/traits.hpp>
#include <perch/core/views.hpp>
#include <perch/fmm/detail/base.hpp>

namespace perch::fmm::detail {

template <class Space, class Item>
class GrowingArray {
 public:
  explicit GrowingArray(const char* name) : name_(name) {}

  Item* data() const { return view_.data(); }
  std::int64_t capacity() const { return static_cast<std::int64_t>(view_.size()); }

  /// Makes room for `count` items, of which the first `kept` keep their values.
  PERCH_ONCE Item* reserve(const Space& space, std::int64_t count, std::int64_t kept = 0) {
    if (count <= capacity()) return data();
    // An eighth extra, since the next level or the next positions may need a little more.
    const std::int64_t wanted = view_.size() == 0 ? count : count + count / 8;
    fence(space, "perch::fmm::Solver::grow");
    const View before = kept > 0 ? view_ : View();
    view_ = {};
    require_free(space, wanted * static_cast<std::int64_t>(sizeof(Item)));
    view_ = allocate<View>(space, std::string("perch::fmm::Solver::") + name_, wanted);
    if (kept > 0) {
      Kokkos::deep_copy(space, Run(data(), kept), Run(before.data(), kept));
      fence(space, "perch::fmm::Solver::grow");
    }
    return data();
  }

  /// Sets the first `count` items to zero.
  Item* zeroed(const Space& space, std::int64_t count) {
    Kokkos::deep_copy(space, Run(reserve(space, count), count), Item{});
    return data();
  }

  /// Replaces the first items. Fences.
  Item* write(const Space& space, const std::vector<Item>& items) {
    const auto count = static_cast<std::int64_t>(items.size());
    Kokkos::deep_copy(space, Run(reserve(space, count), count), HostSpan<const Item>(items.data(), count));
    fence(space, "perch::fmm::Solver::write");
    return data();
  }

  /// The first `count` items. Fences.
  std::vector<Item> read(const Space& space, std::int64_t count) const {
    std::vector<Item> items(count);
    Kokkos::deep_copy(space, HostSpan<Item>(items.data(), count), Run(data(), count));
    fence(space, "perch::fmm::Solver::read");
    return items;
  }

 private:
  using View = Kokkos::View<Item*, typename Space::memory_space>;
  using Run = Kokkos::View<Item*, typename Space::memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  /// Linux overcommits, and kills the process on first touch. The query is too slow for arrays under 16 MiB.
  void require_free(const Space& space, std::int64_t bytes) const {
    const std::int64_t available = bytes < (1 << 24) ? 0 : DeviceTraits<Space>::free_bytes(space);
    if (available == 0 || bytes <= available) return;
    throw OutOfMemory(std::string("perch::fmm::Solver: out of memory for its ") + name_ + ": " + std::to_string(bytes) +
                      " bytes needed, " + std::to_string(available) + " free");
  }

  const char* name_;
  View view_;
};

/// Boxes and list entries have 32-bit indices.
inline int checked_count(std::int64_t count) {
  require(count <= std::numeric_limits<int>::max(), "perch::fmm::Solver",
          "these points need 2^31 or more boxes or list entries; split the targets");
  return static_cast<int>(count);
}

/// An exclusive scan in place, which writes the total after the last value. Integers are summed in 64 bits.
template <class Value>
struct ScanInPlace {
  using value_type = decltype(Value{} + std::int64_t{});
  Value* values;
  std::int64_t count;

  KOKKOS_FUNCTION void operator()(std::int64_t i, value_type& sum, bool final) const {
    const Value own = i < count ? values[i] : 0;
    if (final) values[i] = static_cast<Value>(sum);
    sum += own;
  }
};

template <class Space, class Value>
void scan_in_place(const Space& space, Value* values, std::int64_t count) {
  Kokkos::parallel_scan("perch::fmm::Solver::scan", Range<Space>(space, 0, count + 1),
                        ScanInPlace<Value>{values, count});
}

/// Passes a functor of 512 bytes or more as an argument. Through constant memory, its launch would wait for the last.
using LightWeight = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;

/// Runs one of a kernel's tagged operators, or for `void` its plain one.
template <class Tag, class Bounds = Kokkos::LaunchBounds<>, class Space, class Kernel>
void run_step(const char* label, const Space& space, std::int64_t count, const Kernel& kernel) {
  using Policy = Kokkos::RangePolicy<Space, Tag, Bounds, LightWeight, Kokkos::IndexType<std::int64_t>>;
  Kokkos::parallel_for(label, Policy(space, 0, count), kernel);
}

}  // namespace perch::fmm::detail
