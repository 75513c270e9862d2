// A FIR filter, whose taps every thread reads alike: the team form, with the signal staged in scratch of its own.

#include "example.hpp"

constexpr int tile = 1024;

// [kernel]
using Policy = Kokkos::TeamPolicy<>;

struct Filter {
  Kokkos::View<const float*> signal;
  Kokkos::View<float*> out;

  template <class Table>
  KOKKOS_FUNCTION void operator()(const Policy::member_type& team, const Table& taps) const {
    const std::int64_t first = std::int64_t{team.league_rank()} * tile;
    const int length = tile + taps.size() - 1;
    auto* window = static_cast<float*>(team.team_scratch(0).get_shmem(length * sizeof(float)));
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, length), [&](int i) { window[i] = signal(first + i); });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tile), [&](int i) {
      float sum = 0;
      for (int k = 0; k < taps.size(); ++k) sum += taps(k) * window[i + k];
      out(first + i) = sum;
    });
  }
};
// [end]

bool filter(perch::Tuner& tuner) {
  const int tiles = 256;
  const int count = 31;
  // Small whole numbers, so that the sums are exact in any order.
  std::vector<float> triangle(count);
  for (int k = 0; k < count; ++k) triangle[k] = static_cast<float>(16 - std::abs(k - 15));
  const auto bytes = example::random_bytes(tiles * tile + count - 1);
  const std::vector<float> signal(bytes.begin(), bytes.end());

  const perch::Table<float> taps("taps", triangle);
  const Filter kernel{example::to_device("signal", signal), Kokkos::View<float*>("filtered", tiles * tile)};
  const auto policy = Policy(tiles, Kokkos::AUTO).set_scratch_size(0, Kokkos::PerTeam((tile + count) * sizeof(float)));
  for (int i = 0; i < example::launches; ++i) perch::parallel_for("fir", policy, taps, tuner, kernel);

  const auto out = example::to_host(kernel.out);
  for (int i = 0; i < tiles * tile; ++i) {
    float sum = 0;
    for (int k = 0; k < count; ++k) sum += triangle[k] * signal[i + k];
    if (out[i] != sum) return false;
  }
  return true;
}

int main(int argc, char** argv) { return example::run(argc, argv, filter); }
