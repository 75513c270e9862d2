// The ten rounds of AES-128 in counter mode, with one table of 256 words and random round keys.

#include "compare.hpp"

namespace bench {

struct Cipher {
  using Data = std::uint32_t[256];
  using Block = perch::Pack<std::uint32_t, 4>;
  using Blocks = Kokkos::View<std::uint32_t* [4], Kokkos::LayoutRight>;
  Blocks::const_type clear;
  Blocks secret;
  Block keys[11];

  int work() const { return clear.extent_int(0); }

  template <class Table>
  KOKKOS_FUNCTION void operator()(int i, const Table& table) const {
    Block state = keys[0];
    state[3] ^= i;
    PERCH_UNROLL
    for (int round = 1; round <= 10; ++round) {
      Block next = keys[round];
      PERCH_UNROLL
      for (int byte = 0; byte < 16; ++byte) {
        const int column = byte / 4;
        const int shift = byte % 4 * 8;
        const std::uint32_t mixed = table(static_cast<int>(state[(column + byte) % 4] >> shift & 255));
        // The last round omits MixColumns, and an entry's second byte is the plain S-box value.
        next[column] ^= round == 10 ? (mixed >> 8 & 255) << shift : mixed << shift | mixed >> (32 - shift) % 32;
      }
      state = next;
    }
    const Block text = *reinterpret_cast<const Block*>(&clear(i, 0));
    for (int word = 0; word < 4; ++word) state[word] ^= text[word];
    *reinterpret_cast<Block*>(&secret(i, 0)) = state;
  }
};

namespace {

std::uint32_t times(std::uint32_t a, std::uint32_t b) {
  std::uint32_t product = 0;
  for (; b != 0; b >>= 1, a = a << 1 ^ (a >> 7) * 0x11B) product ^= (b & 1) * a;
  return product;
}

/// The S-box value of a byte, times a column of the MixColumns matrix.
std::uint32_t mixed_substitute(int byte) {
  std::uint32_t inverse = 1;
  for (int power = 0; power < 254; ++power) inverse = times(inverse, byte);
  const std::uint32_t spread = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4;
  const std::uint32_t substitute = (spread ^ spread >> 8 ^ 0x63) & 255;
  return times(substitute, 2) | substitute << 8 | substitute << 16 | times(substitute, 3) << 24;
}

}  // namespace

void cipher(bool small) {
  const int blocks = small ? 2001 : 1 << 23;
  Cipher kernel{randomly_filled(Cipher::Blocks("clear", blocks)), Cipher::Blocks("secret", blocks), {}};
  for (int word = 0; word < 44; ++word) kernel.keys[word / 4][word % 4] = random_bits(word);
  compare("cipher", kernel, tabulate<Cipher>(mixed_substitute), kernel.secret);
}

}  // namespace bench
