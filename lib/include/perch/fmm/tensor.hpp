#pragma once

// Translation as one kernel on a GPU's tensor cores. Unlike gemm.hpp, it keeps the real rows and the products in team
// scratch.

#include <cstdint>
#include <string>
#include <vector>

#include <perch/backend/streaming.hpp>
#include <perch/fmm/detail/backend/tensor_cores.hpp>
#include <perch/fmm/detail/translate/shift_matrices.hpp>

namespace perch::fmm {
namespace detail {

/// Consecutive translations, in the order sorted by shift, that share one matrix.
struct alignas(16) ShiftRun {
  std::int64_t first;
  std::int32_t count;
  std::int32_t matrix;
};

/// A matrix padded with zeros to `depth` x `columns`. ReorderMatrices stores it in the order of the threads' loads.
struct TensorShape {
  int slots;
  int depth;
  int columns;

  explicit TensorShape(int row_slots) : slots(row_slots), depth(round_up(slots, 4)), columns(round_up(slots, 16)) {}

  /// A warp for each 16 columns.
  PERCH_INLINE int team_size() const { return 2 * columns; }

  /// The row stride in scratch. The padding puts the 4 x 4 doubles that half a warp reads on different banks.
  PERCH_INLINE int stride() const { return columns + 4; }
};

struct ReorderMatrices {
  TensorShape shape;
  const double* matrices;
  double* reordered;

  KOKKOS_FUNCTION void operator()(int i) const {
    const int rank = i / 2 % shape.team_size();
    const int lane = rank % tensor_lanes;
    const int row = i / (4 * shape.columns) * 4 % shape.depth + lane % 4;
    const int column = rank / tensor_lanes * 16 + i % 2 * 8 + lane / 4;
    const double* matrix = matrices + i / (shape.depth * shape.columns) * shape.slots * shape.slots;
    reordered[i] = row < shape.slots && column < shape.slots ? matrix[row * shape.slots + column] : 0;
  }
};

/// A team multiplies up to `rows` real rows, laid out as in DenseRows, by their matrix.
template <class Space>
struct TensorKernel {
  using Member = typename Kokkos::TeamPolicy<Space>::member_type;
  static constexpr int rows = 32;

  Job<double> job;
  TensorShape shape;
  const double* matrices;
  const std::int64_t* sorted;  ///< Null, like `runs`, if there is only one shift.
  const ShiftRun* runs;

  PERCH_INLINE int bytes() const { return rows * shape.stride() * sizeof(double); }

  PERCH_INLINE void operator()(const Member& team) const {
    auto* tile = reinterpret_cast<double*>(team_memory(team, bytes()));
    const std::int64_t first = std::int64_t{team.league_rank()} * rows;
    const ShiftRun run = runs != nullptr
                             ? runs[team.league_rank()]
                             : ShiftRun{first, static_cast<int>(min<std::int64_t>(rows, job.count - first)), 0};
    // A full tile of consecutive rows needs no index lists or bounds checks.
    const bool plain = job.is_plain() && sorted == nullptr && run.count == rows;
    const auto translation = [&](int row) { return sorted != nullptr ? sorted[run.first + row] : run.first + row; };
    if (plain) {
      fill(team, tile,
           [&](int row, int row_offset) { return job.in + (first + row) * job.slots + row_offset * job.slots; });
    } else {
      fill(team, tile, [&](int row, int row_offset) {
        return job.in + job.source(translation(min(row + row_offset, run.count - 1))) * job.slots;
      });
    }
    multiply(team, tile, matrices + run.matrix * shape.depth * shape.columns);
    if (plain) {
      drain(team, tile, [&](int row, int slot, int row_offset, const Complex<double>& value) {
        store_once(job.out + (first + row) * job.slots + slot + row_offset * job.slots, Pack<Complex<double>, 1>{value},
                   false);
      });
    } else {
      drain(team, tile, [&](int row, int slot, int row_offset, const Complex<double>& value) {
        if (row + row_offset < run.count) job.put(translation(row + row_offset), slot, value);
      });
    }
  }

 private:
  /// Here and in drain, a thread handles one slot in every second row.
  template <class Row>
  PERCH_INLINE void fill(const Member& team, double* tile, const Row& row_at) const {
    const int odd = team.team_rank() >= shape.columns ? 1 : 0;
    const int slot = team.team_rank() - odd * shape.columns;
    const int m = term_at(slot).m;
    const int number = m < 0 ? 2 * (slot - 2 * m) + 1 : 2 * slot;
    double values[rows / 2] = {};
    if (slot < job.slots) {
      PERCH_UNROLL
      for (int i = 0; i < rows / 2; ++i) {
        const double* from = reinterpret_cast<const double*>(row_at(odd, 2 * i)) + number;
        values[i] = load_once<1>(from)[0];
      }
    }
    double* to = tile + odd * shape.stride() + slot;
    PERCH_UNROLL
    for (int i = 0; i < rows / 2; ++i, to += 2 * shape.stride()) *to = values[i];
    team.team_barrier();
  }

  PERCH_INLINE void multiply(const Member& team, double* tile, const double* matrix) const {
    const int lane = team.team_rank() % tensor_lanes;
    const int block = 8 * shape.stride();
    double* const own_row = tile + lane / 4 * shape.stride();
    Pack<double, 2> sums[rows / 8][2] = {};
    PERCH_UNROLL_BY(4)
    for (int k = 0; k < shape.depth; k += 4) {
      const Pack<double, 2> right = load_pack<2>(matrix + k * shape.columns + 2 * team.team_rank());
      PERCH_UNROLL
      for (int i = 0; i < rows / 8; ++i) {
        const double left = own_row[i * block + k + lane % 4];
        warp_multiply_add(sums[i][0], left, right[0]);
        warp_multiply_add(sums[i][1], left, right[1]);
      }
    }
    team.team_barrier();
    PERCH_UNROLL
    for (int i = 0; i < rows / 8; ++i) {
      double* to = own_row + i * block + team.team_rank() / tensor_lanes * 16 + lane % 4 * 2;
      store_pack(to, sums[i][0]);
      store_pack(to + 8, sums[i][1]);
    }
    team.team_barrier();
  }

