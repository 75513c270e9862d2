#include "arrays/generate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "arrays/elements.hpp"
#include "arrays/shape.hpp"
#include "model/error.hpp"

namespace perch::app {
namespace {

/// The elements that are generated together: what a warp reads at once when each lane takes 16.
constexpr int group_size = 512;
constexpr int warp_lanes = 32;

/// An element's class, 0 to 31. A warp reads 32 different classes at once if each lane takes 1, 2, 4, 8 or 16 elements.
constexpr int lane_class(int position) { return (position ^ (position >> 5)) & (warp_lanes - 1); }

/// Splits a group's random 64-bit words into `Count` draws, using every bit.
template <class Draw, int Count = group_size>
std::array<Draw, Count> group_draws(std::uint64_t seed, std::uint64_t group) {
  constexpr int per_word = 8 / sizeof(Draw);
  std::array<Draw, Count> draws;
  for (int word = 0; word < Count / per_word; ++word) {
    const std::uint64_t bits = random_bits(seed, group * (Count / per_word) + word);
    if constexpr (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) {
      std::memcpy(&draws[word * per_word], &bits, sizeof(bits));
    } else {
      for (int i = 0; i < per_word; ++i) draws[word * per_word + i] = static_cast<Draw>(bits >> (64 / per_word * i));
    }
  }
  return draws;
}

/// Scales random bits to [0, last].
std::uint64_t scale_bits(std::uint64_t bits, std::uint64_t last) {
  return static_cast<std::uint64_t>((static_cast<__uint128_t>(bits) * last + bits) >> 64);
}

/// Draws k from [0, last] with a probability in proportion to (k + 1)^-exponent. From k = 2048 on, the next k / 2048
/// values share k's bucket and probability, so any range takes little memory.
class Zipf {
 public:
  Zipf(std::uint64_t last, double exponent) {
    std::vector<double> sums;
    for (std::uint64_t first = 0;; first += buckets_.back().more + 1) {
      const std::uint64_t more = std::min(first / 2048, last - first);
      const double middle = static_cast<double>(first) + static_cast<double>(more) / 2;
      // Rounding to float hides the last bits of pow, in which libraries differ.
      const auto weight = static_cast<float>(static_cast<double>(more + 1) * std::pow(middle + 1, -exponent));
      sums.push_back((sums.empty() ? 0 : sums.back()) + weight);
      buckets_.push_back({first, more, ~std::uint64_t{0}});
      if (more == last - first) break;
    }
    for (std::size_t at = 0; sums[at] / sums.back() < 1; ++at) {
      buckets_[at].last_bits = static_cast<std::uint64_t>(sums[at] / sums.back() * 0x1p64);
    }
    std::uint32_t at = 0;
    for (std::uint64_t leading = 0; leading < 1U << guide_bits; ++leading) {
      while (leading << (64 - guide_bits) > buckets_[at].last_bits) ++at;
      guide_.push_back(at);
    }
  }

  std::uint64_t draw(std::uint64_t bits) const {
    std::size_t at = guide_[bits >> (64 - guide_bits)];
    while (bits > buckets_[at].last_bits) ++at;
    // An odd multiplier spreads the bits that chose the bucket over its values.
    return buckets_[at].first + scale_bits(bits * 0x9e3779b97f4a7c15, buckets_[at].more);
  }

 private:
  static constexpr int guide_bits = 14;

  struct Bucket {
    std::uint64_t first;
    std::uint64_t more;       ///< The bucket holds the values from first to first + more.
    std::uint64_t last_bits;  ///< The cumulative probability, times 2^64.
  };

  std::vector<Bucket> buckets_;
  std::vector<std::uint32_t> guide_;  ///< For each value of the leading bits, the first bucket to try.
};

class GeneratedArray : public Array {
 public:
  explicit GeneratedArray(const GeneratorSpec& spec) : Array(spec.dtype, spec.shape, generated_origin), spec_(spec) {}

  void read(Span elements, void* out) const final {
    const int size = size_of(dtype());
    std::vector<std::byte> partial;
    for (std::int64_t at = elements.first; at < elements.end();) {
      std::byte* to = static_cast<std::byte*>(out) + (at - elements.first) * size;
      const std::int64_t skipped = at % group_size;
      const std::int64_t count = std::min(group_size - skipped, elements.end() - at);
      if (count == group_size) {
        fill(at / group_size, to);
      } else {
        partial.resize(group_size * size);
        fill(at / group_size, partial.data());
        std::copy_n(partial.data() + skipped * size, count * size, to);
      }
      at += count;
    }
  }

