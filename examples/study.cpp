// Studies a table-driven checksum: checks it in every placement, times it beside the original, and says which to use.
// With --inspect it also shows the machine code's loads and stores.

#include <cstdint>
#include <iostream>
#include <string>

// [kernel]
#include <perch/study.hpp>

struct Crc32 {
  Kokkos::View<const std::uint64_t*> words;
  Kokkos::View<std::uint32_t*> sums;

  template <class Table>  // the table is a parameter, where it used to be a View member
  KOKKOS_FUNCTION void operator()(std::int64_t i, const Table& table) const {
    std::uint64_t crc = words(i) ^ 0xFFFFFFFF;
    for (int byte = 0; byte < 8; ++byte) crc = table(crc & 255) ^ (crc >> 8);
    sums(i) = ~crc;
  }
};
// [end]

void run_original(const Crc32& kernel, const Kokkos::View<const std::uint32_t*>& table) {
  Kokkos::parallel_for(
      "original", kernel.sums.size(), KOKKOS_LAMBDA(std::int64_t i) { kernel(i, table); });
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const std::int64_t n = 1 << 25;
  const Kokkos::View<std::uint64_t*> words("words", n);
  const Kokkos::View<std::uint32_t*> sums("sums", n);
  const Kokkos::View<std::uint32_t*> view("table", 256);
  Kokkos::parallel_for(
      "words", n, KOKKOS_LAMBDA(std::int64_t i) {
        const std::uint64_t mixed = i * 0x9E3779B97F4A7C15;
        words(i) = (mixed ^ (mixed >> 29)) * 0xBF58476D1CE4E5B9;
      });
  Kokkos::parallel_for(
      "table", 256, KOKKOS_LAMBDA(int byte) {
        std::uint32_t crc = byte;
        for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) != 0 ? 0xEDB88320U : 0);
        view(byte) = crc;
      });
  const Crc32 kernel{words, sums};

  // [study]
  const perch::Table<std::uint32_t> table("crc", view);
  perch::StudyOptions options;
  options.baseline = [&] { run_original(kernel, view); };
  options.bytes = 12.0 * n;
  const perch::Study study = perch::study("crc32", n, table, kernel, perch::outputs(sums), options);
  std::cout << study;
  if (!study.ok()) return 1;
  perch::parallel_for("crc32", n, table, study.best(), kernel);
  // [end]

  if (argc > 1 && std::string(argv[1]) == "--inspect") study.inspect(std::cout);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
