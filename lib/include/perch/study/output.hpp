#pragma once

// A View that a studied kernel writes: saved, restored and compared where it lives.

#include <algorithm>
#include <cstring>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include <perch/core/pack.hpp>
#include <perch/study/fields.hpp>
#include <perch/study/kernel_study.hpp>
#include <perch/study/kokkos_queue.hpp>

namespace perch::detail {

/// How one number of each element is compared.
struct FieldRule {
  static constexpr double wrong = 1e300;  ///< The value returned for an error that fails the check.

  Field field;
  double tolerance = 0;
  double scale = 0;  ///< The relative error is |error| / max(|expected|, scale).
  bool allow_nan = false;

  PERCH_INLINE std::uint64_t bits(const char* element) const {
    const char* at = element + field.offset;
    return field.bytes == 8   ? load<std::uint64_t>(at)
           : field.bytes == 4 ? load<std::uint32_t>(at)
           : field.bytes == 2 ? load<std::uint16_t>(at)
                              : load<std::uint8_t>(at);
  }

  PERCH_INLINE double real(const char* element) const {
    return field.bytes == 8 ? load<double>(element + field.offset) : load<float>(element + field.offset);
  }

  /// The bits of the number 1.
  PERCH_INLINE std::uint64_t one() const {
    return field.kind != Field::real ? 1 : field.bytes == 8 ? 0x3FFULL << 52 : 0x7FULL << 23;
  }

  /// Tests the bits, so that it also works under -ffast-math.
  PERCH_INLINE bool is_nan(std::uint64_t value) const {
    return field.bytes == 8 ? (value & ~0ULL >> 1) > 0x7FFULL << 52 : (value & ~0U >> 1) > 0xFFU << 23;
  }

  /// The relative error, or `wrong`. `start` is the element before the launch, or null; an unchanged NaN passes.
  PERCH_INLINE double error(const char* found, const char* expected, const char* start) const {
    const std::uint64_t a = bits(found);
    const std::uint64_t b = bits(expected);
    if (field.kind != Field::real) return a == b ? 0 : wrong;
    if (is_nan(a) || is_nan(b)) {
      return is_nan(a) && is_nan(b) && (allow_nan || (start != nullptr && bits(start) == a)) ? 0 : wrong;
    }
    if (a == b || real(found) == real(expected)) return 0;
    const double relative = abs(real(found) - real(expected)) / max(abs(real(expected)), scale);
    return relative <= tolerance ? relative : wrong;
  }

  template <class T>
  PERCH_INLINE static T load(const char* at) {
    return *reinterpret_cast<const T*>(at);
  }
};

struct CompareElements {
  struct Worst {};
  struct FirstWrong {};
  struct CountWrong {};
  struct LeastMagnitude {};
  struct CountChanged {};
  struct FillWithOnes {};

  char* found;
  const char* expected;
  const char* start;
  const FieldRule* rules;
  int rule_count;
  int element_bytes;
  bool starts_at_one;

  /// The magnitude of the first rule's field in the reference; FieldRule::wrong for zero, infinity or NaN.
  PERCH_INLINE double magnitude(std::int64_t i) const {
    const double value = abs(rules->real(expected + i * element_bytes));
    return value > 0 && value < FieldRule::wrong ? value : FieldRule::wrong;
  }

  PERCH_INLINE double error(std::int64_t i) const {
    const std::int64_t at = i * element_bytes;
    double worst = 0;
    for (int k = 0; k < rule_count; ++k) {
      worst = max(worst, rules[k].error(found + at, expected + at, start != nullptr ? start + at : nullptr));
    }
    return worst;
  }

  KOKKOS_FUNCTION void operator()(Worst /*tag*/, std::int64_t i, double& worst) const { worst = max(worst, error(i)); }
  KOKKOS_FUNCTION void operator()(FirstWrong /*tag*/, std::int64_t i, std::int64_t& first) const {
    if (error(i) == FieldRule::wrong) first = min(first, i);
  }
  KOKKOS_FUNCTION void operator()(CountWrong /*tag*/, std::int64_t i, std::int64_t& count) const {
    if (error(i) == FieldRule::wrong) ++count;
  }
  KOKKOS_FUNCTION void operator()(LeastMagnitude /*tag*/, std::int64_t i, double& least) const {
    least = min(least, magnitude(i));
  }
  KOKKOS_FUNCTION void operator()(CountChanged /*tag*/, std::int64_t i, std::int64_t& count) const {
    for (int k = 0; k < rule_count; ++k) {
      const FieldRule& rule = rules[k];
      const std::uint64_t before = start != nullptr ? rule.bits(start + i * element_bytes)
                                   : starts_at_one  ? rule.one()
                                                    : 0;
      if (rule.bits(found + i * element_bytes) != before) ++count;
    }
  }
  KOKKOS_FUNCTION void operator()(FillWithOnes /*tag*/, std::int64_t i) const {
    for (int k = 0; k < rule_count; ++k) {
      const std::uint64_t one = rules[k].one();
      memcpy(found + i * element_bytes + rules[k].field.offset, &one, rules[k].field.bytes);
    }
  }
};

/// Samples the magnitude of one element from each of `samples` equal blocks.
struct SampleMagnitudes {
  CompareElements elements;
  std::int64_t count;
  std::int64_t samples;
  double* magnitudes;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const std::int64_t first = i * count / samples;
    // The position within the block varies, so that the sample covers every column.
    magnitudes[i] = elements.magnitude(first + i * 7919 % ((i + 1) * count / samples - first));
  }
};

