#pragma once

// Translation as matrix products. This header needs Kokkos Kernels: link Kokkos::kokkoskernels.

#include <KokkosBlas3_gemm.hpp>

#include <algorithm>
#include <cstdint>

#include <perch/fmm/detail/translate/shift_matrices.hpp>

namespace perch::fmm {
namespace detail {

/// out = in * matrix, row-major. `in` and `out` are rows x slots, and `matrix` is slots x slots.
template <class Scalar, class Space>
void multiply([[maybe_unused]] const Space& space, const void* in, const void* matrix, void* out, std::int64_t rows,
              int slots) {
  using Matrix = Kokkos::View<Scalar**, Kokkos::LayoutRight, Kokkos::Device<Space, typename Space::memory_space>,
                              Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
  const typename Matrix::const_type a(static_cast<const Scalar*>(in), rows, slots);
  const typename Matrix::const_type b(static_cast<const Scalar*>(matrix), slots, slots);
  const Matrix c(static_cast<Scalar*>(out), rows, slots);
#if KOKKOS_VERSION >= 30600
  KokkosBlas::gemm(space, "N", "N", Scalar(1), a, b, Scalar(0), c);
#else
  KokkosBlas::gemm("N", "N", Scalar(1), a, b, Scalar(0), c);
#endif
}

}  // namespace detail

/// Holds a matrix for each different shift of a batch, and serves any batch with the same shifts, lists and units, on
/// one instance at a time. The constructor fences. It reuses the matrices of an `earlier` plan for the same translator.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
class GemmPlan {
 public:
  static constexpr std::size_t max_shifts = detail::ShiftMatrices<T, Space>::max_shifts;

  PERCH_ISA_MEMBER GemmPlan(const Space& space, const Translator<T, Space>& translator, const Batch<T, Space>& batch,
                            const GemmPlan* earlier = nullptr)
      : matrices_(space, translator, batch, earlier != nullptr ? &earlier->matrices_ : nullptr),
        // 16 MiB of rows stay in the last-level cache from the copy in to the copy out.
        chunk_(std::clamp<std::int64_t>((16 << 20) / (matrices_.row_size() * sizeof(T)), 1,
                                        std::max<std::int64_t>(1, matrices_.count()))),
        buffers_(detail::allocate<Numbers>(space, "perch::fmm::gemm::rows",
                                           2 * detail::round_up(chunk_ * matrices_.row_size(), 64))) {}

  /// How many different shifts the batch has.
  std::int64_t shifts() const { return matrices_.shifts(); }

  /// Translates a batch like the one that the plan was made from. A row whose shift has changed gets NaN.
  void translate(const Space& space, const Batch<T, Space>& batch) const {
    const detail::Job<T> job = matrices_.job_of(batch);
    const bool real = matrices_.real();
    const detail::Region region("perch::fmm::gemm");
    if (!real && shifts() == 1 && job.is_plain()) {
      constexpr std::int64_t max_rows = 1 << 20;  // BLAS counts in 32 bits.
      for (std::int64_t first = 0; first < job.count; first += max_rows) {
        const std::int64_t offset = first * job.slots;
        multiply(space, job.in + offset, 0, job.out + offset, std::min(max_rows, job.count - first));
      }
      return matrices_.invalidate_changed(space, job);
    }
    const auto& starts = matrices_.starts();
    T* in = buffers_.data();
    T* out = in + buffers_.size() / 2;
    for (std::int64_t first = 0; first < job.count; first += chunk_) {
      const std::int64_t last = std::min(job.count, first + chunk_);
      Rows{job, matrices_.sorted(), in, first, real}.template run<typename Rows::Fill>(space, last - first);
      auto shift = std::upper_bound(starts.begin(), starts.end(), first) - starts.begin() - 1;
      for (std::int64_t row = first; row < last; row = starts[++shift]) {
        const std::int64_t offset = (row - first) * matrices_.row_size();
        multiply(space, in + offset, shift, out + offset, std::min(last, starts[shift + 1]) - row);
      }
      Rows{job, matrices_.sorted(), out, first, real}.template run<typename Rows::Drain>(space, last - first);
    }
    matrices_.invalidate_changed(space, job);
  }

 private:
  using Numbers = Kokkos::View<T*, typename Space::memory_space>;
  using Rows = detail::DenseRows<T>;

  void multiply(const Space& space, const void* in, std::int64_t shift, void* out, std::int64_t rows) const {
    const T* matrix = matrices_.matrices() + matrices_.matrix_of(shift) * matrices_.slots() * matrices_.row_size();
    if (matrices_.real()) return detail::multiply<T>(space, in, matrix, out, rows, matrices_.slots());
    detail::multiply<Kokkos::complex<T>>(space, in, matrix, out, rows, matrices_.slots());
  }

  detail::ShiftMatrices<T, Space> matrices_;
  std::int64_t chunk_;
  Numbers buffers_;
};

}  // namespace perch::fmm
