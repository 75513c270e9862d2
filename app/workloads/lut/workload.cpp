#include "workloads/lut/workload.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <mutex>

#include "arrays/memory.hpp"
#include "arrays/shape.hpp"
#include "workloads/lut/adapter.hpp"
#include "workloads/lut/reference.hpp"
#include "workloads/operand.hpp"
#include "workloads/placements.hpp"

namespace perch::app {
namespace {

constexpr std::int64_t max_table_entries = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t max_rounds = 1024;
constexpr std::int64_t default_lookups = 1 << 24;
constexpr std::int64_t cheap_lookups = 8'000'000;

Operand lut_table(const Case& deck_case) {
  Operand table = given_or_random(deck_case, "table", DType::uint8, {256});
  if (table.shape().empty() || table.shape().size() > 2) {
    throw table.error(table.description() + ", but a table is [K] or [G, K]");
  }
  if (size_of(table.dtype()) > 8) throw table.error(table.description() + ", but an entry has at most 8 bytes");
  if (table.size() > max_table_entries) {
    throw table.error(fmt::format("{}; the limit is {} entries", table.description(), max_table_entries));
  }
  if (deck_case.value_or<std::int64_t>("rounds", 1) > 1 && !is_integer(table.dtype())) {
    throw deck_case.error("rounds", "only integers can be fed back as indices, and " + table.description());
  }
  return table;
}

Operand lut_indices(const Case& deck_case, const Operand& table) {
  const std::int64_t entries = table.shape().back();
  const bool per_row = table.shape().size() == 2;
  const std::int64_t rows = per_row ? table.shape()[0] : 1;
  const std::int64_t units = std::max<std::int64_t>(1, default_lookups / std::max<std::int64_t>(1, rows));
  const DType narrowest = entries <= 256 ? DType::uint8 : entries <= 65536 ? DType::uint16 : DType::uint32;
  Operand indices = given_or_random(deck_case, "indices", narrowest, per_row ? Shape{units, rows} : Shape{units});

  if (per_row && (indices.shape().empty() || indices.shape().back() != rows)) {
    throw indices.error(fmt::format("{}, but the last extent must be {}: one index for each row of the table {}",
                                    indices.description(), rows, shape_text(table.shape())));
  }
  if (table.size() == 0) {
    if (indices.size() > 0) throw table.error(table.description() + ": there is nothing to look up");
  } else if (ArrayPtr limited = indices.array()->as_indices_below(entries)) {
    return {deck_case, "indices", std::move(limited)};
  }
  if (is_integer(indices.dtype())) return indices;
  return indices.as(indices.dtype() == DType::boolean ? DType::uint8 : DType::int64);
}

/// Values are compared as bits, so they are shown as bits.
std::string entry_bits(const std::byte* entry, int bytes) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, entry, bytes);
  return fmt::format("0x{:0{}x}", bits, 2 * bytes);
}

class LutProblem : public Problem {
 public:
  explicit LutProblem(const Case& deck_case)
      : table_(lut_table(deck_case)),
        indices_(lut_indices(deck_case, table_)),
        bounds_(deck_case.value_or<std::string>("bounds", "error")) {
    reference_.value_dtype = table_.dtype();
    reference_.index_dtype = indices_.dtype();
    reference_.rows = table_.shape().size() == 2 ? table_.shape()[0] : 1;
    reference_.entries = table_.shape().back();
    reference_.bounds = bounds_ == "clip" ? Bounds::clip : bounds_ == "wrap" ? Bounds::wrap : Bounds::error;
    reference_.rounds = static_cast<int>(deck_case.value_or<std::int64_t>("rounds", 1));

    const std::int64_t per_unit = std::max<std::int64_t>(1, reference_.rows);
    layout_.units = indices_.size() / per_unit;
    layout_.inputs = {indices_.array()};
    layout_.output_dtype = table_.dtype();
    layout_.output_shape = indices_.shape();
    layout_.table_bytes = table_.array()->bytes();
    layout_.items = indices_.size() * reference_.rounds;
    layout_.item_name = "lookup";
    layout_.reference_units = std::max<std::int64_t>(1, cheap_lookups / reference_.rounds / per_unit);
  }

