#pragma once

// The type-independent part of a table. It counts references as a View does, lets a launch find the table among a
// functor's members, and holds the address from which a kernel reads the values.

#include <cstddef>
#include <cstdint>
#include <functional>

#include <perch/backend/kokkos_internals.hpp>
#include <perch/table/record.hpp>

namespace perch::detail {

class TableLink;

/// The copies of tables within one functor. Any beyond these are read from global memory.
struct FoundTables {
  static constexpr int most = 64;
  int count = 0;
  const TableLink* links[most];
};

/// During its lifetime, records the tables that this thread copy-constructs or assigns inside one object.
class TableFinder {
 public:
  TableFinder(const void* object, std::size_t bytes, FoundTables& found)
      : begin_(static_cast<const char*>(object)), end_(begin_ + bytes), found_(found), outer_(current()) {
    current() = this;
  }
  TableFinder(const TableFinder&) = delete;
  TableFinder& operator=(const TableFinder&) = delete;
  ~TableFinder() { current() = outer_; }

  /// Ignores a copy outside the object, which does not reach the device: it is in a container, or in the second closure
  /// that nvcc keeps on the heap for a lambda.
  static void report(const TableLink* copy) {
    TableFinder* finder = current();
    const std::less<const void*> before;
    if (finder == nullptr || before(copy, finder->begin_) || !before(copy, finder->end_)) return;
    FoundTables& found = finder->found_;
    if (found.count < FoundTables::most) found.links[found.count++] = copy;
  }

 private:
  static TableFinder*& current() {
    static thread_local TableFinder* finder = nullptr;
    return finder;
  }

  const char* begin_;
  const char* end_;
  FoundTables& found_;
  TableFinder* outer_;
};

#ifdef __CUDA_ARCH__
/// The end of the block's dynamic shared memory, rounded down to 16 bytes. Member tables are staged before it, because
/// Kokkos uses the beginning, up to an offset that only it knows.
__device__ __forceinline__ char* scratch_end() {
  extern __shared__ uint4 perch_scratch[];
  unsigned bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return reinterpret_cast<char*>(perch_scratch) + (bytes & ~15U);
}

/// `distance == 0 ? global : scratch_end() - distance`. As a single asm statement, it is computed once per table.
/// Written in C++, it becomes a branch before every load.
__device__ __forceinline__ const void* staged_or(const void* global, int distance) {
  extern __shared__ uint4 perch_scratch[];
  const void* chosen;
  asm("{ .reg .pred plain; .reg .u32 offset; .reg .u64 staged;\n"
      "  mov.u32 offset, %%dynamic_smem_size;\n"
      "  and.b32 offset, offset, -16;\n"
      "  add.u32 offset, offset, %3;\n"
      "  sub.u32 offset, offset, %2;\n"
      "  cvt.u64.u32 staged, offset;\n"
      "  cvta.shared.u64 staged, staged;\n"
      "  setp.eq.u32 plain, %2, 0;\n"
      "  selp.u64 %0, %1, staged, plain; }"
      : "=l"(chosen)
      : "l"(global), "r"(distance), "r"(static_cast<unsigned>(__cvta_generic_to_shared(perch_scratch))));
  return chosen;
}
#endif

class TableLink {
 public:
  TableLink() = default;

  PERCH_INLINE TableLink(const TableLink& other) noexcept { copy(other); }

  PERCH_INLINE TableLink& operator=(const TableLink& other) noexcept {
    if (this != &other) {
      [[maybe_unused]] TableRecord* const owned = borrowed_ ? nullptr : record_;
      copy(other);
#ifndef PERCH_GPU_PASS
      release(owned);
#endif
    }
    return *this;
  }

  PERCH_INLINE ~TableLink() {
#ifndef PERCH_GPU_PASS
    if (!borrowed_) release(record_);
#endif
  }

  /// Makes an empty link the first owner of a new record.
  void adopt(TableRecord* record) {
    record_ = record;
    values_ = record->device_data;
    store_as({});
  }

  /// The record, which is in host memory; null if nothing has been assigned to the table.
  PERCH_INLINE TableRecord* record() const { return record_; }

  /// For a launch's own copy of its functor: kernels will read the table this many bytes before scratch_end.
  void stage_at(int distance) const { distance_ = distance; }

  /// For a launch's own copy of its functor: kernels will read a tabulated function in this storage.
  void store_as(Storage wanted) const {
    if (record_ == nullptr || !record_->is_function) return;
    const TableRecord& copy = *record_->built_as(wanted);
    values_ = copy.device_data;
    storage_ = {copy.layout, wanted.search};
  }

  /// The layout of values().
  PERCH_INLINE ValueLayout layout() const { return reads_device_copy ? storage_.layout : record_->layout; }
  PERCH_INLINE bool uses_guide() const { return storage_.search == KnotSearch::guide; }

  /// Whether this code reads the memory of the default execution space, and not a GPU's copy on the host.
#ifdef PERCH_GPU_PASS
  static constexpr bool reads_device_copy = true;
#else
  static constexpr bool reads_device_copy = is_host<Kokkos::DefaultExecutionSpace>;
#endif

  PERCH_INLINE const void* values() const {
#ifdef __CUDA_ARCH__
    return staged_or(values_, distance_);
#else
    return reads_device_copy ? values_ : record_->host_data;
#endif
  }

 private:
  PERCH_INLINE void copy(const TableLink& other) {
    record_ = other.record_;
    values_ = other.values_;
    distance_ = other.distance_;
    storage_ = other.storage_;
    borrowed_ = true;
#ifdef __CUDA_ARCH__
    // A copy in global memory outlives this kernel, and its scratch.
    if (__isGlobal(this)) distance_ = 0;
#elif !defined(PERCH_GPU_PASS)
    if (!other.borrowed_) copy_from_owner();
#endif
  }

  /// As with a View, a copy in a kernel's closure owns nothing, so that its own copies cost no atomic operation.
  PERCH_ONCE void copy_from_owner() {
    borrowed_ = !views_are_counted();
    if (record_ != nullptr && !borrowed_) record_->owners.fetch_add(1, std::memory_order_relaxed);
    TableFinder::report(this);
  }

  PERCH_ONCE static void release(TableRecord* record) {
    if (record != nullptr && record->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) delete record;
  }

  TableRecord* record_ = nullptr;
  mutable const void* values_ = nullptr;  ///< In the default execution space's memory.
  mutable int distance_ = 0;              ///< See stage_at; 0 for global memory.
  mutable Storage storage_;
  bool borrowed_ = false;
};

}  // namespace perch::detail
