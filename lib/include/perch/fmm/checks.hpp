#pragma once

// The checks that read a batch's arrays. They fence, so translate leaves them to its caller.

#include <cstdint>
#include <string>

#include <perch/fmm/batch.hpp>
#include <perch/fmm/translator.hpp>

namespace perch::fmm {
namespace detail {

enum class BatchFault { source, target, unit, shift, zero_shift, overflow };

/// Finds the first translation with one kind of fault. It assumes that the earlier kinds of BatchFault are absent.
template <class T>
struct FindFault {
  Job<T> job;
  std::int64_t in_rows;
  std::int64_t out_rows;
  BatchFault fault;

  PERCH_INLINE static bool finite(T value) { return value * 0 == 0; }

  PERCH_INLINE bool found(std::int64_t i) const {
    if (fault == BatchFault::source) return job.source(i) < 0 || job.source(i) >= in_rows;
    if (fault == BatchFault::target) return job.target(i) < 0 || job.target(i) >= out_rows;
    if (fault == BatchFault::unit) return !(job.in_unit[job.source(i)] > 0 && job.out_unit[job.target(i)] > 0);
    const HarmonicPoint<T> d = job.shift(i);
    if (fault == BatchFault::shift) return !finite(d.x) || !finite(d.y) || !finite(d.z);
    if (fault == BatchFault::zero_shift) return d.x == 0 && d.y == 0 && d.z == 0;
    const Complex<T>* row = job.out + job.target(i) * job.slots;
    for (int slot = 0; slot < job.slots; ++slot) {
      if (!finite(row[slot].re) || !finite(row[slot].im)) return true;
    }
    return false;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& first) const {
    if (i < first && found(i)) first = i;
  }
};

template <class T, class Space>
void throw_on_fault(const Space& space, const Batch<T, Space>& batch, int order, BatchFault fault,
                    const char* description) {
  const FindFault<T> find{make_job(batch, order), static_cast<std::int64_t>(batch.in.extent(0)),
                          static_cast<std::int64_t>(batch.out.extent(0)), fault};
  std::int64_t first = batch.size();
  Kokkos::parallel_reduce("perch::fmm::check", Range<Space>(space, 0, batch.size()), find,
                          Kokkos::Min<std::int64_t>(first));
  if (first < batch.size()) throw Error("perch::fmm: row " + std::to_string(first) + " " + description);
}

}  // namespace detail

/// Throws Error, naming the row, for an index out of range, a bad unit or shift, or a zero shift in M2L.
template <class T, class Space>
void check_batch(const Space& space, const Translator<T, Space>& translator, const Batch<T, Space>& batch) {
  using detail::BatchFault;
  const auto check = [&](BatchFault fault, const char* description) {
    detail::throw_on_fault(space, batch, translator.order(), fault, description);
  };
  if (batch.sources) check(BatchFault::source, "of sources is out of range");
  if (batch.targets) check(BatchFault::target, "of targets is out of range");
  if (batch.in_unit.rows || batch.out_unit.rows) check(BatchFault::unit, "has a length unit that is not positive");
  check(BatchFault::shift, "has a shift that is not finite");
  if (translator.op() == Operator::m2l) check(BatchFault::zero_shift, "has a zero shift, for which M2L is undefined");
}

/// Throws Error, naming the row, if a translation's result is not finite.
template <class T, class Space>
void check_result(const Space& space, const Translator<T, Space>& translator, const Batch<T, Space>& batch) {
  detail::throw_on_fault(space, batch, translator.order(), detail::BatchFault::overflow,
                         "has a result that is not finite; give a length unit near the side of its box");
}

}  // namespace perch::fmm
