#include "workloads/workloads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <mutex>

#include "arrays/memory.hpp"
#include "workloads/lut/adapter.hpp"
#include "workloads/lut/operands.hpp"
#include "workloads/lut/reference.hpp"
#include "workloads/placements.hpp"

namespace perch::app {
namespace {

constexpr std::int64_t max_rounds = 1024;
constexpr std::int64_t cheap_lookups = 8'000'000;

/// Values are compared as bits, so they are shown as bits.
std::string entry_bits(const std::byte* entry, int bytes) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, entry, bytes);
  return fmt::format("0x{:0{}x}", bits, 2 * bytes);
}

/// Picks the adapter by the width of the values that its kernel moves.
std::unique_ptr<Adapter> lut_adapter(const LutConfig& config) {
  LutConfig moved = config;
  std::int64_t width = size_of(config.table->dtype());
  if (config.layout.kind == TableLayout::palette) {
    // A colour is only copied: as one entry if it has 1, 2, 4 or 8 bytes, and otherwise as words or bytes.
    const std::int64_t bytes = width * config.layout.rows;
    width = bytes > 0 && 8 % bytes == 0 ? bytes : bytes % 4 == 0 ? 4 : 1;
    moved.layout = {bytes == width ? TableLayout::per_item : TableLayout::palette, bytes / width,
                    config.layout.entries};
  }
  switch (width) {
    case 1:
      return typed_lut_adapter<std::uint8_t>(moved);
    case 2:
      return typed_lut_adapter<std::uint16_t>(moved);
    case 4:
      return typed_lut_adapter<std::uint32_t>(moved);
    default:
      return typed_lut_adapter<std::uint64_t>(moved);
  }
}

class LutProblem : public Problem {
 public:
  LutProblem(const Case& deck_case, const LutOperands& operands)
      : table_(operands.table),
        indices_(operands.indices),
        bounds_(deck_case.value_or<std::string>("bounds", "error")) {
    reference_.value_dtype = table_.dtype();
    reference_.index_dtype = indices_.dtype();
    reference_.layout = operands.layout;
    reference_.bounds = bounds_ == "clip" ? Bounds::clip : bounds_ == "wrap" ? Bounds::wrap : Bounds::error;
    reference_.rounds = static_cast<int>(deck_case.value_or<std::int64_t>("rounds", 1));

    const std::int64_t per_unit = std::max<std::int64_t>(1, operands.layout.rows);
    layout_.units = indices_.size() / std::max<std::int64_t>(1, operands.layout.indices_per_unit());
    layout_.inputs = {indices_.array()};
    layout_.output_dtype = table_.dtype();
    layout_.output_shape = indices_.shape();
    if (operands.layout.kind == TableLayout::palette) layout_.output_shape.push_back(operands.layout.rows);
    layout_.deep_png = operands.deep_png;
    layout_.table_bytes = table_.array()->bytes();
    layout_.items = indices_.size() * reference_.rounds;
    layout_.item_name = "lookup";
    layout_.reference_units = std::max<std::int64_t>(1, cheap_lookups / reference_.rounds / per_unit);
  }

  const WorkLayout& layout() const override { return layout_; }

  Parameters parameters() const override {
    Parameters all{{"entries", reference_.layout.entries},
                   {"tables", reference_.layout.rows},
                   {"value_type", std::string(info(table_.dtype()).name)},
                   {"index_type", std::string(info(indices_.dtype()).name)},
                   {"count", indices_.size()},
                   {"bounds", bounds_},
                   {"rounds", std::int64_t{reference_.rounds}}};
    if (reference_.layout.kind != TableLayout::per_item)
      all.emplace_back("layout", std::string(reference_.layout.kind == TableLayout::palette ? "palette" : "channels"));
    return all;
  }

  Slice slice(Span units) const override { return {{indices_of(units)}, elements(units)}; }