  const WorkLayout& layout() const override { return layout_; }

  Parameters parameters() const override {
    return {{"entries", reference_.entries},
            {"tables", reference_.rows},
            {"value_type", std::string(info(table_.dtype()).name)},
            {"index_type", std::string(info(indices_.dtype()).name)},
            {"count", indices_.size()},
            {"bounds", bounds_},
            {"rounds", std::int64_t{reference_.rounds}}};
  }

  Slice slice(Span units) const override { return {{elements(units)}, elements(units)}; }

  void check_inputs(const Chunk& host) const override {
    if (reference_.bounds != Bounds::error) return;
    const Span span = elements(host.units);
    if (const auto bad = reference_.first_outside(host.inputs[0], span.count)) {
      throw indices_.error_at(span.first + *bad, reference_.index_text(host.inputs[0], *bad),
                              fmt::format("a table of {0} entries takes -{0} to {1} (or set `bounds` to clip or wrap)",
                                          reference_.entries, reference_.entries - 1));
    }
  }

  Mismatch verify(const Chunk& host, Span sample) const override {
    std::call_once(values_read_, [this] {
      values_ = allocate_host(table_.array()->bytes(), "the table");
      read_parallel(*table_.array(), {0, table_.size()}, values_.get());
      reference_.table = values_.get();
    });
    const int bytes = size_of(table_.dtype());
    const std::int64_t origin = elements(host.units).first;
    const Span span = elements(sample);
    for (std::int64_t i = span.first - origin; i < span.end() - origin; ++i) {
      const std::byte* found = static_cast<const std::byte*>(host.output) + i * bytes;
      const std::byte* expected = reference_.look_up(host.inputs[0], i);
      if (std::equal(found, found + bytes, expected)) continue;
      return {1, false,
              fmt::format("index {} at {} gave {}, not {}", reference_.index_text(host.inputs[0], i),
                          position_in(indices_.shape(), origin + i), entry_bits(found, bytes),
                          entry_bits(expected, bytes))};
    }
    return {};
  }

  std::unique_ptr<Adapter> adapter() const override {
    return lut_adapter({table_.array(), indices_.dtype(), reference_.bounds, reference_.rounds});
  }

 private:
  Span elements(Span units) const { return {units.first * reference_.rows, units.count * reference_.rows}; }

  Operand table_;
  Operand indices_;
  std::string bounds_;
  mutable std::once_flag values_read_;  // Not before the case runs: a sweep may hold thousands of problems.
  mutable Buffer values_;
  mutable LutReference reference_;
  WorkLayout layout_;
};

class LutWorkload : public Workload {
 public:
  std::string name() const override { return "lut"; }
  std::string summary() const override { return "Looks indices up in one table, or in a table per item"; }

  std::vector<Key> keys() const override {
    return {
        {"table", KeyKind::array, "[K], or [G, K] for a table per item; entries of 1 to 8 bytes (default: 256 bytes)"},
        array_key("indices", "Integers of any shape, ending in G for a table [G, K] (default: 2^24 random)",
                  DType::uint32),
        {"bounds",
         KeyKind::choice,
         "What becomes of an index outside the table, as in numpy.take (default: error)",
         {"error", "clip", "wrap"},
         {{"raise", "error"}, {"clamp", "clip"}}},
        integer_key("rounds", "Lookups in a chain: each result, modulo K, is the next index (default: 1)", 1,
                    max_rounds)};
  }

  std::vector<Axis> axes() const override {
    return {placement_axis(),
            {"width", "The bytes that a thread moves per access", {"16", "8", "4", "2", "1"}},
            team_axis()};
  }

  std::unique_ptr<Problem> prepare(const Case& deck_case) const override {
    return std::make_unique<LutProblem>(deck_case);
  }
};

}  // namespace

const Workload& lut_workload() {
  static const LutWorkload workload;
  return workload;
}

}  // namespace perch::app
