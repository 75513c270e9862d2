#include "deck/fields.hpp"

#include <fmt/format.h>

#include <perch/engine/names.hpp>

#include "arrays/file_spec.hpp"
#include "arrays/generate.hpp"

namespace perch::app {
namespace {

using Form = Field::Form;

constexpr std::int64_t no_minimum = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t most_samples = 1'000'000;
constexpr std::int64_t seconds_per_day = 86'400;

Form form_of(KeyKind kind) {
  switch (kind) {
    case KeyKind::integer:
      return Form::integer;
    case KeyKind::real:
      return Form::real;
    case KeyKind::choice:
      return Form::choice;
    case KeyKind::array:
      return Form::array;
    case KeyKind::bytes:
      return Form::bytes;
    case KeyKind::lists:
      return Form::lists;
    case KeyKind::text:
      break;
  }
  return Form::text;
}

Fields measure_fields() {
  return {{"precision", Form::real, "Sample until each median's 95% interval is within this share of it", {}, {}, 0, 1},
          {"budget", Form::real, "Seconds of sampling for one case", {}, {}, 0, seconds_per_day},
          {"min_samples", Form::integer, "The fewest samples of a variant", {}, {}, 1, most_samples},
          {"max_samples", Form::integer, "The most samples of a variant", {}, {}, 1, most_samples},
          {"cache", Form::choice, "cold flushes the last-level cache before each sample", {"warm", "cold"}}};
}

Field dtype_field() {
  Field field{"dtype", Form::choice, "The type of the elements"};
  for (const auto& entry : dtypes) field.choices.emplace_back(entry.name);
  field.aliases = {
      {"half", "float16"}, {"float", "float32"}, {"double", "float64"}, {"int", "int32"}, {"byte", "uint8"}};
  // NumPy's short codes: u1, f4, c16.
  for (const auto& entry : dtypes) field.aliases.emplace_back(entry.kind + std::to_string(entry.bytes), entry.name);
  return field;
}

Fields array_fields() {
  return {{"file", Form::text, "A .npy file, a text table, C source, an image, FASTA, PQR or raw values"},
          {"values", Form::numbers, "The elements, written out"},
          {"generate", Form::choice, "The pattern of generated data", {pattern_names.begin(), pattern_names.end()}},
          dtype_field(),
          {"shape", Form::shape, "The extents, slowest first"},
          {"format",
           Form::choice,
           "How a file is read, whatever its ending",
           {file_format_names.begin(), file_format_names.end()}},
          {"skip", Form::integer, "The lines above a text file's numbers", {}, {}, 0, max_text_bytes},
          {"rows",
           Form::integer,
           "How many rows of a text table to read; whatever follows is ignored",
           {},
           {},
           1,
           max_text_bytes},
          {"comments",
           Form::choice,
           "Whether lines that start with # or %, and would fit as rows, are comments",
           {"false", "true"}},
          {"columns", Form::columns, "The columns of a text table to take, by number from 0 or by name"},
          {"name", Form::text, "Which array of a C file"},
          {"palette",
           Form::choice,
           "What the pixels of an indexed image stand for",
           {"indices", "colours"},
           {{"colors", "colours"}}},
          {"transpose", Form::choice, "Whether a file's two axes are swapped, after any shape", {"false", "true"}},
          {"low", Form::real, "The least generated value", {}, {}, no_minimum},
          {"high", Form::real, "Generated values stay below this", {}, {}, no_minimum},
          {"distinct", Form::integer, "For distinct: the different indices in a warp", {}, {}, 1},
          {"stride", Form::integer, "For strided: the step between neighbours' indices"},
          {"exponent", Form::real, "For zipf: the larger, the more the first indices dominate"},
          {"seed", Form::integer, "Replaces the seed that comes from the case's seed and the key's name"}};
}

std::string bound_text(std::int64_t bound) {
  const bool large_power = bound >= 1 << 20 && (bound & (bound - 1)) == 0;
  return large_power ? fmt::format("2^{}", __builtin_ctzll(bound)) : std::to_string(bound);
}

std::string range_in_words(const Field& field) {
  if (field.has_min() && field.has_max()) return fmt::format(" from {} to {}", field.min, bound_text(field.max));
  if (field.has_min()) return fmt::format(", {} or more", field.min);
  return field.has_max() ? fmt::format(", {} or less", bound_text(field.max)) : "";
}

std::string comma_list(const std::vector<std::string>& names) {
  std::string text;
  for (const auto& name : names) text += (text.empty() ? "" : ", ") + name;
  return text;
}

}  // namespace

Fields common_fields(const Workloads& workloads) {
  Field workload{"workload", Form::choice, "What to compute"};
  for (const Workload* entry : workloads) workload.choices.push_back(entry->name());
  return {{"name", Form::text, "The case's name in reports"},
          workload,
          {"output", Form::text, "The file for the result; may hold {name} or a swept {key}"},
          {"seed", Form::integer, "The seed of generated data"},
          {"measure", Form::measure, "How variants are timed"}};
}

const Field& sweep_field() {
  static const Field field{"sweep", Form::sweep, "Keys with lists of values; each combination is a case"};
  return field;
}

const Field& cases_field() {
  static const Field field{"cases", Form::cases, "Several cases, for which the top-level keys are defaults"};
  return field;
}

const Field& format_field() {
  static const Field field{"format", Form::integer, "The version of the deck format", {}, {}, 1, 1};
  return field;
}

Fields workload_fields(const Workload& workload) {
  Fields fields;
  for (const Key& key : workload.keys()) {
    fields.push_back(
        {key.name, form_of(key.kind), key.help, key.choices, key.aliases, key.min, key.max, key.random_dtype});
  }
  for (const VariantAxis& axis : workload.axes())
    fields.push_back({axis.name, Form::axis, axis.help, axis.value_names(), axis.aliases});
  return fields;
}

const Fields& nested_fields(Field::Form form) {
  static const Fields measure = measure_fields();
  static const Fields array = array_fields();
  static const Fields none;
  if (form == Form::measure) return measure;
  return form == Form::array || form == Form::bytes ? array : none;
}

const Field* find_field(const Fields& fields, const std::string& name) {
  for (const Field& field : fields) {
    if (engine::same_name(field.name, name)) return &field;
  }
  return nullptr;
}

std::vector<std::string> field_names(const Fields& fields) {
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const Field& field : fields) names.push_back(field.name);
  return names;
}

std::string expectation(const Field& field) {
  switch (field.form) {
    case Form::integer:
      return field.min == field.max ? std::to_string(field.min) : "a whole number" + range_in_words(field);
    case Form::real:
      return "a number" + range_in_words(field);
    case Form::choice:
      return "one of " + comma_list(field.choices);
    case Form::axis:
      return "all, auto, or any of " + comma_list(field.choices);
    case Form::shape:
      return "an extent or a list of extents";
    case Form::columns:
      return "a column's number from 0 or its name, or a list of them";
    case Form::numbers:
      return "a list of numbers";
    case Form::array:
    case Form::bytes:
      return "a path, a list of numbers, or a map with file, values or generate";
    case Form::lists:
      return "a list of lists of numbers";
    case Form::measure:
      return "a map with " + comma_list(field_names(nested_fields(field.form)));
    case Form::sweep:
      return "a map from keys to lists of values";
    case Form::cases:
      return "a list of maps";
    case Form::text:
      break;
  }
  return "text";
}

}  // namespace perch::app