  void check_inputs(const Chunk& host) const override {
    if (reference_.bounds != Bounds::error) return;
    const Span span = indices_of(host.units);
    if (const auto bad = reference_.first_outside(host.inputs[0], span.count)) {
      throw indices_.error_at(span.first + *bad, reference_.index_text(host.inputs[0], *bad),
                              fmt::format("a table of {0} entries takes -{0} to {1}. {2}", reference_.layout.entries,
                                          reference_.layout.entries - 1, bounds_advice()));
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
      return {
          1, false,
          fmt::format("index {} at {} gave {}, not {}", reference_.index_text(host.inputs[0], reference_.index_of(i)),
                      position_in(layout_.output_shape, origin + i), entry_bits(found, bytes),
                      entry_bits(expected, bytes))};
    }
    return {};
  }

  std::unique_ptr<Adapter> adapter() const override {
    return lut_adapter({table_.array(), reference_.layout, indices_.dtype(), reference_.bounds, reference_.rounds});
  }

 private:
  /// Suggests `bounds` last, since clipping would hide a table that is too short, transposed or numbered from 1.
  std::string bounds_advice() const {
    const TableLayout& table = reference_.layout;
    if (table.kind != TableLayout::per_item && table.rows > table.entries)
      return "If each of its rows is a channel, give it `transpose: true`";
    if (indices_.traits().white > 0) return "It needs a row for each level of the image, from 0";
    return "If its rows have other numbers, give them as `keys`; `bounds` is for indices that are meant to lie outside";
  }

  Span elements(Span units) const {
    return {units.first * reference_.layout.rows, units.count * reference_.layout.rows};
  }
  Span indices_of(Span units) const { return reference_.layout.kind == TableLayout::palette ? units : elements(units); }

  Operand table_;
  Operand indices_;
  std::string bounds_;
  // The reference reads the table on first use, so that validating a deck does not.
  mutable std::once_flag values_read_;
  mutable Buffer values_;
  mutable LutReference reference_;
  WorkLayout layout_;
};

class LutWorkload : public Workload {
 public:
  std::string name() const override { return "lut"; }
  std::string summary() const override { return "Looks indices up in one table, a table per item, or colours"; }

  std::vector<Key> keys() const override {
    return {
        {"table", KeyKind::array, "[K], or two axes as `layout` says; entries of 1 to 8 bytes (default: 256 bytes)"},
        array_key("indices", "Integers of any shape, ending in G for a table [G, K] (default: 2^24 random)",
                  DType::uint32),
        array_key("keys", "[K] whole numbers that name the table's rows; any other index is out of bounds",
                  DType::int64),
        {"layout",
         KeyKind::choice,
         "A table with two axes: [G, K] with a row for each item (the default), or colours [K, C], of which each index "
         "takes one channel or all",
         {"per_item", "channels", "palette"}},
        {"bounds",
         KeyKind::choice,
         "What becomes of an index outside the table, as in numpy.take (default: error)",
         {"error", "clip", "wrap"},
         {{"raise", "error"}, {"clamp", "clip"}}},
        integer_key("rounds", "Lookups in a chain: each result, modulo K, is the next index (default: 1)", 1,
                    max_rounds)};
  }

  std::vector<VariantAxis> axes() const override {
    return {placement_axis(), width_axis({16, 8, 4, 2, 1}), team_axis()};
  }

  std::unique_ptr<Problem> prepare(const Case& deck_case) const override {
    return std::make_unique<LutProblem>(deck_case, lut_operands(deck_case));
  }

  /// With a colour layout, an indexed image is read as colours, except that a palette lookup's `indices` are labels.
  std::optional<Palette> palette(const Case& deck_case, const std::string& key) const override {
    const auto layout = deck_case.value_or<std::string>("layout", "per_item");
    if (layout == "per_item" || key == "keys") return std::nullopt;
    return layout == "palette" && key == "indices" ? Palette::indices : Palette::colours;
  }
};

}  // namespace

const Workload& lut_workload() {
  static const LutWorkload workload;
  return workload;
}

}  // namespace perch::app
