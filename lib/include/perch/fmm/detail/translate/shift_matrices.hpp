#pragma once

// The dense matrices of gemm.hpp and tensor.hpp: one for each different shift of a batch.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <vector>

#include <perch/fmm/boxes.hpp>
#include <perch/fmm/translate.hpp>

namespace perch::fmm::detail {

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

/// What identifies a matrix: x, y and z of the shift in the source's unit, and the ratio of the units.
template <class T>
struct ShiftKey {
  T values[4];

  PERCH_INLINE static ShiftKey of(const Job<T>& job, std::int64_t i) {
    const HarmonicPoint<T> d = job.shift(i);
    return {{d.x, d.y, d.z, job.unit_ratio(i)}};
  }

  PERCH_INLINE bool is_within(T tolerance, const ShiftKey& other) const {
    const T length = max(abs(values[0]), max(abs(values[1]), abs(values[2])));
    bool near = true;
    for (int i = 0; i < 4; ++i) near &= abs(values[i] - other.values[i]) <= tolerance * (i < 3 ? length : values[3]);
    return near;
  }

  bool operator<(const ShiftKey& other) const {
    return std::lexicographical_compare(values, values + 4, other.values, other.values + 4);
  }
};

template <class T>
struct ListShiftKeys {
  Job<T> job;
  ShiftKey<T>* keys;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { keys[i] = ShiftKey<T>::of(job, i); }
};

/// Writes NaN over each translation whose shift is no longer the one that its matrix was made for.
template <class T>
struct InvalidateChanged {
  Job<T> job;
  const std::int64_t* sorted;
  const std::int64_t* starts;
  const ShiftKey<T>* keys;
  std::int64_t shifts;
  T tolerance;
  T nan;

  KOKKOS_FUNCTION void operator()(std::int64_t place) const {
    const std::int64_t i = sorted != nullptr ? sorted[place] : place;
    const std::int64_t shift = last_not_above(shifts, place, [&](std::int64_t each) { return starts[each]; });
    if (keys[shift].is_within(tolerance, ShiftKey<T>::of(job, i))) return;
    for (int slot = 0; slot < job.slots; ++slot) job.put(i, slot, {nan, nan});
  }
};

/// A batch's translations sorted by shift, and a row-major matrix for each shift. The constructor fences. It reuses the
/// matrices of an `earlier` object for the same translator.
template <class T, class Space>
class ShiftMatrices {
 public:
  static constexpr std::size_t max_shifts = 1024;

  PERCH_ISA_MEMBER ShiftMatrices(const Space& space, const Translator<T, Space>& translator,
                                 const Batch<T, Space>& batch, const ShiftMatrices* earlier)
      : op_(translator.op()),
        order_(translator.order()),
        slots_(coefficient_count(order_)),
        real_(translator.symmetry() == Symmetry::real),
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

  /// The number of reals in a dense row.
  std::int64_t row_size() const { return real_ ? slots_ : 2 * slots_; }

  /// Contiguous. Some may belong only to earlier batches.
  const T* matrices() const { return matrices_.data(); }
  int matrix_count() const { return static_cast<int>(keys_.size()); }
  int matrix_of(std::int64_t shift) const { return matrix_of_[shift]; }

  /// The translations in the order of their shifts; null if there is only one shift.
  const std::int64_t* sorted() const { return sorted_.data(); }

  /// Where each shift's translations begin in that order, and where the last one's end.
  const std::vector<std::int64_t>& starts() const { return starts_; }

  Job<T> job_of(const Batch<T, Space>& batch) const {
    const Job<T> job = make_job(batch, order_);
    require(job.count == count_, "perch::fmm", "the batch has another size than the plan");
    return job;
  }

  /// Runs after a translation. It writes NaN because throwing would need a fence.
  void invalidate_changed(const Space& space, const Job<T>& job) const {
    // Four roundings more, since a compiler may divide differently here than in ListShiftKeys.
    const T tolerance = tolerance_ + 4 * std::numeric_limits<T>::epsilon();
    Kokkos::parallel_for("perch::fmm::matrices::check", Range<Space>(space, 0, count_),
                         InvalidateChanged<T>{job, sorted(), device_starts_.data(), shift_keys_.data(), shifts(),
                                              tolerance, std::numeric_limits<T>::quiet_NaN()});
  }

 private:
  using Numbers = Kokkos::View<T*, typename Space::memory_space>;
  using Rows = DenseRows<T>;
  using Key = ShiftKey<T>;
  using Groups = std::vector<std::pair<Key, std::vector<std::int64_t>>>;

