#pragma once

// Translations that share a shift share a matrix.

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include <perch/kernels/fmm/translate.hpp>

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

/// A batch's translations sorted by shift, and a row-major matrix for each shift. Making it fences.
template <class T, class Space>
class ShiftMatrices {
 public:
  static constexpr std::size_t max_shifts = 1024;

  ShiftMatrices(const Space& space, const fmm::Translator<T, Space>& translator, const fmm::Batch<T, Space>& batch)
      : order_(translator.order()),
        slots_(fmm::coefficient_count(order_)),
        real_(translator.symmetry() == fmm::Symmetry::real),
        count_(make_job(batch, order_).count) {
    const Region region("perch::fmm::matrices");
    const std::vector<Key> keys = sort_by_shift(space, batch);
    matrices_ = allocate<Numbers>(space, "perch::fmm::matrices::entries", keys.size() * slots_ * row_size());
    fill_matrices(space, translator, keys);
  }

  bool real() const { return real_; }
  int slots() const { return slots_; }
  std::int64_t count() const { return count_; }
  std::int64_t shifts() const { return static_cast<std::int64_t>(starts_.size()) - 1; }

  /// The numbers in a dense row.
  std::int64_t row_size() const { return real_ ? slots_ : 2 * slots_; }
  const T* matrix(std::int64_t shift) const { return matrices_.data() + shift * slots_ * row_size(); }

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

  std::vector<Key> sort_by_shift(const Space& space, const fmm::Batch<T, Space>& batch) {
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
    std::vector<Key> keys;
    std::vector<std::int64_t> sorted;
    for (const auto& [key, members] : groups) {
      keys.push_back(key);
      sorted.insert(sorted.end(), members.begin(), members.end());
      starts_.push_back(static_cast<std::int64_t>(sorted.size()));
    }
    if (keys.size() > 1) sorted_ = upload(space, "perch::fmm::matrices::order", sorted);
    return keys;
  }

  /// Row r of a matrix is the translation of the r-th unit row.
  void fill_matrices(const Space& space, const fmm::Translator<T, Space>& translator, const std::vector<Key>& keys) {
    std::vector<Complex<T>> units(slots_ * slots_);
    for (int slot = 0; slot < slots_; ++slot) {
      const int m = real_ ? term_at(slot).m : 0;
      if (m < 0) {
        units[slot * slots_ + slot - 2 * m].im = 1;
      } else {
        units[slot * slots_ + slot].re = 1;
      }
    }
    const auto basis = upload(space, "perch::fmm::matrices::basis", units);
    std::vector<T> numbers;
    for (const Key& key : keys) numbers.insert(numbers.end(), key.begin(), key.begin() + 3);
    const auto shifts = upload(space, "perch::fmm::matrices::shifts", numbers);
    const auto images = allocate<Numbers>(space, "perch::fmm::matrices::images", 2 * units.size());
    for (std::size_t shift = 0; shift < keys.size(); ++shift) {
      Job<T> job{basis.data(), reinterpret_cast<Complex<T>*>(images.data()), shifts.data() + 3 * shift};
      job.out_unit.value = keys[shift][3];
      job.count = job.slots = slots_;
      job.shared_shift = true;
      run_translation(space, translator, job);
      job.in = job.out;
      Rows{job, nullptr, matrices_.data() + shift * slots_ * row_size(), 0, real_}.template run<typename Rows::Fill>(
          space, slots_);
    }
    fence(space, "perch::fmm::matrices");
  }

  int order_;
  int slots_;
  bool real_;
  std::int64_t count_;
  std::vector<std::int64_t> starts_{0};
  Kokkos::View<const std::int64_t*, typename Space::memory_space> sorted_;
  Numbers matrices_;
};

}  // namespace perch::detail
