// Checks knots, and builds their guides.

#include <algorithm>
#include <cmath>
#include <limits>

#include <perch/core/error.hpp>
#include <perch/function/build.hpp>

#include "function/text.hpp"

namespace perch::detail {
namespace {

/// The words of the knots and their guide must be countable in 32 bits.
constexpr std::int64_t most_knots = std::int64_t{1} << 28;

void check_knot_count(const std::string& owner, std::int64_t count) {
  if (count < 1 || count > most_knots)
    throw Error(owner + " has " + std::to_string(count) + " knots, but needs from 1 to 2^28");
}

/// The cost of searching a sorted sample in bins from this origin. The steps in a bin are squared, since a warp waits
/// for its slowest lane.
template <class T>
double search_cost(const std::vector<T>& sample, T origin) {
  const auto key = [&](T x) { return static_cast<double>(leading_bits<T>(x - origin)); };
  const double mean_gap = (key(sample.back()) - key(sample.front()) + 1) / static_cast<double>(sample.size());
  double sum = 0;
  for (std::size_t i = 1; i < sample.size(); ++i)
    sum += std::pow(std::log2(1 + mean_gap / (key(sample[i]) - key(sample[i - 1]) + 1)), 2);
  return sum;
}

/// Whether no bin has two different knots of one curve, so that finer bins would gain nothing.
template <class T>
bool separates(const Bins<T>& bins, const std::vector<T>& knots) {
  return std::adjacent_find(knots.begin(), knots.end(), [&](T a, T b) { return a < b && bins.of(a) == bins.of(b); }) ==
         knots.end();
}

template <class T>
Bins<T> coarser(const Bins<T>& bins) {
  return {bins.origin, bins.first, bins.last, bins.scale / 4 * 3};
}

int in_words(std::size_t bytes) { return static_cast<int>((bytes + 15) / 16 * 4); }

}  // namespace

template <class T>
void check_even_knots(T first, T last, std::int64_t count) {
  const std::string owner = "the even axis from " + number_text(first) + " to " + number_text(last);
  check_knot_count(owner, count);
  if (!std::isfinite(last - first)) throw Error(owner + " must have a finite length");
  if (count > 1 && first == last) throw Error(owner + " has no room for " + std::to_string(count) + " knots");
}

template <class T>
std::vector<T> sorted_knots(const std::string& owner, const StridedValues<T>& given) {
  if (given.extents.size() != 1)
    throw Error(owner + " needs a list of knots, but has " + joined_numbers(given.extents, " x "));
  check_knot_count(owner, given.extents[0]);
  std::vector<T> knots(given.extents[0]);
  int direction = 0;
  for (std::size_t i = 0; i < knots.size(); ++i) {
    const auto refuse = [&](const std::string& cause) {
      throw Error((owner + ": knot " + std::to_string(i) + " is " + number_text(knots[i]) + ", but ").append(cause));
    };
    knots[i] = given.data[i * given.strides[0]];
    if (!std::isfinite(knots[i])) refuse("knots must be finite");
    if (!std::isfinite(knots[i] - knots[0])) refuse("its distance from knot 0 must be finite too");
    const int step = i == 0 || knots[i] == knots[i - 1] ? 0 : knots[i] > knots[i - 1] ? 1 : -1;
    if (step * direction < 0) {
      refuse(std::string("the knots before it ") + (direction > 0 ? "ascend" : "descend") + " to " +
             number_text(knots[i - 1]));
    }
    if (step != 0) direction = step;
  }
  return knots;
}

template <class T>
Bins<T> fit_bins(const T* numbers, std::int64_t count, T sign, std::int64_t most_bins) {
  constexpr std::int64_t samples = 256;
  const auto [least, greatest] = std::minmax_element(numbers, numbers + count);
  std::vector<T> sample{sign * *least, sign * *greatest};
  // The golden ratio keeps the sample from repeating with the period of a family's curves or a grid's rows.
  for (std::int64_t i = 0; i < std::min(count, samples); ++i) {
    const double share = std::fmod(static_cast<double>(i) * 0.6180339887498949, 1.0);
    sample.push_back(sign *
                     numbers[count <= samples ? i : static_cast<std::int64_t>(share * static_cast<double>(count))]);
  }
  std::sort(sample.begin(), sample.end());
  sample.erase(std::unique(sample.begin(), sample.end()), sample.end());
  const T low = sample.front();
  const T high = sample.back();

  // An origin a whole range below gives nearly even bins. Each closer one makes them more logarithmic.
  std::vector<T> origins{0};
  for (T gap = high - low; std::isnormal(gap) && low - gap < low && origins.size() < 100; gap /= 4)
    origins.push_back(low - gap);
  Bins<T> bins;
  double best = std::numeric_limits<double>::infinity();
  for (const T origin : origins) {
    if (!(origin < low && std::isnormal(low - origin) && std::isfinite(high - origin))) continue;
    if (const double cost = search_cost(sample, origin); cost < best) {
      best = cost;
      bins = {origin, leading_bits<T>(low - origin), leading_bits<T>(high - origin)};
    }
  }
  const std::int64_t keys = std::int64_t{bins.last} - bins.first + 1;
  bins.scale = static_cast<std::uint32_t>(std::min<std::int64_t>((std::min(most_bins, keys) << 32) / keys, 0xFFFFFFFF));
  return bins;
}

template <class T>
KnotIndex<T> index_knots(const std::vector<T>& knots, const std::vector<int>& starts, std::int64_t dense_bytes) {
  const auto count = static_cast<std::int64_t>(knots.size());
  const auto curves = static_cast<std::int64_t>(starts.size()) - 1;
  KnotIndex<T> index;
  KnotGuide<T>& guide = index.guide;
  guide.bins = fit_bins<T>(knots.data(), count, 1, std::clamp(dense_bytes / 4, count, 4 * count) / curves);
  while (guide.bins.count() > 2 && separates(coarser(guide.bins), knots)) guide.bins = coarser(guide.bins);
  for (guide.more_bits = 31; count >> (32 - guide.more_bits) != 0;) --guide.more_bits;
  index.starts_offset = in_words(knots.size() * sizeof(T));
  guide.offset = index.starts_offset + in_words(starts.size() * sizeof(int));

  std::vector<std::uint32_t>& words = index.words;
  words.resize(guide.offset + guide.bins.count() * curves);
  std::memcpy(words.data(), knots.data(), knots.size() * sizeof(T));
  std::copy(starts.begin(), starts.end(), words.begin() + index.starts_offset);
  for (std::int64_t curve = 0; curve < curves; ++curve) {
    // A point is above the knots of lower bins, and below those of higher ones.
    const int last = starts[curve + 1] - 2;
    int high = starts[curve];
    for (int bin = 0; bin < guide.bins.count(); ++bin) {
      const int low = high;
      while (high < last && guide.bins.of(knots[high + 1]) <= bin) ++high;
      words[guide.offset + bin * curves + curve] =
          static_cast<unsigned>(low) << guide.more_bits | std::min<unsigned>(high - low, guide.whole_curve());
    }
  }
  return index;
}

template <class T>
SortedCurves<T> sort_curves(const std::string& owner, const std::vector<std::int64_t>& counts,
                            const StridedValues<T>& knots, const StridedValues<T>& values, int quantities) {
  if (counts.empty()) throw Error(owner + " has no curves");
  std::int64_t total = 0;
  for (std::size_t curve = 0; curve < counts.size(); ++curve) {
    check_knot_count(owner + ", curve " + std::to_string(curve), counts[curve]);
    total += counts[curve];
  }
  check_knot_count(owner, total + std::count(counts.begin(), counts.end(), 1));
  if (knots.extents != std::vector{total}) {
    throw Error(owner + " has " + joined_numbers(knots.extents, " x ") +
                " knots, but the counts of its curves add up to " + std::to_string(total));
  }
  const int width = node_width<T>(quantities + 1);
  const StridedValues<T> fitted = fit_to_grid(owner, values, NodeGrid(owner, {total}, quantities, width));

  SortedCurves<T> sorted{{}, {0}, {}};
  sorted.knots.reserve(total + counts.size());
  sorted.nodes.reserve((total + counts.size()) * width);
  std::int64_t first = 0;
  for (const std::int64_t count : counts) {
    const std::vector<T> own = sorted_knots<T>(owner + ", curve " + std::to_string(sorted.starts.size() - 1),
                                               {knots.data + first * knots.strides[0], {count}, knots.strides});
    // A single knot is repeated, so that every curve has an interval.
    for (std::int64_t step = 0; step < std::max<std::int64_t>(count, 2); ++step) {
      const std::int64_t i = count == 1 ? 0 : own.back() < own.front() ? count - 1 - step : step;
      const T* node = fitted.data + (first + i) * fitted.strides[0];
      sorted.knots.push_back(own[i]);
      for (int q = 0; q < width; ++q) sorted.nodes.push_back(q < quantities ? node[q * fitted.strides[1]] : own[i]);
    }
    sorted.starts.push_back(static_cast<int>(sorted.knots.size()));
    first += count;
  }
  return sorted;
}

#define PERCH_INSTANTIATE(T)                                                                                          \
  template void check_even_knots(T, T, std::int64_t);                                                                 \
  template std::vector<T> sorted_knots(const std::string&, const StridedValues<T>&);                                  \
  template Bins<T> fit_bins(const T*, std::int64_t, T, std::int64_t);                                                 \
  template KnotIndex<T> index_knots(const std::vector<T>&, const std::vector<int>&, std::int64_t);                    \
  template SortedCurves<T> sort_curves(const std::string&, const std::vector<std::int64_t>&, const StridedValues<T>&, \
                                       const StridedValues<T>&, int);
PERCH_INSTANTIATE(float)
PERCH_INSTANTIATE(double)
#undef PERCH_INSTANTIATE

}  // namespace perch::detail
