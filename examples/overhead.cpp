// What the library costs: the same kernel through plain Kokkos, a placement tag, a Choice and a settled Tuner, and
// through the launch of members with no table and with one. It runs on a large array for its speed and on a tiny one
// for the cost of a launch.

#include <algorithm>
#include <cstdio>
#include <functional>

#include "example.hpp"

struct Placed {
  using placements = perch::Placements<perch::placement::Global>;
  Kokkos::View<const std::uint8_t*> in;
  Kokkos::View<float*> out;

  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table) const {
    out(i) = table(in(i));
  }
};

template <class Values>
struct Holding {
  Kokkos::View<const std::uint8_t*> in;
  Kokkos::View<float*> out;
  Values table;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { out(i) = table(in(i)); }
};

/// The median seconds of each launch. The samples are interleaved, so that drift affects all equally.
std::vector<double> medians(const std::vector<std::function<void()>>& launches, int repeats) {
  constexpr int samples = 21;
  std::vector<std::vector<double>> seconds(launches.size());
  for (std::size_t turn = 0; turn < samples * launches.size(); ++turn) {
    Kokkos::fence();
    const Kokkos::Timer timer;
    for (int i = 0; i < repeats; ++i) launches[turn % launches.size()]();
    Kokkos::fence();
    seconds[turn % launches.size()].push_back(timer.seconds() / repeats);
  }
  std::vector<double> result;
  for (auto& times : seconds) {
    std::nth_element(times.begin(), times.begin() + samples / 2, times.end());
    result.push_back(times[samples / 2]);
  }
  return result;
}

bool compare(perch::Tuner& tuner) {
  const auto bytes = example::random_bytes(1 << 24);
  std::vector<float> values(256);
  for (int i = 0; i < 256; ++i) values[i] = static_cast<float>(3 * i);
  const perch::Table<float> table("table", values);
  const Placed placed{example::to_device("in", bytes), Kokkos::View<float*>("placed", bytes.size())};
  const Holding<Kokkos::View<const float*>> plain{placed.in, Kokkos::View<float*>("plain", bytes.size()),
                                                  example::to_device("values", values)};
  const Holding<perch::Table<float>> member{placed.in, placed.out, table};
  const perch::Choice choice("global");
  const std::string label = "lookup";

  std::printf("Microseconds a launch\n%10s %10s %10s %10s %10s %10s %10s\n", "items", "Kokkos", "tag", "Choice",
              "Tuner", "no table", "member");
  for (const std::int64_t n : {std::int64_t{256}, static_cast<std::int64_t>(bytes.size())}) {
    using Range = Kokkos::RangePolicy<Kokkos::IndexType<std::int64_t>>;
    const auto times = medians({[&] { Kokkos::parallel_for(label, Range(0, n), plain); },
                                [&] { perch::parallel_for(label, n, table, perch::placement::Global{}, placed); },
                                [&] { perch::parallel_for(label, n, table, choice, placed); },
                                [&] { perch::parallel_for(label, n, table, tuner, placed); },
                                [&] { perch::parallel_for(label, Range(0, n), plain); },
                                [&] { perch::parallel_for(label, Range(0, n), tuner, member); }},
                               n == 256 ? 200 : 2);
    std::printf("%10lld", static_cast<long long>(n));
    for (const double seconds : times) std::printf(" %10.2f", 1e6 * seconds);
    std::printf("\n");
  }
  return example::to_host(placed.out) == example::to_host(plain.out);
}

int main(int argc, char** argv) { return example::run(argc, argv, compare); }