 protected:
  virtual void fill(std::uint64_t group, void* out) const = 0;

  GeneratorSpec spec_;
};

/// Integers from `first` to `first + last`. T is unsigned, since sums wrap to the right bits for a signed type too.
template <class T>
class GeneratedIntegers : public GeneratedArray {
 public:
  GeneratedIntegers(const GeneratorSpec& spec, std::uint64_t first, std::uint64_t last)
      : GeneratedArray(spec), first_(first), last_(last) {
    if (spec.pattern == Pattern::zipf) zipf_.emplace(last, spec.exponent);
  }

  ArrayPtr as_indices_below(std::int64_t limit) const override {
    if (spec_.low || spec_.high || limit < 1) return nullptr;
    const std::uint64_t largest = first_ + last_;
    return std::make_shared<GeneratedIntegers>(spec_, 0, std::min<std::uint64_t>(limit - 1, largest));
  }

 private:
  void fill(std::uint64_t group, void* out) const override {
    T* values = static_cast<T*>(out);
    // Local copies, which the stores cannot alias, so the loops vectorise.
    const std::uint64_t first = first_;
    const std::uint64_t last = last_;
    const auto store = [&](const auto& draws, const auto& offset_of) {
      for (int p = 0; p < group_size; ++p) values[p] = static_cast<T>(first + offset_of(draws[p]));
    };
    const std::uint64_t seed = spec_.seed;
    if (zipf_) {
      store(group_draws<std::uint64_t>(seed, group), [&](std::uint64_t bits) { return zipf_->draw(bits); });
    } else if (spec_.pattern != Pattern::random) {
      const auto offsets = lane_offsets(group);
      for (int p = 0; p < group_size; ++p) values[p] = static_cast<T>(first + offsets[lane_class(p)]);
    } else if ((last & (last + 1)) == 0) {
      store(group_draws<T>(seed, group), [&](T bits) { return static_cast<T>(bits & last); });
    } else if (last < 1 << 20) {  // With 32 bits for each value, the bias is below 1 in 4096.
      store(group_draws<std::uint32_t>(seed, group), [&](std::uint64_t bits) { return bits * (last + 1) >> 32; });
    } else {
      store(group_draws<std::uint64_t>(seed, group), [&](std::uint64_t bits) { return scale_bits(bits, last); });
    }
  }

  /// The value of each lane class in a group, as an offset from `first`.
  std::array<std::uint64_t, warp_lanes> lane_offsets(std::uint64_t group) const {
    std::array<std::uint64_t, warp_lanes> offsets{};
    const auto draw = [&](int i, std::uint64_t last) {
      return scale_bits(random_bits(spec_.seed, group * warp_lanes + i), last);
    };
    if (spec_.pattern == Pattern::strided) {
      const __uint128_t range = static_cast<__uint128_t>(last_) + 1;
      const __uint128_t stride = spec_.stride % range;
      offsets[0] = draw(0, last_);
      for (int i = 1; i < warp_lanes; ++i) {
        const __uint128_t next = offsets[i - 1] + stride;
        offsets[i] = static_cast<std::uint64_t>(next < range ? next : next - range);
      }
      return offsets;
    }
    const std::uint64_t asked = spec_.pattern == Pattern::uniform ? 1 : spec_.distinct;
    const int count = static_cast<int>(std::min(asked - 1, last_)) + 1;
    for (int i = 0; i < count; ++i) {  // Floyd's sampling without replacement
      const std::uint64_t top = last_ - (count - 1 - i);
      const std::uint64_t pick = draw(i, top);
      offsets[i] = std::count(offsets.begin(), offsets.begin() + i, pick) == 0 ? pick : top;
    }
    for (int i = count; i < warp_lanes; ++i) offsets[i] = offsets[i - count];
    return offsets;
  }

