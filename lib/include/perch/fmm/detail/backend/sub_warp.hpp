#pragma once

// Consecutive work items of a RangePolicy that cooperate on one task.

#include <cstdint>

#include <perch/core/compat.hpp>
#include <perch/fmm/detail/base.hpp>

namespace perch::fmm::detail {

/// On CUDA, a power of two up to 32 of a warp's lanes. On other backends one thread, so that one kernel serves all. The
/// range must start at 0, blocks must be whole warps, and all of a task's lanes must make the same calls.
class SubWarp {
 public:
  template <class Space>
  PERCH_INLINE static constexpr SubWarp of(int threads) {
    return SubWarp(is_cuda<Space> ? threads : 1);
  }

  /// The length of the range for `tasks` tasks.
  std::int64_t items(std::int64_t tasks) const { return tasks * size_; }

#ifdef __CUDA_ARCH__
  __device__ int size() const { return size_; }
  __device__ int lane() const { return lane_in_warp() & (size_ - 1); }
  __device__ std::int64_t task(std::int64_t item) const { return item >> (31 - __clz(size_)); }

  /// The value of lane `lane() ^ distance`.
  template <class T>
  __device__ T exchange(T value, int distance) const {
    return __shfl_xor_sync(mask(), value, distance);
  }

  /// Returns counts[key]++, as if the lanes ran in order on shared counts. A negative key is not counted.
  template <int Keys>
  __device__ int count(int (&counts)[Keys], int key) const {
    int own = 0;
    PERCH_UNROLL
    for (int each = 0; each < Keys; ++each) {
      const unsigned lanes = __ballot_sync(mask(), key == each);
      if (key == each) own = counts[each] + __popc(lanes & ((1U << lane_in_warp()) - 1));
      counts[each] += __popc(lanes);
    }
    return own;
  }
#else
  PERCH_INLINE static int size() { return 1; }
  PERCH_INLINE static int lane() { return 0; }
  PERCH_INLINE static std::int64_t task(std::int64_t item) { return item; }

  template <class T>
  PERCH_INLINE static T exchange(T value, int /*distance*/) {
    return value;
  }

  template <int Keys>
  PERCH_INLINE static int count(int (&counts)[Keys], int key) {
    return key < 0 ? 0 : counts[key]++;
  }
#endif

  /// An all-reduce, with the same bits in every lane.
  template <class T, class Join>
  PERCH_INLINE T reduce(T value, const Join& join) const {
    for (int distance = size() / 2; distance > 0; distance /= 2) value = join(value, exchange(value, distance));
    return value;
  }

  template <class T>
  PERCH_INLINE T sum(T value) const {
    return reduce(value, [](T a, T b) { return a + b; });
  }

  /// Replaces `value` by its sum over the lanes, and returns its sum over the lanes before this one.
  PERCH_INLINE int scan(int& value) const {
    int before = 0;
    for (int distance = 1; distance < size(); distance *= 2) {
      const int other = exchange(value, distance);
      before += (lane() & distance) != 0 ? other : 0;
      value += other;
    }
    return before;
  }

  /// Calls `use(i, sum of value(i) over the lanes)` in one lane, for each i below N, a multiple of size(). Each step
  /// halves the values that a lane holds, so this takes N shuffles where N calls of sum would take 5 N.
  template <int N, class Value, class Use>
  PERCH_INLINE void sum_each(const Value& value, const Use& use) const {
    decltype(value(0)) values[N];
    PERCH_EACH
    for (int i = 0; i < N; ++i) values[i] = value(i);
    PERCH_EACH
    for (int step = 4; step >= 0; --step) {
      const int distance = 1 << step;
      const bool is_high = (lane() & distance) != 0;
      PERCH_EACH
      for (int i = 0; i < N; ++i) {
        if (distance >= size() || i % size() >= distance) continue;
        const auto low = values[i], high = values[(i + distance) % N];
        values[i] = (is_high ? high : low) + exchange(is_high ? low : high, distance);
      }
    }
    PERCH_EACH
    for (int i = 0; i < N; ++i) {
      if (i % size() == 0) use(i + lane(), values[i]);
    }
  }

 private:
  PERCH_INLINE constexpr explicit SubWarp(int size) : size_(size) {}

#ifdef __CUDA_ARCH__
  __device__ static int lane_in_warp() { return static_cast<int>((threadIdx.y * blockDim.x + threadIdx.x) % 32); }
  __device__ unsigned mask() const { return size_ == 32 ? ~0U : ((1U << size_) - 1) << (lane_in_warp() & -size_); }
#endif

  int size_;
};

}  // namespace perch::fmm::detail
