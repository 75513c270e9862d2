// CRC-32 of many messages: a chain of dependent lookups in a table that has a generator.

#include <algorithm>

#include "example.hpp"

constexpr int length = 9;

// [generator]
struct CrcOfByte {
  KOKKOS_FUNCTION std::uint32_t operator()(int byte) const {
    std::uint32_t crc = byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) != 0 ? 0xEDB88320U : 0);
    return crc;
  }
};

perch::Table<std::uint32_t, CrcOfByte> make_table() { return {"crc", 1, 256, CrcOfByte{}}; }
// [end]

struct Checksum {
  Kokkos::View<const std::uint8_t*> messages;
  Kokkos::View<std::uint32_t*> sums;

  template <class Table>
  KOKKOS_FUNCTION void operator()(std::int64_t message, const Table& table) const {
    std::uint32_t crc = ~0U;
    for (int i = 0; i < length; ++i) crc = table((crc ^ messages(length * message + i)) & 0xFF) ^ (crc >> 8);
    sums(message) = ~crc;
  }
};

/// The reference: CRC-32 by long division, one bit at a time.
std::uint32_t bitwise_crc(const std::uint8_t* message) {
  std::uint32_t crc = ~0U;
  for (int bit = 0; bit < 8 * length; ++bit) {
    crc = (crc >> 1) ^ (((crc ^ (message[bit / 8] >> bit % 8)) & 1) != 0 ? 0xEDB88320U : 0);
  }
  return ~crc;
}

bool check_messages(perch::Tuner& tuner) {
  const std::int64_t count = 1 << 19;
  auto messages = example::random_bytes(length * count);
  std::copy_n("123456789", length, messages.begin());
  const auto table = make_table();
  const Checksum kernel{example::to_device("messages", messages), Kokkos::View<std::uint32_t*>("sums", count)};
  for (int i = 0; i < example::launches; ++i) perch::parallel_for("crc32", count, table, tuner, kernel);

  const auto sums = example::to_host(kernel.sums);
  std::cout << "CRC-32 of 123456789: 0x" << std::hex << std::uppercase << sums[0] << std::dec << '\n';
  for (std::int64_t i = 0; i < count; ++i) {
    if (sums[i] != bitwise_crc(&messages[length * i])) return false;
  }
  return sums[0] == 0xCBF43926;
}

int main(int argc, char** argv) { return example::run(argc, argv, check_messages); }
