#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <type_traits>

#include <perch/kernels/byte_stream/kernel.hpp>
#include <perch/perch.hpp>

namespace perch {

/// The fragments that `size` bytes touch, if the first is `skip` bytes into its fragment.
constexpr std::int64_t fragment_count(std::int64_t size, std::int64_t fragment, std::int64_t skip = 0) {
  return size == 0 ? 0 : (skip + size - 1) / fragment + 1;
}

namespace detail {

struct FragmentJob {
  std::int64_t fragment = 1;
  std::int64_t skip = 0;
  std::int64_t* sums = nullptr;
  bool small_weights = false;
};

template <class Space>
std::int64_t longest_piece() {
  return is_host<Space> ? 256 * 1024 : 16 * 1024;
}

template <class Space>
bool shares_sums(const ByteStream<Space>& stream, const FragmentJob& job) {
  return Internals::of(stream).size() > 1 || job.fragment > longest_piece<Space>();
}

/// Calls `action(policy, kernel)` for one window, read N bytes at a time.
template <StreamRead Read, int N, class Space, class Action>
decltype(auto) with_fragment_kernel(const Space& space, const ByteStream<Space>& stream, const StreamWindow& window,
                                    const FragmentJob& job, const Action& action) {
  const std::uint8_t* start = stream.data() + window.first;
  const std::int64_t position = job.skip + window.first;
  const std::int64_t within = position % job.fragment;
  Pieces p{};
  p.begin = reinterpret_cast<std::uintptr_t>(start) % N;
  p.origin = start - p.begin;
  p.end = p.begin + window.count;
  p.fragment = job.fragment;
  p.first_fragment = p.begin - within;
  p.piece = min(job.fragment, longest_piece<Space>());
  p.per_fragment = divide_up(job.fragment, p.piece);
  p.first_piece = within / p.piece;
  const std::int64_t last = within + window.count - 1;
  p.piece_count = last / p.fragment * p.per_fragment + last % p.fragment / p.piece + 1 - p.first_piece;
  p.sums = job.sums + position / job.fragment;
  p.shares_sums = shares_sums(stream, job);
  p.small_weights = job.small_weights;

  // Each lane gets about 16 packs of a piece, and each team enough pieces to amortise setting up its table.
  p.lanes = 1;
  while (p.lanes < warp_size<Space> && 2 * p.lanes * 16 * N <= p.piece + p.piece / 4) p.lanes *= 2;
  const int team_size = is_host<Space> ? 1 : TuningParameters<Space>::team_size / p.lanes;
  const std::int64_t threads = max(1, space.concurrency() / p.lanes);
  const std::int64_t enough = is_host<Space> ? divide_up(p.piece_count, threads)
                                             : min(divide_up(128 * 1024, team_size * p.piece), p.piece_count / threads);
  p.per_thread = static_cast<int>(std::clamp<std::int64_t>(enough, 1, 1 << 30));
  const auto teams = static_cast<int>(divide_up(p.piece_count, std::int64_t{team_size} * p.per_thread));

  StreamReader<Read, N> reader;
  if constexpr (Read != StreamRead::texture) reader = {p.origin};
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (Read == StreamRead::texture) {
    if (window.texture) reader = {static_cast<BoundTexture<StreamPack<N>>*>(window.texture.get())->handle()};
  }
#endif
  return action(Kokkos::TeamPolicy<Space>(space, teams, team_size, p.lanes), SumFragments<Space, Read, N>{reader, p});
}

/// As above, with the stream's own path and width.
template <class Space, class Action>
decltype(auto) with_fragment_kernel(const Space& space, const ByteStream<Space>& stream, const StreamWindow& window,
                                    const FragmentJob& job, const Action& action) {
  if constexpr (is_host<Space>) {
    return with_fragment_kernel<StreamRead::global, 2 * cache_line>(space, stream, window, job, action);
  } else {
    const auto by_width = [&](auto path) {
      constexpr StreamRead read = decltype(path)::value;
      if (stream.width() == 1) return with_fragment_kernel<read, 1>(space, stream, window, job, action);
      if (stream.width() == 4) return with_fragment_kernel<read, 4>(space, stream, window, job, action);
      return with_fragment_kernel<read, 16>(space, stream, window, job, action);
    };
    if constexpr (is_cuda<Space>) {
      if (stream.read() == StreamRead::texture)
        return by_width(std::integral_constant<StreamRead, StreamRead::texture>());
      if (stream.read() == StreamRead::random_access) {
        return by_width(std::integral_constant<StreamRead, StreamRead::random_access>());
      }
    }
    return by_width(std::integral_constant<StreamRead, StreamRead::global>());
  }
}

}  // namespace detail

inline namespace PERCH_ISA {

/// sums[f] = the sum of weights[byte] over fragment f of the stream; the last fragment may be short. For a stream that
/// continues another, `skip` is how far into its fragment the first byte lies.
template <class Space, class Weight, class Sums, class Where>
void sum_fragments(const Space& space, const ByteStream<Space>& stream, const Table<Weight>& weights,
                   std::int64_t fragment, const Sums& sums, Where&& where, std::int64_t skip = 0) {
  static_assert(std::is_integral_v<Weight> && sizeof(Weight) <= 4, "the weights must be integers of up to 32 bits");
  static_assert(std::is_same_v<typename Sums::value_type, std::int64_t>, "the sums must be a View of std::int64_t");
  static const std::string label = "perch::sum_fragments";
  detail::require(weights.size() == 256, label.c_str(), "there must be 256 weights");
  detail::require(skip >= 0 && skip < fragment, label.c_str(), "fragment must be positive, and skip below it");
  detail::require(detail::flat_size<Space>(label.c_str(), sums) == fragment_count(stream.size(), fragment, skip),
                  label.c_str(), "the sums must have perch::fragment_count(size, fragment, skip) elements");
  if (stream.size() == 0) return;

  const bool small = std::all_of(weights.host_data(), weights.host_data() + 256,
                                 [](std::int64_t weight) { return detail::abs(weight) < (1 << 24); });
  const detail::FragmentJob job{detail::min(fragment, skip + stream.size()), skip, sums.data(), small};
  if (detail::shares_sums(stream, job) && !detail::is_dry_run<Where>) Kokkos::deep_copy(space, sums, 0);
  for (const detail::StreamWindow& window : detail::Internals::of(stream)) {
    detail::with_fragment_kernel(space, stream, window, job, [&](const auto& policy, const auto& kernel) {
      parallel_for(label, policy, weights, where, kernel);
    });
  }
}

}  // namespace PERCH_ISA
}  // namespace perch