  std::uint64_t first_, last_;
  std::optional<Zipf> zipf_;
};

template <class T, int Parts>
class GeneratedFloats : public GeneratedArray {
 public:
  explicit GeneratedFloats(const GeneratorSpec& spec)
      : GeneratedArray(spec), low_(spec.low.value_or(-1)), high_(spec.high.value_or(1)) {
    T bound{};
    if (!std::isfinite(high_ - low_) || !narrow_to(low_, bound) || !narrow_to(high_, bound) ||
        !narrow_to(low_ + (high_ - low_) / 2, middle_) ||
        !(static_cast<double>(middle_) >= low_ && static_cast<double>(middle_) < high_)) {
      throw InputError(
          fmt::format("low ({}) must be below high ({}), and both within {}", low_, high_, info(spec.dtype).name));
    }
  }

 private:
  void fill(std::uint64_t group, void* out) const override {
    constexpr bool wide = sizeof(T) == 8;
    const auto draws =
        group_draws<std::conditional_t<wide, std::uint64_t, std::uint32_t>, group_size * Parts>(spec_.seed, group);
    const double low = low_;
    const double high = high_;
    const T middle = middle_;
    // Add first, then multiply: the other order may become a fused multiply-add, which rounds differently.
    const double start = low / (high - low);
    for (int p = 0; p < group_size * Parts; ++p) {
      const double fraction = wide ? static_cast<double>(static_cast<std::int64_t>(draws[p] >> 11)) * 0x1p-53
                                   : static_cast<double>(static_cast<std::int32_t>(draws[p] >> 8)) * 0x1p-24;
      const auto value = static_cast<T>((start + fraction) * (high - low));
      const bool rounded_out = static_cast<double>(value) < low || static_cast<double>(value) >= high;
      static_cast<T*>(out)[p] = rounded_out ? middle : value;
    }
  }

  double low_, high_;
  T middle_{};
};

template <class T>
ArrayPtr generate_integers(const GeneratorSpec& spec) {
  const __int128_t min = std::numeric_limits<T>::min();
  const __int128_t end = spec.dtype == DType::boolean ? 2 : static_cast<__int128_t>(std::numeric_limits<T>::max()) + 1;
  const auto bound = [&](const char* key, std::optional<double> given, __int128_t fallback) {
    if (!given) return fallback;
    if (*given != std::floor(*given) || *given < static_cast<double>(min) || *given > static_cast<double>(end)) {
      throw InputError(fmt::format("{} is {}, but must be a whole number from {} to {} for {}", key, *given, min, end,
                                   info(spec.dtype).name));
    }
    return static_cast<__int128_t>(*given);
  };
  const __int128_t high = bound("high", spec.high, end);
  const __int128_t low = bound("low", spec.low, spec.high && high > 0 ? 0 : min);
  if (low >= high) throw InputError(fmt::format("low ({}) must be below high ({})", low, high));
  return std::make_shared<GeneratedIntegers<std::make_unsigned_t<T>>>(spec, static_cast<std::uint64_t>(low),
                                                                      static_cast<std::uint64_t>(high - low - 1));
}

}  // namespace

ArrayPtr generate(const GeneratorSpec& spec) {
  checked_bytes(spec.dtype, spec.shape, generated_origin);
  if (spec.pattern != Pattern::random && !is_integer(spec.dtype)) {
    throw InputError(fmt::format("the pattern {} gives indices, so it needs an integer dtype, not {}",
                                 pattern_names[static_cast<std::size_t>(spec.pattern)], info(spec.dtype).name));
  }
  if (spec.distinct < 1 || spec.distinct > warp_lanes) {
    throw InputError(fmt::format("distinct is {}, but must be from 1 to {}", spec.distinct, warp_lanes));
  }
  if (spec.stride < 0) throw InputError(fmt::format("stride is {}, but must be 0 or more", spec.stride));
  if (!(spec.exponent >= 0)) throw InputError(fmt::format("exponent is {}, but must be 0 or more", spec.exponent));

  return visit_part_type(spec.dtype, [&](auto zero) -> ArrayPtr {
    using T = decltype(zero);
    if constexpr (std::is_integral_v<T>) {
      return generate_integers<T>(spec);
    } else {
      if (parts_of(spec.dtype) == 2) return std::make_shared<GeneratedFloats<T, 2>>(spec);
      return std::make_shared<GeneratedFloats<T, 1>>(spec);
    }
  });
}

}  // namespace perch::app
