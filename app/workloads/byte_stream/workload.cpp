#include "workloads/workloads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <string_view>
#include <utility>

#include "workloads/byte_stream/adapter.hpp"
#include "workloads/byte_stream/reference.hpp"
#include "workloads/operand.hpp"

namespace perch::app {
namespace {

using ByteWeights = decltype(ByteStreamConfig::weights);

constexpr std::int64_t default_stream_bytes = 64 << 20;
constexpr std::int64_t cheap_stream_bytes = 32 << 20;

/// The bytes of an array of any type.
class RawBytes : public Array {
 public:
  explicit RawBytes(ArrayPtr source)
      : Array(DType::uint8, {source->bytes()}, source->origin()), source_(std::move(source)) {}

  void read(Span bytes, void* out) const override {
    const std::int64_t width = size_of(source_->dtype());
    const Span covering{bytes.first / width, (bytes.end() + width - 1) / width - bytes.first / width};
    if (width == 1) return source_->read(covering, out);
    std::vector<std::byte> whole(covering.count * width);
    source_->read(covering, whole.data());
    std::copy_n(whole.data() + bytes.first % width, bytes.count, static_cast<std::byte*>(out));
  }

 private:
  ArrayPtr source_;
};

/// The first escape sequence, such as `\n` or `\x00`, that YAML left undecoded; empty if there is none.
std::string unread_escape(const std::string& characters) {
  constexpr std::string_view letters = "0abtnvfrexu";
  for (std::size_t at = 0; at + 1 < characters.size(); ++at) {
    const char next = characters[at + 1];
    if (characters[at] == '\\' && letters.find(next) != std::string_view::npos)
      return characters.substr(at, next == 'u' ? 6 : next == 'x' ? 4 : 2);
  }
  return {};
}

ByteWeights counted_characters(const Case& deck_case, const std::string& characters) {
  if (characters.empty()) throw deck_case.error("count", "names no characters");
  if (const std::string escape = unread_escape(characters); !escape.empty()) {
    throw deck_case.error("count",
                          fmt::format("{0} would count a backslash and what follows it, since YAML reads escapes only "
                                      "in double quotes; write \"{0}\", or put the backslash last if you mean it",
                                      escape));
  }
  ByteWeights weights{};
  for (const char character : characters) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte > 127) {
      throw deck_case.error("count", "only ASCII characters are one byte each; for other bytes give `weights`");
    }
    weights[byte] = 1;
  }
  return weights;
}

ByteWeights listed_weights(const Operand& given) {
  ByteWeights weights{};
  const auto count = static_cast<std::int64_t>(weights.size());
  if (given.size() != count) throw given.error(given.description() + ", but must hold 256 weights, one for each byte");
  given.as(DType::int64).array()->read({0, count}, weights.data());
  for (std::int64_t i = 0; i < count; ++i) {
    if (weights[i] != static_cast<std::int32_t>(weights[i])) {
      throw given.error_at(i, std::to_string(weights[i]), "a weight must fit in an int32");
    }
  }
  return weights;
}

ByteWeights byte_weights(const Case& deck_case) {
  refuse_both(deck_case, "count", "weights");
  if (const auto* characters = deck_case.find<std::string>("count")) return counted_characters(deck_case, *characters);
  if (const auto* weights = deck_case.find<ArrayPtr>("weights"))
    return listed_weights({deck_case, "weights", *weights});
  throw deck_case.error("count", "give the characters to count, such as `count: GC`, or 256 `weights`");
}

class ByteStreamProblem : public Problem {
 public:
  explicit ByteStreamProblem(const Case& deck_case) : config_{byte_weights(deck_case)}, reference_(config_.weights) {
    const Operand input = given_or_random(deck_case, "input", DType::uint8, {default_stream_bytes}, {"weights"});
    const std::int64_t bytes = input.array()->bytes();
    config_.fragment = std::max<std::int64_t>(1, std::min(bytes, deck_case.value_or("fragment", bytes)));
    for (const std::int64_t weight : config_.weights) {
      if (std::abs(weight) <= std::numeric_limits<std::int64_t>::max() / config_.fragment) continue;
      throw deck_case.error("fragment",
                            fmt::format("{} bytes of weight {} could overflow an int64; use smaller fragments",
                                        config_.fragment, weight));
    }
    layout_.units = layout_.items = bytes;
    layout_.inputs = {std::make_shared<RawBytes>(input.array())};
    layout_.output_dtype = DType::int64;
    layout_.output_shape = {fragments({0, bytes}).count};
    layout_.sums_overlap = true;
    layout_.table_bytes = static_cast<std::int64_t>(config_.weights.size() * sizeof(std::int32_t));
    layout_.item_name = "byte";
    layout_.reference_units = cheap_stream_bytes;
  }

  const WorkLayout& layout() const override { return layout_; }

  Parameters parameters() const override {
    const auto [least, most] = std::minmax_element(config_.weights.begin(), config_.weights.end());
    return {{"bytes", layout_.units}, {"fragment", config_.fragment}, {"min_weight", *least}, {"max_weight", *most}};
  }

  Slice slice(Span units) const override { return {{units}, fragments(units)}; }

  Mismatch verify(const Chunk& host, Span sample) const override {
    const auto* bytes = static_cast<const std::uint8_t*>(host.inputs[0]);
    const std::int64_t origin = fragments(host.units).first;
    const Span touched = fragments(sample);
    for (std::int64_t fragment = touched.first; fragment < touched.end(); ++fragment) {
      const std::int64_t first = std::max(fragment * config_.fragment, host.units.first);
      const std::int64_t end = std::min((fragment + 1) * config_.fragment, host.units.end());
      const std::int64_t expected = reference_.sum(bytes + (first - host.units.first), {first, end - first});
      const std::int64_t found = static_cast<const std::int64_t*>(host.output)[fragment - origin];
      if (found == expected) continue;
      return {1, false,
              fmt::format("fragment {} (bytes {} to {}) gave {}, not {}", fragment, first, end - 1, found, expected)};
    }
    return {};
  }

  std::unique_ptr<Adapter> adapter() const override { return byte_stream_adapter(config_); }

 private:
  Span fragments(Span bytes) const {
    const std::int64_t first = bytes.first / config_.fragment;
    return {first, bytes.count == 0 ? 0 : (bytes.end() - 1) / config_.fragment - first + 1};
  }

  ByteStreamConfig config_;
  ByteStreamReference reference_;
  WorkLayout layout_;
};

class ByteStreamWorkload : public Workload {
 public:
  std::string name() const override { return "byte_stream"; }
  std::string summary() const override { return "Sums the weights of a file's bytes, fragment by fragment"; }

  std::vector<Key> keys() const override {
    return {
        {"input", KeyKind::bytes,
         "Any file as raw bytes, or the bytes of an array's values (default: 64 MiB of random bytes)"},
        {"count", KeyKind::text, "The ASCII characters that weigh 1; all other bytes weigh 0"},
        array_key("weights", "Instead of `count`: 256 integers within int32, one for each byte", DType::int32),
        integer_key("fragment", "The bytes in one sum (default: all)", 1, std::numeric_limits<std::int64_t>::max())};
  }

  std::vector<VariantAxis> axes() const override { return byte_stream_axes(); }

  std::unique_ptr<Problem> prepare(const Case& deck_case) const override {
    return std::make_unique<ByteStreamProblem>(deck_case);
  }
};

}  // namespace

const Workload& byte_stream_workload() {
  static const ByteStreamWorkload workload;
  return workload;
}

}  // namespace perch::app
