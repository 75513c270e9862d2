#pragma once

#include <cstdint>

#include <perch/kernels/byte_stream/input.hpp>
#include <perch/launch/traits.hpp>

namespace perch::detail {

/// How a stream's window is split into pieces. Positions count from `origin`, an aligned address at or before the
/// window.
struct Pieces {
  const std::uint8_t* origin;
  std::int64_t begin;
  std::int64_t end;
  std::int64_t fragment;
  std::int64_t first_fragment;  ///< Where the fragment that holds `begin` starts; it may be negative.
  std::int64_t piece;           ///< A long fragment is summed in pieces of this many bytes.
  std::int64_t per_fragment;
  std::int64_t first_piece;
  std::int64_t piece_count;
  int per_thread;
  int lanes;
  std::int64_t* sums;  ///< Points to the sum of the window's first fragment.
  bool shares_sums;    ///< Several pieces or windows add to one sum, which starts at zero.
  bool small_weights;  ///< The weights of one loop iteration can be summed in 32 bits.
};

template <class Reader, class = void>
inline constexpr bool sums_runs = false;
template <class Reader>
inline constexpr bool sums_runs<Reader, std::void_t<decltype(std::declval<Reader>().sum(nullptr, 0))>> = true;

/// Sums the weights of each piece's bytes. The vector lanes of one team thread share a piece.
template <class Space, StreamRead Read, int N>
struct SumFragments {
  static constexpr bool convergent_lookups = is_host<Space>;  // On a GPU, lanes run out of bytes at different times.
  static constexpr int in_flight = is_host<Space> ? 1 : 4;
  using Member = typename Kokkos::TeamPolicy<Space>::member_type;
  using SmallTables = void;
  using Bytes = Pack<std::uint8_t, N>;

  StreamReader<Read, N> reader;
  Pieces pieces;

  TuningFacts tuning_facts(std::int64_t /*teams*/) const {
    return {pieces.end - pieces.begin, {static_cast<int>(pieces.piece), pieces.small_weights ? 4 : 8}};
  }

  template <class Table>
  PERCH_INLINE void operator()(const Member& team, const Table& weights) const {
    const Pieces p = pieces;
    const int threads = is_host<Space> ? 1 : team.team_size();
    std::int64_t index = std::int64_t{team.league_rank()} * threads * p.per_thread + team.team_rank();
    PERCH_NO_UNROLL
    for (int done = 0; done < p.per_thread && index < p.piece_count; ++done, index += threads) {
      const std::int64_t number = p.first_piece + index;
      const std::int64_t fragment = p.per_fragment == 1 ? number : number / p.per_fragment;
      const std::int64_t start = p.first_fragment + fragment * p.fragment;
      const std::int64_t from = start + (number - fragment * p.per_fragment) * p.piece;
      const std::int64_t to = min(min(from + p.piece, start + p.fragment), p.end);
      std::int64_t sum = 0;
      Kokkos::parallel_reduce(
          Kokkos::ThreadVectorRange(team, p.lanes),
          [&](int lane, std::int64_t& partial) { partial += sum_lane(max(from, p.begin), to, lane, weights); }, sum);
      Kokkos::single(Kokkos::PerThread(team), [&] {
        if (p.shares_sums) {
          Kokkos::atomic_add(p.sums + fragment, sum);
        } else {
          p.sums[fragment] = sum;
        }
      });
    }
  }

  /// One lane's part of the sum over [from, to): whole packs, and the unaligned bytes at either end.
  template <class Table>
  PERCH_INLINE std::int64_t sum_lane(std::int64_t from, std::int64_t to, int lane, const Table& weights) const {
    const int lanes = is_host<Space> ? 1 : pieces.lanes;
    const std::int64_t first_pack = (from + N - 1) / N;
    const auto packs = static_cast<int>(max<std::int64_t>(0, to / N - first_pack));
    const auto head = static_cast<int>(min(first_pack * N, to) - from);
    const auto loose = static_cast<int>(to - from) - packs * N;

    std::int64_t sum = 0;
    if constexpr (sums_runs<decltype(weights.reader)>) {
      sum = weights.reader.sum(pieces.origin + first_pack * N, packs * N);
    } else {
      sum = pieces.small_weights ? sum_packs<std::int32_t>(first_pack, packs, lane, lanes, weights)
                                 : sum_packs<std::int64_t>(first_pack, packs, lane, lanes, weights);
    }
    PERCH_NO_UNROLL
    for (int i = lane; i < loose; i += lanes) sum += weights(pieces.origin[from + i + (i < head ? 0 : packs * N)]);
    return sum;
  }

  template <class Partial, class Table>
  PERCH_INLINE std::int64_t sum_packs(std::int64_t first, int packs, int lane, int lanes, const Table& weights) const {
    std::int64_t sum = 0;
    PERCH_NO_UNROLL
    for (int i = lane; i < packs; i += in_flight * lanes) {
      StreamPack<N> words[in_flight] = {};
      PERCH_UNROLL
      for (int b = 0; b < in_flight; ++b) {
        if (i + b * lanes < packs) words[b] = reader[first + i + b * lanes];
      }
      Partial partial = 0;
      PERCH_UNROLL
      for (int b = 0; b < in_flight; ++b) {
        if (i + b * lanes >= packs) continue;
        const auto bytes = bit_cast<Bytes>(words[b]);
        PERCH_EACH
        for (int j = 0; j < N; ++j) partial += weights(bytes[j]);
      }
      sum += partial;
    }
    return sum;
  }
};

}  // namespace perch::detail