  /// Groups the translations whose shifts agree to within tolerance_. Empty if there are over max_shifts groups.
  std::optional<Groups> grouped(const Key* keys) const {
    Groups groups;
    std::map<Key, std::size_t> seen;
    for (std::int64_t i = 0; i < count_; ++i) {
      const Key key = keys[i];
      if (!key.is_within(0, key))
        reject("perch::fmm", "translation " + std::to_string(i) + " has a shift or a unit that is not finite");
      const auto [entry, is_new] = seen.try_emplace(key, 0);
      while (is_new && entry->second < groups.size() && !groups[entry->second].first.is_within(tolerance_, key))
        ++entry->second;
      if (entry->second == max_shifts) return {};
      if (entry->second == groups.size()) groups.push_back({key, {}});
      groups[entry->second].second.push_back(i);
    }
    return groups;
  }

  void sort_by_shift(const Space& space, const Batch<T, Space>& batch) {
    const char* label = "perch::fmm::matrices::keys";
    const auto on_device = allocate<Kokkos::View<Key*, typename Space::memory_space>>(space, label, count_);
    Kokkos::parallel_for(label, Range<Space>(space, 0, count_), ListShiftKeys<T>{job_of(batch), on_device.data()});
    const auto keys = Kokkos::create_mirror_view(on_device);
    Kokkos::deep_copy(space, keys, on_device);
    fence(space, label);

    // Differences of centres repeat only to within the centres' rounding, unless the boxes' side is a power of two.
    std::optional<Groups> groups;
    for (const int roundings : {0, 32, 1024}) {
      tolerance_ = static_cast<T>(roundings) * std::numeric_limits<T>::epsilon();
      groups = grouped(keys.data());
      if (groups) break;
    }
    if (!groups) reject("perch::fmm", "the batch has over " + std::to_string(max_shifts) + " different shifts");
    std::vector<std::int64_t> sorted;
    std::vector<Key> own_keys;
    for (const auto& [key, members] : *groups) {
      own_keys.push_back(key);
      const auto is_same = [&](const Key& known) { return known.is_within(0, own_keys.back()); };
      matrix_of_.push_back(static_cast<int>(std::find_if(keys_.begin(), keys_.end(), is_same) - keys_.begin()));
      if (matrix_of_.back() == matrix_count()) keys_.push_back(key);
      sorted.insert(sorted.end(), members.begin(), members.end());
      starts_.push_back(static_cast<std::int64_t>(sorted.size()));
    }
    if (groups->size() > 1) sorted_ = upload(space, "perch::fmm::matrices::order", sorted);
    device_starts_ = upload(space, "perch::fmm::matrices::starts", starts_);
    shift_keys_ = upload(space, label, own_keys);
  }

  /// Row r of a matrix is the translation of the r-th unit row.
  PERCH_ISA_MEMBER void add_matrices(const Space& space, const Translator<T, Space>& translator, std::size_t known) {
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
    for (const Key& key : keys_) numbers.insert(numbers.end(), key.values, key.values + 3);
    const auto shifts = upload(space, "perch::fmm::matrices::shifts", numbers);
    const auto images = allocate<Expansions<T, Space>>(space, "perch::fmm::matrices::images", slots_, slots_);
    for (std::size_t shift = known; shift < keys_.size(); ++shift) {
      using Batch = Batch<T, Space>;
      Batch batch{decltype(Batch::in)(basis.data(), slots_, slots_),
                  decltype(Batch::shifts)(shifts.data() + 3 * shift, 1), images};
      batch.out_unit = keys_[shift].values[3];
      translate(space, translator, batch);
      Job<T> job = make_job(batch, order_);
      job.in = job.out;
      Rows{job, nullptr, matrices_.data() + shift * slots_ * row_size(), 0, real_}.template run<typename Rows::Fill>(
          space, slots_);
    }
    fence(space, "perch::fmm::matrices");
  }

  Operator op_;
  int order_;
  int slots_;
  bool real_;
  std::int64_t count_;
  std::vector<std::int64_t> starts_{0};
  Kokkos::View<const std::int64_t*, typename Space::memory_space> sorted_, device_starts_;
  Kokkos::View<const Key*, typename Space::memory_space> shift_keys_;
  T tolerance_ = 0;
  std::vector<Key> keys_;  ///< Of the matrices.
  std::vector<int> matrix_of_;
  Numbers matrices_;
};

}  // namespace perch::fmm::detail
