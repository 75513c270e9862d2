#pragma once

// Translations that share a shift share a matrix. This header needs Kokkos Kernels: link Kokkos::kokkoskernels.

#include <KokkosBlas3_gemm.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include <perch/kernels/fmm/translate.hpp>

namespace perch {

namespace detail {

/// Copies expansions to and from the dense rows that GEMM multiplies. Under real symmetry a row is (P + 1)^2 reals:
/// Re C(n, m) in slot (n, m), and Im C(n, m) in slot (n, -m).
template <class T>
struct DenseRows {
  Job<T> job;
  const std::int64_t* order;  ///< The translation that each row belongs to; null if they are in order.
  T* rows;
  std::int64_t first;
  bool real;
  struct Fill {};
  struct Drain {};

  KOKKOS_FUNCTION void operator()(Fill /*tag*/, int i) const {
    const int slot = i % job.slots;
    const Complex<T>* in = job.in + job.source(translation(i)) * job.slots;
    if (real) {
      const int m = term_at(slot).m;
      rows[i] = m < 0 ? in[slot - 2 * m].im : in[slot].re;
    } else {
      reinterpret_cast<Complex<T>*>(rows)[i] = in[slot];
    }
  }

  KOKKOS_FUNCTION void operator()(Drain /*tag*/, int i) const {
    const int slot = i % job.slots;
    if (real) {
      const int m = term_at(slot).m;
      const T mirror = rows[i - 2 * m];
      job.put(translation(i), slot, m < 0 ? Complex<T>{mirror, -rows[i]} : Complex<T>{rows[i], m == 0 ? 0 : mirror});
    } else {
      job.put(translation(i), slot, reinterpret_cast<const Complex<T>*>(rows)[i]);
    }
  }

  PERCH_INLINE std::int64_t translation(int i) const {
    return order != nullptr ? order[first + i / job.slots] : first + i / job.slots;
  }

  template <class Tag, class Space>
  void run(const Space& space, std::int64_t count) const {
    Kokkos::parallel_for("perch::fmm::gemm::rows",
                         Kokkos::RangePolicy<Space, Tag>(space, 0, static_cast<int>(count * job.slots)), *this);
  }
};

/// out = in * matrix, all square or tall and row-major.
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

template <class View, class Space>
auto on_host(const Space& space, const View& view) {
  auto mirror = Kokkos::create_mirror(Kokkos::HostSpace(), view);
  Kokkos::deep_copy(space, mirror, view);
  fence(space, "perch::fmm::gemm::read");
  return mirror;
}

}  // namespace detail

namespace fmm {

/// A matrix for each different shift of a batch. It serves every batch with the same shifts, lists and units, on one
/// instance at a time. Making it fences.
template <class T, class Space = Kokkos::DefaultExecutionSpace>
class GemmPlan {
 public:
  static constexpr std::size_t max_shifts = 1024;

  GemmPlan(const Space& space, const Translator<T, Space>& translator, const Batch<T, Space>& batch)
      : order_(translator.order()),
        slots_(coefficient_count(order_)),
        real_(translator.symmetry() == Symmetry::real),
        count_(detail::make_job(batch, order_).count) {
    const detail::Region region("perch::fmm::GemmPlan");
    const std::vector<Key> keys = sort_by_shift(space, batch);
    // Small enough to stay in the last-level cache between being filled, multiplied and drained.
    chunk_ = std::clamp<std::int64_t>((16 << 20) / (row_size() * sizeof(T)), 1, std::max<std::int64_t>(1, count_));
    buffers_ =
        detail::allocate<Numbers>(space, "perch::fmm::gemm::rows", 2 * detail::round_up(chunk_ * row_size(), 64));
    matrices_ = detail::allocate<Numbers>(space, "perch::fmm::gemm::matrices", keys.size() * slots_ * row_size());
    fill_matrices(space, translator, keys);
  }

  /// How many different shifts the batch has.
  std::int64_t shifts() const { return static_cast<std::int64_t>(starts_.size()) - 1; }

  /// Translates a batch like the one that the plan was made from.
  void translate(const Space& space, const Batch<T, Space>& batch) const {
    const detail::Job<T> job = detail::make_job(batch, order_);
    detail::require(job.count == count_, "perch::fmm::GemmPlan", "the batch has another size than the plan");
    const detail::Region region("perch::fmm::gemm");
    if (!real_ && shifts() == 1 && job.is_plain()) {
      constexpr std::int64_t most_rows = 1 << 20;  // BLAS counts in 32 bits.
      for (std::int64_t first = 0; first < count_; first += most_rows) {
        multiply(space, job.in + first * slots_, 0, job.out + first * slots_, std::min(most_rows, count_ - first));
      }
      return;
    }
    T* in = buffers_.data();
    T* out = in + buffers_.size() / 2;
    for (std::int64_t first = 0; first < count_; first += chunk_) {
      const std::int64_t last = std::min(count_, first + chunk_);
      Rows{job, sorted_.data(), in, first, real_}.template run<typename Rows::Fill>(space, last - first);
      auto shift = std::upper_bound(starts_.begin(), starts_.end(), first) - starts_.begin() - 1;
      for (std::int64_t row = first; row < last; row = starts_[++shift]) {
        const std::int64_t offset = (row - first) * row_size();
        multiply(space, in + offset, shift, out + offset, std::min(last, starts_[shift + 1]) - row);
      }
      Rows{job, sorted_.data(), out, first, real_}.template run<typename Rows::Drain>(space, last - first);
    }
  }