/// An output that covers a View's whole span, so the gaps of a strided View are restored and compared too.
template <class Memory>
class ViewOutput : public Output {
  using Space = typename Memory::execution_space;
  using Bytes = Kokkos::View<char*, Memory>;

 public:
  template <class View>
  ViewOutput(std::string label, const View& view, const StudyOptions& options, std::int64_t terms)
      : label_(std::move(label)),
        data_(reinterpret_cast<char*>(view.data())),
        given_scale_(options.scale),
        given_tolerance_(options.tolerance),
        count_(view.data() == nullptr ? 0 : static_cast<std::int64_t>(view.span())),
        element_bytes_(sizeof(typename View::value_type)),
        saved_(allocate<Bytes>(queue_.space(), "perch::study::saved", bytes())),
        expected_(allocate<Bytes>(queue_.space(), "perch::study::expected", bytes())) {
    for (int r = 0; r < static_cast<int>(View::rank); ++r) strides_.push_back(view.extent(r) > 1 ? view.stride(r) : 0);
    for (const Field& field : fields_of<typename View::value_type>())
      rules_.push_back({field, 0, 0, options.allow_nan});
    ViewOutput::allow_for_sums(terms);
    opaque_ = rules_.empty();
    for (int byte = 0; opaque_ && byte < element_bytes_; ++byte) rules_.push_back({{Field::unsigned_integer, 1, byte}});
    copy(saved_.data(), data_);
  }

  void allow_for_sums(std::int64_t terms) override {
    for (FieldRule& rule : rules_) {
      if (rule.field.kind != Field::real) continue;
      const bool wide = rule.field.bytes == 8;
      const double epsilon = wide ? std::numeric_limits<double>::epsilon() : std::numeric_limits<float>::epsilon();
      const double usual = max(wide ? 1e-12 : 1e-5, 4 * epsilon * sqrt(static_cast<double>(terms)));
      rule.tolerance = given_tolerance_.value_or(usual);
    }
  }

  bool holds_double() const override {
    return std::any_of(rules_.begin(), rules_.end(),
                       [](const FieldRule& rule) { return rule.field.kind == Field::real && rule.field.bytes == 8; });
  }

  const std::string& label() const override { return label_; }
  bool empty() const override { return count_ == 0; }
  bool is_scalar() const override { return count_ == 1; }

  void reset() override {
    if (start == Start::saved) return copy(data_, saved_.data());
    fence_all("perch::study");
    queue_.fill(data_, 0, bytes());
    if (start == Start::ones) {
      const auto on_device = upload(queue_.space(), "perch::study::rules", rules_);
      Kokkos::parallel_for("perch::study::reset", over_all<CompareElements::FillWithOnes>(), elements(on_device));
      queue_.fence();
    }
    queue_.fence();
  }

  bool changed() override { return reduce<CompareElements::CountChanged, std::int64_t, Kokkos::Sum>(rules_) > 0; }

  void keep_as_reference() override {
    copy(expected_.data(), data_);
    for (FieldRule& rule : rules_) {
      if (rule.field.kind != Field::real || count_ == 0) continue;
      rule.scale = given_scale_ ? *given_scale_ : low_magnitude(rule);
    }
  }

  engine::Mismatch compare() override {
    const double worst = max(0.0, reduce<CompareElements::Worst, double, Kokkos::Max>(rules_));
    if (worst < FieldRule::wrong) return {worst, true, {}};
    const auto first = reduce<CompareElements::FirstWrong, std::int64_t, Kokkos::Min>(rules_);
    const auto others = reduce<CompareElements::CountWrong, std::int64_t, Kokkos::Sum>(rules_) - 1;
    engine::Mismatch mismatch = describe(first);
    if (others > 0) mismatch.detail += ", and " + std::to_string(others) + " more elements are wrong";
    return mismatch;
  }

 private:
  std::int64_t bytes() const { return count_ * element_bytes_; }

  void copy(char* to, const char* from) {
    fence_all("perch::study");
    queue_.template copy<Memory>(to, from, bytes());
    queue_.fence();
  }

  template <class Tag>
  auto over_all() {
    return Kokkos::RangePolicy<Space, Tag, Kokkos::IndexType<std::int64_t>>(queue_.space(), 0, count_);
  }

  CompareElements elements(const Kokkos::View<const FieldRule*, typename Space::memory_space>& rules) const {
    return {data_,
            expected_.data(),
            start == Start::saved ? saved_.data() : nullptr,
            rules.data(),
            static_cast<int>(rules.size()),
            element_bytes_,
            start == Start::ones};
  }

