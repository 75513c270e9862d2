#pragma once

// The solver measures its own error: with charges of random sign, at a sample of the targets, against direct sums.
// No formula would do for every cloud, as the error at one order differs between them by a factor of a thousand.

#include <algorithm>
#include <cmath>
#include <vector>

#include <perch/fmm/solver/passes.hpp>

namespace perch::detail {

PERCH_INLINE std::uint32_t scrambled(std::uint64_t x) {
  x = (x + 1) * 0x9E3779B97F4A7C15;
  x = (x ^ (x >> 32)) * 0xD6E8FEB86659FD93;
  return static_cast<std::uint32_t>((x ^ (x >> 32)) * 0xD6E8FEB86659FD93 >> 32);
}

inline namespace PERCH_ISA {

template <class Space, class T>
struct ProbeKernel {
  using Of = LanesOf<Space, T>;
  using Shape = GroupShape<Space, T>;

  TreeView<T> sources;
  TreeView<T> targets;
  std::int64_t source_count;
  const Group* all_groups;
  std::int64_t group_count;
  Group* groups;
  int count;
  std::uint8_t* boxes;
  int parts;  ///< Of the sources.
  double* partial_sums;
  double* sums;
  SubWarp warp = SubWarp::of<Space>(32);

  struct Charge {};
  struct Choose {};
  struct SumPart {};
  struct JoinParts {};

  KOKKOS_FUNCTION void operator()(Charge /*step*/, std::int64_t i) const {
    sources.particles[i].charge = scrambled(i) % 2 == 0 ? 1 : -1;
  }

  /// One group from each stretch, so that no pattern in the points can fall in step with the sample.
  KOKKOS_FUNCTION void operator()(Choose /*step*/, std::int64_t i) const {
    const std::int64_t first = i * group_count / count;
    groups[i] = all_groups[first + scrambled(i) % ((i + 1) * group_count / count - first)];
    for (int box = groups[i].leaf; box != 0; box = targets.parent[box]) boxes[box] = 1;
    boxes[0] = 1;
  }

  KOKKOS_FUNCTION void operator()(SumPart /*step*/, std::int64_t item) const {
    constexpr int run = 128 * Shape::threads;  // Each is summed in T, and the runs in double.
    const Group group = groups[item / Shape::threads % count];
    const std::int64_t part = item / Shape::threads / count;
    const auto at = PointLanes<Space, T>::load(
        targets.points().position, group.first + item % Shape::threads * Of::width, targets.last[group.leaf]);
    double own[Of::width][pair_sum_kinds] = {};
    const auto end = static_cast<int>((part + 1) * source_count / parts);
    for (auto first = static_cast<int>(part * source_count / parts); first < end; first += run) {
      PairSums<Space, T, pair_sum_kinds> found{};
      found.add(at, sources.particles, 0, 1, [&](int /*run*/) { return Pack<int, 2>{{first, min(first + run, end)}}; });
      PERCH_EACH
      for (int lane = 0; lane < Of::width; ++lane) {
        for (int kind = 0; kind < pair_sum_kinds; ++kind) own[lane][kind] += found.of[kind][lane];
      }
    }
    for (int i = 0; i < Of::width * pair_sum_kinds; ++i)
      partial_sums[item * Of::width * pair_sum_kinds + i] = own[i / pair_sum_kinds][i % pair_sum_kinds];
  }

  KOKKOS_FUNCTION void operator()(JoinParts /*step*/, std::int64_t item) const {
    const std::int64_t i = warp.task(item);
    double sum = 0;
    for (std::int64_t part = warp.lane(); part < parts; part += warp.size())
      sum += partial_sums[part * count * Shape::width * pair_sum_kinds + i];
    sum = warp.sum(sum);
    if (warp.lane() == 0) sums[i] = sum;
  }
};

template <class Space, class T>
class Probe {
 public:
  /// Gives the sources the probe's charges, and sums their field at a sample of `all`.
  void prepare(const Space& space, const Tree<Space, T>& sources, const Tree<Space, T>& targets, const Selection& all) {
    const char* label = "perch::fmm::Solver::probe";
    const int count = static_cast<int>(std::min<std::int64_t>(all.count, sample_size / width));
    const int parts = is_host<Space> ? 8 : static_cast<int>(std::clamp<std::int64_t>(sources.points() / 512, 1, 2048));
    const int numbers = count * width * pair_sum_kinds;
    const Kernel kernel{sources.view(),
                        targets.view(),
                        sources.points(),
                        all.groups,
                        all.count,
                        groups_.reserve(space, count),
                        count,
                        boxes_.zeroed(space, targets.boxes()),
                        parts,
                        partial_sums_.reserve(space, std::int64_t{parts} * numbers),
                        sums_.reserve(space, numbers)};
    run_step<typename Kernel::Charge>(label, space, 0, sources.points(), kernel);
    run_step<typename Kernel::Choose>(label, space, 0, count, kernel);
    run_step<typename Kernel::SumPart>(label, space, 0, std::int64_t{parts} * count * Kernel::Shape::threads, kernel);
    run_step<typename Kernel::JoinParts>(label, space, 0, kernel.warp.items(numbers), kernel);
    exact_ = sums_.read(space, numbers);
    double squares = 0;
    double of_total_charge = 0;
    for (int i = 0; i < numbers; i += pair_sum_kinds) {
      squares += exact_[i + of_squares];
      of_total_charge += std::pow(exact_[i + of_magnitudes], 2) / static_cast<double>(sources.points());
    }
    const double few = std::min(1.0, static_cast<double>(targets.points()) / 100);
    least_share_ = squares == 0 ? 1 : std::sqrt(std::max((1 - of_total_charge / squares) * few, 1e-3));
    sample_ = {kernel.groups, count, kernel.boxes};
  }

  /// The share of the probe's potentials to which those of other charges may well shrink: of neutral ones, above all
  /// from afar, and of any at few targets.
  double least_share() const { return least_share_; }

  /// The relative error of the potentials, or a thirtieth of that of the gradients if that is more.
  /// `evaluate` takes a Selection and a FieldOutput.
  template <class Evaluate>
  double error(const Space& space, const Evaluate& evaluate) {
    const std::int64_t rows = sample_.count * width;
    T* const field = field_.reserve(space, 4 * rows);
    evaluate(sample_, FieldOutput<T>{{field, 4}, {field + 1, 4}});
    const std::vector<T> found = field_.read(space, 4 * rows);
    double errors[2] = {};
    double norms[2] = {};
    for (std::int64_t row = 0; row < rows; ++row) {
      const double* exact = &exact_[row * pair_sum_kinds];
      // The mean square of the potential over all signs, since that of one draw depends on its total charge.
      norms[0] += exact[of_squares];
      for (int i = 0; i < 4; ++i) {
        errors[i > 0] += std::pow(found[4 * row + i] - exact[i], 2);
        if (i > 0) norms[1] += exact[i] * exact[i];
      }
    }
    if (norms[0] == 0) return 0;
    const double gradients = norms[1] == 0 ? 0 : std::sqrt(errors[1] / norms[1]);
    return std::max(std::sqrt(errors[0] / norms[0]), gradients / 30);
  }

 private:
  using Kernel = ProbeKernel<Space, T>;
  static constexpr int width = Kernel::Shape::width;
  static constexpr int sample_size = 512;

  Selection sample_;
  double least_share_ = 1;
  std::vector<double> exact_;
  GrowingArray<Space, Group> groups_{"probe"};
  GrowingArray<Space, std::uint8_t> boxes_{"probe"};
  GrowingArray<Space, double> partial_sums_{"probe"}, sums_{"probe"};
  GrowingArray<Space, T> field_{"probe"};
};

}  // namespace PERCH_ISA
}  // namespace perch::detail