  template <class Write>
  PERCH_INLINE void drain(const Member& team, const double* tile, const Write& write) const {
    const int odd = team.team_rank() >= shape.columns ? 1 : 0;
    const int slot = team.team_rank() - odd * shape.columns;
    if (slot >= job.slots) return;
    const int m = term_at(slot).m;
    const double* re = tile + odd * shape.stride() + slot - m + abs(m);
    const double* im = re - 2 * abs(m);
    PERCH_UNROLL_BY(4)
    for (int row_offset = 0; row_offset < rows; row_offset += 2, re += 2 * shape.stride(), im += 2 * shape.stride()) {
      write(odd, slot, row_offset, Complex<double>{*re, m == 0 ? 0 : m < 0 ? -*im : *im});
    }
  }
};

}  // namespace detail

/// As GemmPlan, for doubles with real symmetry on tensor cores. It needs no Kokkos Kernels, and any number of
/// instances may use it at once.
template <class Space = Kokkos::DefaultExecutionSpace>
class TensorPlan {
 public:
  /// The highest order at which a tile's sums fit in the registers of a team of 256.
  static constexpr int max_order = 10;

  /// Why a plan cannot be made for this order and symmetry; empty if it can.
  static std::string obstacle(int order, Symmetry symmetry) {
    if (!detail::has_tensor_cores<Space>) return "tensor needs a CUDA GPU of compute capability 8.0 or more";
    if (symmetry != Symmetry::real) return "tensor needs real symmetry";
    if (order > max_order) return "tensor goes up to order " + std::to_string(max_order);
    return "";
  }

  PERCH_ISA_MEMBER TensorPlan(const Space& space, const Translator<double, Space>& translator,
                              const Batch<double, Space>& batch, const TensorPlan* earlier = nullptr)
      : matrices_(space, checked(translator), batch, earlier != nullptr ? &earlier->matrices_ : nullptr),
        shape_(matrices_.slots()) {
    if (earlier != nullptr && earlier->matrices_.matrices() == matrices_.matrices()) {
      reordered_ = earlier->reordered_;
    } else {
      const int size = matrices_.matrix_count() * shape_.depth * shape_.columns;
      reordered_ = detail::allocate<decltype(reordered_)>(space, "perch::fmm::tensor::matrices", size);
      Kokkos::parallel_for("perch::fmm::tensor::reorder", Kokkos::RangePolicy<Space>(space, 0, size),
                           detail::ReorderMatrices{shape_, matrices_.matrices(), reordered_.data()});
    }
    if (shifts() > 1) runs_ = detail::upload(space, "perch::fmm::tensor::runs", cut_into_runs());
    detail::fence(space, "perch::fmm::TensorPlan");
  }

  /// How many different shifts the batch has.
  std::int64_t shifts() const { return matrices_.shifts(); }

  /// Translates a batch like the one that the plan was made from. A row whose shift has changed gets NaN.
  void translate([[maybe_unused]] const Space& space, [[maybe_unused]] const Batch<double, Space>& batch) const {
    if constexpr (detail::has_tensor_cores<Space>) {
      static const std::string label = "perch::fmm::tensor";
      const int first = shifts() == 1 ? matrices_.matrix_of(0) * shape_.depth * shape_.columns : 0;
      const Kernel kernel{matrices_.job_of(batch), shape_, reordered_.data() + first, matrices_.sorted(), runs_.data()};
      const auto teams =
          static_cast<int>(shifts() > 1 ? runs_.size() : detail::divide_up(kernel.job.count, Kernel::rows));
      if (teams == 0) return;
      Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<256, 3>> policy(space, teams, shape_.team_size());
      policy.set_scratch_size(0, Kokkos::PerTeam(kernel.bytes() + detail::scratch_alignment<Space>));
      Kokkos::parallel_for(label, policy, kernel);
      matrices_.invalidate_changed(space, kernel.job);
    }
  }

 private:
  using Kernel = detail::TensorKernel<Space>;

  static const Translator<double, Space>& checked(const Translator<double, Space>& translator) {
    const std::string reason = obstacle(translator.order(), translator.symmetry());
    if (!reason.empty()) throw Error("perch::fmm::TensorPlan: " + reason);
    return translator;
  }

  std::vector<detail::ShiftRun> cut_into_runs() const {
    const std::vector<std::int64_t>& starts = matrices_.starts();
    std::vector<detail::ShiftRun> runs;
    for (int shift = 0; shift + 1 < static_cast<int>(starts.size()); ++shift) {
      for (std::int64_t first = starts[shift]; first < starts[shift + 1]; first += Kernel::rows) {
        const auto count = static_cast<int>(detail::min<std::int64_t>(Kernel::rows, starts[shift + 1] - first));
        runs.push_back({first, count, matrices_.matrix_of(shift)});
      }
    }
    return runs;
  }

  detail::ShiftMatrices<double, Space> matrices_;
  detail::TensorShape shape_;
  Kokkos::View<double*, typename Space::memory_space> reordered_;
  Kokkos::View<const detail::ShiftRun*, typename Space::memory_space> runs_;
};

}  // namespace perch::fmm