  template <class Tag, class T, template <class...> class Reducer>
  T reduce(const std::vector<FieldRule>& rules) {
    fence_all("perch::study");
    const auto on_device = upload(queue_.space(), "perch::study::rules", rules);
    T result{};
    Kokkos::parallel_reduce("perch::study::compare", over_all<Tag>(), elements(on_device),
                            Reducer<T, Kokkos::HostSpace>(result));
    return result;
  }

  /// The tenth percentile of the reference's distinct magnitudes, so that a sentinel value counts only once. The
  /// minimum is added in case the sample holds only sentinels. Fewer than four values may all be sentinels, and give 0.
  double low_magnitude(const FieldRule& rule) {
    const std::int64_t samples = min<std::int64_t>(count_, 4096);
    const auto on_device = upload(queue_.space(), "perch::study::rules", std::vector{rule});
    const auto taken = allocate<Kokkos::View<double*, Memory>>(queue_.space(), "perch::study::magnitudes", samples);
    Kokkos::parallel_for("perch::study::compare", Range<Space>(queue_.space(), 0, samples),
                         SampleMagnitudes{elements(on_device), count_, samples, taken.data()});
    std::vector<double> sampled(samples);
    Kokkos::deep_copy(HostSpan<double>(sampled.data(), samples), taken);
    std::set<double> different(sampled.begin(), sampled.end());
    different.insert(reduce<CompareElements::LeastMagnitude, double, Kokkos::Min>({rule}));
    different.erase(FieldRule::wrong);
    return different.size() < 4 ? 0 : *std::next(different.begin(), static_cast<std::ptrdiff_t>(different.size() / 10));
  }

  /// The indices, such as "(3, 1)", of the element at this offset in the span.
  std::string position(std::int64_t element) const {
    std::vector<std::size_t> axes(strides_.size());
    std::iota(axes.begin(), axes.end(), 0);
    std::sort(axes.begin(), axes.end(), [&](std::size_t a, std::size_t b) { return strides_[a] > strides_[b]; });
    std::vector<std::int64_t> indices(axes.size());
    for (const std::size_t axis : axes) {
      if (strides_[axis] > 0) indices[axis] = element / strides_[axis];
      element -= indices[axis] * strides_[axis];
    }
    std::string text;
    for (const std::int64_t index : indices) text += (text.empty() ? "(" : ", ") + std::to_string(index);
    return text.empty() ? text : text + ")";
  }

  engine::Mismatch describe(std::int64_t element) {
    const auto fetch = [&](const char* from) {
      std::vector<char> value(element_bytes_);
      queue_.template copy<Kokkos::HostSpace, Memory>(value.data(), from + element * element_bytes_, element_bytes_);
      queue_.fence();
      return value;
    };
    const std::vector<char> found = fetch(data_);
    const std::vector<char> expected = fetch(expected_.data());
    const auto rule = std::max_element(rules_.begin(), rules_.end(), [&](const FieldRule& a, const FieldRule& b) {
      return a.error(found.data(), expected.data(), nullptr) < b.error(found.data(), expected.data(), nullptr);
    });
    const bool real = rule->field.kind == Field::real;
    const auto number = [&](const std::vector<char>& value) {
      const int unused_bits = 64 - 8 * rule->field.bytes;
      const std::uint64_t bits = rule->bits(value.data());
      if (real && rule->is_nan(bits)) return std::string("NaN");
      if (rule->field.kind == Field::unsigned_integer) return std::to_string(bits);
      if (!real) return std::to_string(static_cast<std::int64_t>(bits << unused_bits) >> unused_bits);
      std::ostringstream text;
      text.precision(rule->field.bytes == 8 ? 16 : 8);
      text << rule->real(value.data());
      return text.str();
    };
    const std::string part =
        rules_.size() == 1 ? "" : (opaque_ ? "byte " : "number ") + std::to_string(rule - rules_.begin()) + " of ";
    const bool both_nan = real && rule->is_nan(rule->bits(found.data())) && rule->is_nan(rule->bits(expected.data()));
    const double error = !real ? 1
                               : abs(rule->real(found.data()) - rule->real(expected.data())) /
                                     max(abs(rule->real(expected.data())), rule->scale);
    return {error, false,
            part + label_ + position(element) + " is " + number(found) + (both_nan ? "" : ", not " + number(expected))};
  }

  KokkosQueue<Space> queue_{Space()};
  std::string label_;
  char* data_;
  std::optional<double> given_scale_;
  std::optional<double> given_tolerance_;
  std::int64_t count_;
  int element_bytes_;
  std::vector<std::int64_t> strides_;
  std::vector<FieldRule> rules_;
  bool opaque_ = false;  ///< The type's fields are unknown, so it is compared byte by byte.
  Bytes saved_;
  Bytes expected_;
};

template <class View>
std::unique_ptr<Output> make_output(const std::string& label, const View& view, const StudyOptions& options,
                                    std::int64_t terms = 1) {
  return std::make_unique<ViewOutput<typename View::memory_space>>(label, view, options, terms);
}

}  // namespace perch::detail
