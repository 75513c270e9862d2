#pragma once

#include <perch/study.hpp>

#include "library/support.hpp"

namespace perch::test {

inline constexpr bool can_stage = detail::is_cuda<Space>;

template <class T>
KOKKOS_FUNCTION bool is_in_scratch([[maybe_unused]] const T& entry) {
#ifdef __CUDA_ARCH__
  return __isShared(&entry);
#else
  return false;
#endif
}

/// Entry i is `factor` times i.
inline Table<int> multiples(int factor, int count) {
  return {"times " + std::to_string(factor), tabulate<int>(count, [&](std::int64_t i) { return factor * i; })};
}

/// Tables as a physics code holds them: private, and two objects deep.
class Material {
 public:
  explicit Material(const Table<int>& values) : values_(values) {}
  KOKKOS_FUNCTION int at(int i) const { return values_(i % values_.size()); }
  KOKKOS_FUNCTION bool staged() const { return is_in_scratch(values_(0)); }

 private:
  Table<int> values_;
};

struct Model {
  Material small;
  Material large;
  KOKKOS_FUNCTION int at(int i) const { return small.at(i) + large.at(i); }
  KOKKOS_FUNCTION int staged() const { return (small.staged() ? 1 : 0) + (large.staged() ? 2 : 0); }
};

/// Its large table fits in no scratch unless it is made smaller.
inline Model make_model(int large = 100000) { return {Material(multiples(3, 7)), Material(multiples(10, large))}; }
inline int model_at(std::int64_t i, int large = 100000) { return static_cast<int>(3 * (i % 7) + 10 * (i % large)); }

/// Calls `launch_and_check(where...)` with each Choice that members have, with a Tuner until it settles, and with none.
template <class Check>
void with_every_choice(const std::string& label, const Check& launch_and_check) {
  for (const Choice& choice : {Choice("global"), Choice("scratch"), Choice("scratch", {128, 2})}) {
    SCOPED_TRACE(choice.name());
    launch_and_check(choice);
  }
  const Tuner tuner;
  for (int launch = 0; launch < 100 && !tuner.settled(label); ++launch) launch_and_check(tuner);
  EXPECT_TRUE(tuner.settled(label));
  launch_and_check();
}

}  // namespace perch::test
