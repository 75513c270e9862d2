#include "deck/keys.hpp"

#include <fmt/format.h>

#include <perch/engine/names.hpp>
#include <perch/engine/report/format.hpp>

#include "arrays/file_spec.hpp"
#include "arrays/generate.hpp"

namespace perch::app {
namespace {

constexpr std::int64_t no_minimum = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t most_samples = 1'000'000;
constexpr std::int64_t seconds_per_day = 86'400;

Keys measure_keys() {
  return {
      {"precision", KeyKind::real, "Sample until each median's 95% interval is within this share of it", {}, {}, 0, 1},
      {"budget", KeyKind::real, "Seconds of sampling for one case", {}, {}, 0, seconds_per_day},
      {"min_samples", KeyKind::integer, "The fewest samples of a variant", {}, {}, 1, most_samples},
      {"max_samples", KeyKind::integer, "The most samples of a variant", {}, {}, 1, most_samples},
      {"cache", KeyKind::choice, "cold flushes the last-level cache before each sample", {"warm", "cold"}}};
}

Key dtype_key() {
  Key key{"dtype", KeyKind::choice, "The type of the elements"};
  for (const auto& entry : dtypes) key.choices.emplace_back(entry.name);
  key.aliases = {{"half", "float16"}, {"float", "float32"}, {"double", "float64"}, {"int", "int32"}, {"byte", "uint8"}};
  // NumPy's short codes: u1, f4, c16.
  for (const auto& entry : dtypes) key.aliases.emplace_back(entry.kind + std::to_string(entry.bytes), entry.name);
  return key;
}

Keys array_keys() {
  return {{"file", KeyKind::text, "A .npy file, a text table, C source, an image, FASTA, PQR or raw values"},
          {"values", KeyKind::numbers, "The elements, written out"},
          {"generate", KeyKind::choice, "The pattern of generated data", {pattern_names.begin(), pattern_names.end()}},
          dtype_key(),
          {"shape", KeyKind::shape, "The extents, slowest first"},
          {"format",
           KeyKind::choice,
           "How a file is read, whatever its ending",
           {file_format_names.begin(), file_format_names.end()}},
          {"skip", KeyKind::integer, "The lines above a text file's numbers", {}, {}, 0, max_text_bytes},
          {"rows",
           KeyKind::integer,
           "How many rows of a text table to read; whatever follows is ignored",
           {},
           {},
           1,
           max_text_bytes},
          {"comments",
           KeyKind::choice,
           "Whether lines that start with # or %, and would fit as rows, are comments",
           {"false", "true"}},
          {"columns", KeyKind::columns, "The columns of a text table to take, by number from 0 or by name"},
          {"name", KeyKind::text, "Which array of a C file"},
          {"palette",
           KeyKind::choice,
           "What the pixels of an indexed image stand for",
           {"indices", "colours"},
           {{"colors", "colours"}}},
          {"transpose", KeyKind::choice, "Whether a file's two axes are swapped, after any shape", {"false", "true"}},
          {"low", KeyKind::real, "The least generated value", {}, {}, no_minimum},
          {"high", KeyKind::real, "Generated values stay below this", {}, {}, no_minimum},
          {"distinct", KeyKind::integer, "For distinct: the different indices in a warp", {}, {}, 1},
          {"stride", KeyKind::integer, "For strided: the step between neighbours' indices"},
          {"exponent", KeyKind::real, "For zipf: the larger, the more the first indices dominate"},
          {"seed", KeyKind::integer, "Replaces the seed that comes from the case's seed and the key's name"}};
}

Keys even_axis_keys() {
  return {{"first", KeyKind::real, "The first knot", {}, {}, no_minimum},
          {"last", KeyKind::real, "The last knot", {}, {}, no_minimum},
          {"spacing", KeyKind::choice, "Whether the knots or their logarithms are even", {"linear", "log"}}};
}

std::string bound_text(std::int64_t bound) {
  const bool large_power = bound >= 1 << 20 && (bound & (bound - 1)) == 0;
  return large_power ? fmt::format("2^{}", __builtin_ctzll(bound)) : std::to_string(bound);
}

std::string range_in_words(const Key& key) {
  if (key.has_min() && key.has_max()) return fmt::format(" from {} to {}", key.min, bound_text(key.max));
  if (key.has_min()) return fmt::format(", {} or more", key.min);
  return key.has_max() ? fmt::format(", {} or less", bound_text(key.max)) : "";
}

}  // namespace

Keys common_keys(const Workloads& workloads) {
  Key workload{"workload", KeyKind::choice, "What to compute"};
  for (const Workload* entry : workloads) workload.choices.push_back(entry->name());
  return {{"name", KeyKind::text, "The case's name in reports"},
          workload,
          {"output", KeyKind::text, "The file for the result; may hold {name} or a swept {key}"},
          {"seed", KeyKind::integer, "The seed of generated data"},
          {"measure", KeyKind::measure, "How variants are timed"}};
}

const Key& sweep_key() {
  static const Key key{"sweep", KeyKind::sweep, "Keys with lists of values; each combination is a case"};
  return key;
}

const Key& cases_key() {
  static const Key key{"cases", KeyKind::cases, "Several cases, for which the top-level keys are defaults"};
  return key;
}

const Key& format_key() {
  static const Key key{"format", KeyKind::integer, "The version of the deck format", {}, {}, 1, 1};
  return key;
}

Keys workload_keys(const Workload& workload) {
  Keys keys = workload.keys();
  for (const VariantAxis& axis : workload.axes())
    keys.push_back({axis.name, KeyKind::axis, axis.help, axis.value_names(), axis.aliases});
  return keys;
}

const Keys& nested_keys(KeyKind kind) {
  static const Keys measure = measure_keys();
  static const Keys array = array_keys();
  static const Keys even_axis = even_axis_keys();
  static const Keys none;
  if (kind == KeyKind::measure) return measure;
  if (kind == KeyKind::even_axis) return even_axis;
  return kind == KeyKind::array || kind == KeyKind::bytes ? array : none;
}

const Key* find_key(const Keys& keys, const std::string& name) {
  for (const Key& key : keys) {
    if (engine::same_name(key.name, name)) return &key;
  }
  return nullptr;
}

std::vector<std::string> key_names(const Keys& keys) {
  std::vector<std::string> names;
  names.reserve(keys.size());
  for (const Key& key : keys) names.push_back(key.name);
  return names;
}

std::string expectation(const Key& key) {
  switch (key.kind) {
    case KeyKind::integer:
      return key.min == key.max ? std::to_string(key.min) : "a whole number" + range_in_words(key);
    case KeyKind::real:
      return "a number" + range_in_words(key);
    case KeyKind::choice:
      return "one of " + engine::joined(key.choices);
    case KeyKind::axis:
      return "all, auto, or any of " + engine::joined(key.choices);
    case KeyKind::shape:
      return "an extent or a list of extents";
    case KeyKind::columns:
      return "a column's number from 0 or its name, or a list of them";
    case KeyKind::numbers:
      return "a list of numbers";
    case KeyKind::array:
    case KeyKind::bytes:
      return "a path, a list of numbers, or a map with file, values or generate";
    case KeyKind::lists:
      return "a list of lists of numbers";
    case KeyKind::grid:
      return "a list of axes, each an array of knots or a map with first and last";
    case KeyKind::even_axis:
    case KeyKind::measure:
      return "a map with " + engine::joined(key_names(nested_keys(key.kind)));
    case KeyKind::sweep:
      return "a map from keys to lists of values";
    case KeyKind::cases:
      return "a list of maps";
    case KeyKind::text:
      break;
  }
  return "text";
}

}  // namespace perch::app
