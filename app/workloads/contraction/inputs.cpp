#include "workloads/contraction/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <optional>
#include <set>

#include "arrays/convert.hpp"
#include "arrays/memory.hpp"
#include "workloads/contraction/generate.hpp"

namespace perch::app {
namespace {

constexpr std::int64_t default_expansions = 10'000;
constexpr std::int64_t max_expansions = std::int64_t{1} << 40;

std::optional<Operand> operand_if_given(const Case& deck_case, const std::string& key) {
  const auto* array = deck_case.find<ArrayPtr>(key);
  return array != nullptr ? std::optional(Operand(deck_case, key, *array)) : std::nullopt;
}

/// Takes the order and precision from the deck's coefficients, and returns their number of expansions.
std::int64_t adopt_coefficients(const Case& deck_case, const Operand& coefficients, ContractionConfig& config) {
  const Shape& shape = coefficients.shape();
  const std::string found = coefficients.description();
  if (info(coefficients.dtype()).kind != 'c') throw coefficients.error(found + ", but must be complex64 or complex128");
  if (shape.empty() || shape.size() > 2) throw coefficients.error(found + ", but must be [N, (P+1)^2] or [(P+1)^2]");
  const std::int64_t side = std::llround(std::sqrt(shape.back()));
  if (side > fmm::max_order + 1) {
    throw coefficients.error(fmt::format("{}; the highest order is {}, with {} coefficients", found, fmm::max_order,
                                         fmm::coefficient_count(fmm::max_order)));
  }
  if (side == 0 || side * side != shape.back()) {
    throw coefficients.error(fmt::format("{}, but an expansion has (P+1)^2 coefficients, not {}", found, shape.back()));
  }
  const std::int64_t count = shape.size() == 2 ? shape[0] : 1;
  config.order = static_cast<int>(side - 1);
  config.in_double = coefficients.dtype() == DType::complex128;

  const auto require = [&](const std::string& key, const auto& value) {
    if (deck_case.value_or(key, value) == value) return;
    throw deck_case.error(key, fmt::format("conflicts with `coefficients`: {}, which makes it {}", found, value));
  };
  require("order", side - 1);
  require("count", count);
  require("precision", std::string(config.in_double ? "double" : "float"));
  return count;
}

/// How many expansions to generate: as the deck says, or else as many as it has shifts or units.
std::int64_t count_to_generate(const Case& deck_case, const ContractionConfig& config) {
  if (const auto* count = deck_case.find<std::int64_t>("count")) return *count;
  if (const auto* size = deck_case.find<std::int64_t>("size")) {
    const std::int64_t bytes = fmm::coefficient_count(config.order) * (config.in_double ? 16 : 8);
    return (*size + bytes - 1) / bytes;
  }
  const auto shifts = operand_if_given(deck_case, "shifts");
  const auto units = operand_if_given(deck_case, "length_unit");
  const bool shift_rows = shifts && shifts->shape().size() == 2;
  const bool unit_rows = units && units->shape().size() == 1;
  if (!shift_rows && !unit_rows) return default_expansions;
  const Operand& rows = shift_rows ? *shifts : *units;
  if (rows.shape()[0] > max_expansions) {
    throw rows.error(fmt::format("{}; the limit is {} expansions", rows.description(), max_expansions));
  }
  return rows.shape()[0];
}

DType real_dtype(const ContractionConfig& config) { return config.in_double ? DType::float64 : DType::float32; }

Operand length_units(const Case& deck_case, std::int64_t count, ContractionConfig& config) {
  const ArrayPtr one = make_array(DType::float64, {}, std::vector<double>{1}, "the default");
  const Operand units(deck_case, "length_unit", deck_case.value_or("length_unit", one));
  config.units_per_row = units.size() != 1;
  if (units.shape().size() > 1 || (config.units_per_row && units.size() != count)) {
    throw units.error(
        fmt::format("{}, but must be a number, or [{}]: one for each expansion", units.description(), count));
  }
  if (!config.units_per_row) {
    config.length_unit = read_all<double>(*units.as(DType::float64).array())[0];
    const bool normal =
        config.in_double ? std::isnormal(config.length_unit) : std::isnormal(static_cast<float>(config.length_unit));
    if (!normal || config.length_unit < 0) {
      throw units.error(fmt::format("{} is not a positive {}", config.length_unit, info(real_dtype(config)).name));
    }
  }
  return units.as(real_dtype(config));
}

Operand contraction_shifts(const Case& deck_case, std::int64_t count, const Operand& units, ContractionConfig& config) {
  std::optional<Operand> shifts = operand_if_given(deck_case, "shifts");
  if (!shifts) {
    const auto different = deck_case.value_or("shift_count", max_expansions);
    const std::int64_t rows = different == 1 && !config.units_per_row ? 1 : count;
    shifts = Operand(deck_case, "shifts",
                     generate_shifts(config, rows, different, config.units_per_row ? units.array() : nullptr,
                                     seed_for_key(deck_case.seed, "shifts")));
  }
  const bool shared = shifts->shape() == Shape{3} || shifts->shape() == Shape{1, 3};
  if (!shared && shifts->shape() != Shape{count, 3}) {
    throw shifts->error(
        fmt::format("{}, but must be [3], or [{}, 3]: one for each expansion", shifts->description(), count));
  }
  Operand converted = shifts->as(real_dtype(config));
  if (shared) config.shared_shift = reshape(converted.array(), {3});
  return converted;
}

}  // namespace

std::vector<Key> contraction_keys() {
  return {
      {"operator", KeyKind::choice, "The translation (default: m2m)", {"m2m", "m2l", "l2l"}},
      array_key("coefficients", "Complex [N, (P+1)^2], with (n, m) in slot n*n + n + m (default: generated)",
                DType::complex128),
      {"shifts", KeyKind::array, "Old centre minus new centre: [N, 3], or [3] for all (default: generated)"},
      integer_key("order", "P, for generated coefficients (default: 10)", 0, fmm::max_order),
      integer_key("count", "N, for generated coefficients (default: 10,000)", 0, max_expansions),
      integer_key("size", "Instead of `count`: the bytes of coefficients to generate", 0, max_expansions),
      precision_key("Of generated coefficients (default: double)"),
      integer_key("shift_count", "How many different shifts to generate; an octree has 8, or 316 for m2l (default: N)",
                  1, max_expansions),
      {"symmetry",
       KeyKind::choice,
       "`real` if C(n, -m) = conj C(n, m), as real charges give (default: none)",
       {"none", "real"}},
      {"length_unit", KeyKind::array, "u, a number or [N]: coefficients are M/u^n and L*u^(n+1) (default: 1)"},
      integer_key("boxes", "Times m2l through the lists of an octree's level, with this many boxes along a side", 4,
                  128)};
}

ContractionInputs contraction_inputs(const Case& deck_case) {
  refuse_both(deck_case, "size", "count");
  refuse_both(deck_case, "size", "coefficients");
  refuse_both(deck_case, "shift_count", "shifts");
  ContractionConfig config;
  const auto op = deck_case.value_or<std::string>("operator", "m2m");
  config.op = op == "m2l" ? fmm::Operator::m2l : op == "l2l" ? fmm::Operator::l2l : fmm::Operator::m2m;
  if (deck_case.value_or<std::string>("symmetry", "none") == "real") config.symmetry = fmm::Symmetry::real;

  std::optional<Operand> coefficients = operand_if_given(deck_case, "coefficients");
  const std::vector<std::string> generating{"order", "count", "size", "precision", "shift_count", "shifts"};
  refuse_forgotten(deck_case, "coefficients", generating);
  refuse_forgotten(deck_case, "shifts",
                   coefficients ? std::vector<std::string>{"shift_count", "coefficients"} : generating);
  std::int64_t count = 0;
  if (coefficients) {
    count = adopt_coefficients(deck_case, *coefficients, config);
  } else {
    config.order = static_cast<int>(deck_case.value_or<std::int64_t>("order", 10));
    config.in_double = deck_case.value_or<std::string>("precision", "double") == "double";
    count = count_to_generate(deck_case, config);
    coefficients = Operand(deck_case, "coefficients",
                           generate_expansions(config, count, seed_for_key(deck_case.seed, "coefficients")));
  }
  const Operand units = length_units(deck_case, count, config);
  const Operand shifts = contraction_shifts(deck_case, count, units, config);
  return {config, count, *coefficients, shifts, units};
}

int count_shifts(const ContractionInputs& inputs) {
  const bool shifts_per_row = inputs.config.shared_shift == nullptr;
  if (!shifts_per_row && !inputs.config.units_per_row) return 1;
  constexpr std::int64_t block = 4096;
  const std::int64_t real = size_of(inputs.shifts.dtype());
  std::vector<std::byte> shifts(3 * block * real);
  std::vector<std::byte> units(block * real);
  std::set<std::array<std::uint64_t, 4>> seen;  // as bits, which keep their order even if they are NaN
  for (std::int64_t first = 0; first < inputs.count; first += block) {
    const std::int64_t rows = std::min(block, inputs.count - first);
    if (shifts_per_row) inputs.shifts.array()->read({3 * first, 3 * rows}, shifts.data());
    if (inputs.config.units_per_row) inputs.units.array()->read({first, rows}, units.data());
    for (std::int64_t row = 0; row < rows; ++row) {
      std::array<std::uint64_t, 4> bits{};
      std::memcpy(bits.data(), shifts.data() + 3 * row * real, 3 * real);
      std::memcpy(&bits[3], units.data() + row * real, real);
      seen.insert(bits);
      if (seen.size() > std::size_t{max_gemm_shifts}) return max_gemm_shifts + 1;
    }
  }
  return static_cast<int>(seen.size());
}

}  // namespace perch::app