 private:
  using Numbers = Kokkos::View<T*, typename Space::memory_space>;
  using Rows = detail::DenseRows<T>;
  using Key = std::array<T, 4>;  ///< The shift in the source's unit, and the ratio of the units.

  std::int64_t row_size() const { return real_ ? slots_ : 2 * slots_; }

  void multiply(const Space& space, const void* in, std::int64_t shift, void* out, std::int64_t rows) const {
    const T* matrix = matrices_.data() + shift * slots_ * row_size();
    if (real_) return detail::multiply<T>(space, in, matrix, out, rows, slots_);
    detail::multiply<Kokkos::complex<T>>(space, in, matrix, out, rows, slots_);
  }

  std::vector<Key> sort_by_shift(const Space& space, const Batch<T, Space>& batch) {
    const auto shifts = detail::on_host(space, batch.shifts);
    const auto sources = detail::on_host(space, batch.sources.value_or(typename Batch<T, Space>::Indices()));
    const auto targets = detail::on_host(space, batch.targets.value_or(typename Batch<T, Space>::Indices()));
    const auto in_units = detail::on_host(space, batch.in_unit.rows.value_or(Numbers()));
    const auto out_units = detail::on_host(space, batch.out_unit.rows.value_or(Numbers()));
    detail::Job<T> job = detail::make_job(batch, order_);
    job.shifts = shifts.data();
    if (job.sources != nullptr) job.sources = sources.data();
    if (job.targets != nullptr) job.targets = targets.data();
    if (job.in_unit.rows != nullptr) job.in_unit.rows = in_units.data();
    if (job.out_unit.rows != nullptr) job.out_unit.rows = out_units.data();

    std::map<Key, std::vector<std::int64_t>> groups;
    for (std::int64_t i = 0; i < count_; ++i) {
      const auto d = job.shift(i);
      groups[{d.x, d.y, d.z, job.unit_ratio(i)}].push_back(i);
      if (groups.size() > max_shifts) {
        throw Error("perch::fmm::GemmPlan: the batch has over " + std::to_string(max_shifts) + " different shifts");
      }
    }
    std::vector<Key> keys;
    std::vector<std::int64_t> sorted;
    for (const auto& [key, members] : groups) {
      keys.push_back(key);
      sorted.insert(sorted.end(), members.begin(), members.end());
      starts_.push_back(static_cast<std::int64_t>(sorted.size()));
    }
    if (keys.size() > 1) sorted_ = detail::upload(space, "perch::fmm::gemm::order", sorted);
    return keys;
  }

  /// Row r of a matrix is the translation of the r-th unit row.
  void fill_matrices(const Space& space, const Translator<T, Space>& translator, const std::vector<Key>& keys) {
    std::vector<detail::Complex<T>> units(slots_ * slots_);
    for (int slot = 0; slot < slots_; ++slot) {
      const int m = real_ ? detail::term_at(slot).m : 0;
      if (m < 0) {
        units[slot * slots_ + slot - 2 * m].im = 1;
      } else {
        units[slot * slots_ + slot].re = 1;
      }
    }
    const auto basis = detail::upload(space, "perch::fmm::gemm::basis", units);
    std::vector<T> numbers;
    for (const Key& key : keys) numbers.insert(numbers.end(), key.begin(), key.begin() + 3);
    const auto shifts = detail::upload(space, "perch::fmm::gemm::shifts", numbers);
    const auto images = detail::allocate<Numbers>(space, "perch::fmm::gemm::images", 2 * units.size());
    for (std::size_t shift = 0; shift < keys.size(); ++shift) {
      detail::Job<T> job{basis.data(), reinterpret_cast<detail::Complex<T>*>(images.data()), shifts.data() + 3 * shift};
      job.out_unit.value = keys[shift][3];
      job.count = job.slots = slots_;
      job.shared_shift = true;
      detail::run_translation(space, translator, job);
      job.in = job.out;
      Rows{job, nullptr, matrices_.data() + shift * slots_ * row_size(), 0, real_}.template run<typename Rows::Fill>(
          space, slots_);
    }
    detail::fence(space, "perch::fmm::GemmPlan");
  }

  int order_;
  int slots_;
  bool real_;
  std::int64_t count_;
  std::int64_t chunk_ = 1;
  std::vector<std::int64_t> starts_{0};  ///< Where each shift's translations begin in sorted_.
  Kokkos::View<const std::int64_t*, typename Space::memory_space> sorted_;
  Numbers matrices_;
  Numbers buffers_;
};

}  // namespace fmm
}  // namespace perch
