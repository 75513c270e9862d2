#pragma once

// Translations that share a shift share a matrix.

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include <perch/fmm/translate.hpp>

namespace perch::detail {

/// Copies expansions to and from the dense rows that a matrix multiplies. Under real symmetry a row is (P + 1)^2 reals:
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
    Kokkos::parallel_for("perch::fmm::matrices::rows",
                         Kokkos::RangePolicy<Space, Tag>(space, 0, static_cast<int>(count * job.slots)), *this);
  }
};

template <class View, class Space>
auto on_host(const Space& space, const View& view) {
  auto mirror = Kokkos::create_mirror(Kokkos::HostSpace(), view);
  Kokkos::deep_copy(space, mirror, view);
  fence(space, "perch::fmm::matrices::read");
  return mirror;
}

/// A batch's translations sorted by shift, and a row-major matrix for each shift. Making it fences. The matrices of an
/// `earlier` one for the same translator are taken over, and only those that it lacks are computed.
template <class T, class Space>
class ShiftMatrices {
 public:
  static constexpr std::size_t max_shifts = 1024;

  ShiftMatrices(const Space& space, const fmm::Translator<T, Space>& translator, const fmm::Batch<T, Space>& batch,
                const ShiftMatrices* earlier)
      : op_(translator.op()),
        order_(translator.order()),
        slots_(fmm::coefficient_count(order_)),
        real_(translator.symmetry() == fmm::Symmetry::real),
        count_(make_job(batch, order_).count) {
    const Region region("perch::fmm::matrices");
    if (earlier != nullptr) {
      require(earlier->op_ == op_ && earlier->order_ == order_ && earlier->real_ == real_, "perch::fmm",
              "the earlier plan is for another operator, order or symmetry");
    }
    if (earlier != nullptr && earlier->keys_.size() <= max_shifts) {
      keys_ = earlier->keys_;
      matrices_ = earlier->matrices_;
    }
    const std::size_t known = keys_.size();
    sort_by_shift(space, batch);
    if (keys_.size() > known) add_matrices(space, translator, known);
  }

  bool real() const { return real_; }
  int slots() const { return slots_; }
  std::int64_t count() const { return count_; }
  std::int64_t shifts() const { return static_cast<std::int64_t>(starts_.size()) - 1; }

  /// The numbers in a dense row.
  std::int64_t row_size() const { return real_ ? slots_ : 2 * slots_; }

  /// The matrices lie one after another, and some may serve only earlier batches.
  const T* matrices() const { return matrices_.data(); }
  int matrix_count() const { return static_cast<int>(keys_.size()); }
  int matrix_of(std::int64_t shift) const { return matrix_of_[shift]; }

  /// The translations in the order of their shifts; null if there is only one shift.
  const std::int64_t* sorted() const { return sorted_.data(); }

  /// Where each shift's translations begin in that order, and where the last one's end.
  const std::vector<std::int64_t>& starts() const { return starts_; }

  Job<T> job_of(const fmm::Batch<T, Space>& batch) const {
    const Job<T> job = make_job(batch, order_);
    require(job.count == count_, "perch::fmm", "the batch has another size than the plan");
    return job;
  }

 private:
  using Numbers = Kokkos::View<T*, typename Space::memory_space>;
  using Rows = DenseRows<T>;
  using Key = std::array<T, 4>;  ///< The shift in the source's unit, and the ratio of the units.

  void sort_by_shift(const Space& space, const fmm::Batch<T, Space>& batch) {
    const auto shifts = on_host(space, batch.shifts);
    const auto sources = on_host(space, batch.sources.value_or(typename fmm::Batch<T, Space>::Indices()));
    const auto targets = on_host(space, batch.targets.value_or(typename fmm::Batch<T, Space>::Indices()));
    const auto in_units = on_host(space, batch.in_unit.rows.value_or(Numbers()));
    const auto out_units = on_host(space, batch.out_unit.rows.value_or(Numbers()));
    Job<T> job = make_job(batch, order_);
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
        throw Error("perch::fmm: the batch has over " + std::to_string(max_shifts) + " different shifts");
      }
    }
    std::vector<std::int64_t> sorted;
    for (const auto& [key, members] : groups) {
      matrix_of_.push_back(static_cast<int>(std::find(keys_.begin(), keys_.end(), key) - keys_.begin()));
      if (matrix_of_.back() == matrix_count()) keys_.push_back(key);
      sorted.insert(sorted.end(), members.begin(), members.end());
      starts_.push_back(static_cast<std::int64_t>(sorted.size()));
    }
    if (groups.size() > 1) sorted_ = upload(space, "perch::fmm::matrices::order", sorted);
  }

  /// Row r of a matrix is the translation of the r-th unit row.
  void add_matrices(const Space& space, const fmm::Translator<T, Space>& translator, std::size_t known) {
    const Numbers earlier = matrices_;
    matrices_ = allocate<Numbers>(space, "perch::fmm::matrices::entries", keys_.size() * slots_ * row_size());
    if (known > 0)
      Kokkos::deep_copy(space, Kokkos::subview(matrices_, std::make_pair(std::size_t{0}, earlier.size())), earlier);

    std::vector<Kokkos::complex<T>> units(slots_ * slots_);
    for (int slot = 0; slot < slots_; ++slot) {
      const int m = real_ ? term_at(slot).m : 0;
      if (m < 0) {
        units[slot * slots_ + slot - 2 * m].imag(1);
      } else {
        units[slot * slots_ + slot].real(1);
      }
    }
    const auto basis = upload(space, "perch::fmm::matrices::basis", units);
    std::vector<T> numbers;
    for (const Key& key : keys_) numbers.insert(numbers.end(), key.begin(), key.begin() + 3);
    const auto shifts = upload(space, "perch::fmm::matrices::shifts", numbers);
    const auto images = allocate<fmm::Expansions<T, Space>>(space, "perch::fmm::matrices::images", slots_, slots_);
    for (std::size_t shift = known; shift < keys_.size(); ++shift) {
      using Batch = fmm::Batch<T, Space>;
      Batch batch{decltype(Batch::in)(basis.data(), slots_, slots_),
                  decltype(Batch::shifts)(shifts.data() + 3 * shift, 1), images};
      batch.out_unit = keys_[shift][3];
      fmm::translate(space, translator, batch);
      Job<T> job = make_job(batch, order_);
      job.in = job.out;
      Rows{job, nullptr, matrices_.data() + shift * slots_ * row_size(), 0, real_}.template run<typename Rows::Fill>(
          space, slots_);
    }
    fence(space, "perch::fmm::matrices");
  }

  fmm::Operator op_;
  int order_;
  int slots_;
  bool real_;
  std::int64_t count_;
  std::vector<std::int64_t> starts_{0};
  Kokkos::View<const std::int64_t*, typename Space::memory_space> sorted_;
  std::vector<Key> keys_;  ///< Of the matrices.
  std::vector<int> matrix_of_;
  Numbers matrices_;
};

}  // namespace perch::detail
