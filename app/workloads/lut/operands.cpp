#include "workloads/lut/operands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "arrays/blocks.hpp"
#include "arrays/shape.hpp"
#include "workloads/lut/images.hpp"
#include "workloads/operand.hpp"

namespace perch::app {
namespace {

/// A key and its row.
using KeyedRows = std::vector<std::pair<std::int64_t, std::uint32_t>>;

class KeyedIndices : public Array {
 public:
  KeyedIndices(const Operand& indices, KeyedRows rows)
      : Array(DType::uint32, indices.shape(), indices.array()->origin()),
        indices_(indices.as(DType::int64)),
        rows_(std::move(rows)) {}

  void read(Span elements, void* out) const override {
    for_each_element<std::int64_t>(*indices_.array(), elements, [&](std::int64_t index, std::int64_t at) {
      const auto row = std::lower_bound(rows_.begin(), rows_.end(), KeyedRows::value_type{index, 0});
      if (row == rows_.end() || row->first != index)
        throw indices_.error_at(at, std::to_string(index), "that is out of bounds, since it is not among `keys`");
      static_cast<std::uint32_t*>(out)[at - elements.first] = row->second;
    });
  }

 private:
  Operand indices_;
  KeyedRows rows_;  ///< Sorted by key.
};

/// Maps each index to the table row that has it as its key. Throws InputError unless the keys name each of the
/// `entries` rows once. Reading an index that is not a key throws too.
ArrayPtr rows_by_key(const Operand& keys, const Operand& indices, std::int64_t entries) {
  if (keys.size() != entries)
    throw keys.error(
        fmt::format("{}, but must be [{}]: one for each of the table's rows", keys.description(), entries));
  KeyedRows rows;
  for (const std::int64_t key : read_all<std::int64_t>(*keys.as(DType::int64).array()))
    rows.emplace_back(key, static_cast<std::uint32_t>(rows.size()));
  std::sort(rows.begin(), rows.end());
  const auto twice = std::adjacent_find(rows.begin(), rows.end(), [](auto a, auto b) { return a.first == b.first; });
  if (twice != rows.end())
    throw keys.error_at((twice + 1)->second, std::to_string(twice->first),
                        fmt::format("row {} has that key too", twice->second));
  // Generated indices without a range are generated as row numbers directly.
  if (ArrayPtr generated = indices.array()->as_indices_below(entries)) return generated;
  return std::make_shared<KeyedIndices>(indices, std::move(rows));
}

constexpr std::int64_t max_table_entries = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t default_lookups = 1 << 24;

bool has_one_long_axis(const Shape& shape) {
  return !shape.empty() &&
         std::count_if(shape.begin(), shape.end(), [](std::int64_t extent) { return extent != 1; }) <= 1;
}

TableLayout plain_layout(const Operand& table) { return {TableLayout::per_item, 1, table.size()}; }

/// The layout that the table's shape and the `layout` key imply, before the indices are known.
TableLayout stated_layout(const Operand& table, const std::string& name) {
  const Shape& shape = table.shape();
  const bool per_item = name == "per_item";
  const auto kind = name == "palette" ? TableLayout::palette : TableLayout::channels;
  if (shape.size() == 2)
    return per_item ? TableLayout{TableLayout::per_item, shape[0], shape[1]} : TableLayout{kind, shape[1], shape[0]};
  const bool is_strip = shape.size() == 3 && (shape[0] == 1 || shape[1] == 1);
  if (is_strip && !per_item) return {kind, shape[2], shape[0] * shape[1]};
  if (has_one_long_axis(shape)) return plain_layout(table);
  if (!per_item)
    throw table.error(fmt::format("{}, but `layout: {}` takes a table [K, C] or [K, 1, C]", table.description(), name));
  throw table.error(table.description() + ", but a table is [K] or [G, K]" +
                    (is_strip ? "; for colours, set `layout` to palette or channels" : ""));
}

/// Whether any index is outside a table of one entry.
bool reaches_second_entry(const Operand& indices) {
  const Operand wide = indices.as(DType::float64);
  std::vector<double> piece;
  for (std::int64_t first = 0; first < wide.size(); first += static_cast<std::int64_t>(piece.size())) {
    piece.resize(std::min<std::int64_t>(1 << 16, wide.size() - first));
    wide.array()->read({first, static_cast<std::int64_t>(piece.size())}, piece.data());
    if (std::any_of(piece.begin(), piece.end(), [](double index) { return index != 0 && index != -1; })) return true;
  }
  return false;
}

/// Whether a table [1, K] or [K, 1] is a plain table. It is, unless the indices also fit its two-axis layout.
bool is_plain_vector(const Case& deck_case, const LutOperands& operands) {
  const auto& [table, indices, layout, deep_png] = operands;
  const bool has_layout = deck_case.settings.count("layout") != 0;
  if (indices.shape().empty() || indices.shape().back() != layout.rows) return true;
  if (indices.traits().channels > 0 && !has_layout) return true;
  if (layout.entries != 1 || layout.rows == 1 || indices.array()->as_indices_below(1) || !reaches_second_entry(indices))
    return false;
  if (deck_case.value_or<std::string>("bounds", "error") == "error") return true;
  if (has_layout) return false;
  throw table.error(fmt::format(
      "{}, which may be one table or a single entry for each item; give it `shape: {}`, or set `layout: per_item`",
      table.description(), table.size()));
}

/// Throws unless each index has its row or column of the table.
void require_fit(const LutOperands& operands) {
  const auto& [table, indices, layout, deep_png] = operands;
  if (!indices.shape().empty() && indices.shape().back() == layout.rows) return;
  const bool by_column = layout.kind == TableLayout::channels;
  const bool in_colour = indices.traits().channels > 1;
  const char* advice = "If its rows are colours, set `layout` to palette or channels";
  if (by_column)
    advice =
        in_colour ? "`columns` chooses among a text table's" : "To give each index a whole row, set `layout: palette`";
  if (!by_column && in_colour) advice = "If its rows are colours, set `layout: channels`";
  throw indices.error(
      fmt::format("{}, but the last extent must be {}: one index for each {} of the table {}. {}. If a column numbers "
                  "the rows, leave it out with `columns`",
                  indices.description(), layout.rows, by_column ? "column" : "row", shape_text(table.shape()), advice));
}

/// The indices as zero-based row numbers of an integer type.
Operand row_numbers(const Case& deck_case, const LutOperands& operands) {
  const auto& [table, indices, layout, deep_png] = operands;
  if (const auto* keys = deck_case.find<ArrayPtr>("keys")) {
    if (deck_case.value_or<std::string>("bounds", "error") != "error")
      throw deck_case.error("bounds", "must be error with `keys`, since an index that is no key has no row");
    if (deck_case.value_or<std::int64_t>("rounds", 1) > 1) refuse_both(deck_case, "rounds", "keys");
    return {deck_case, "indices", rows_by_key({deck_case, "keys", *keys}, indices, layout.entries)};
  }
  if (ArrayPtr limited = table.size() == 0 ? nullptr : indices.array()->as_indices_below(layout.entries))
    return {deck_case, "indices", std::move(limited)};
  if (const FileTraits& file = table.traits(); !file.key_column.empty()) {
    throw table.error(fmt::format(
        "the column \"{0}\" of {1} numbers its rows, but not as 0, 1, 2, ..; if the indices are those numbers, add "
        "`keys` "
        "with the same file and `columns: {2}`. To count the rows from 0 instead, give the table `skip: {3}`",
        file.key_column, table.array()->origin(), file.key_index, file.lines_above));
  }
  return is_integer(indices.dtype()) ? indices
                                     : indices.as(indices.dtype() == DType::boolean ? DType::uint8 : DType::int64);
}

}  // namespace

LutOperands lut_operands(const Case& deck_case) {
  const auto name = deck_case.value_or<std::string>("layout", "per_item");
  const Operand table =
      given_or_random(deck_case, "table", DType::uint8, name == "per_item" ? Shape{256} : Shape{256, 3}, {"indices"});
  if (table.traits().cube_size > 0) {
    throw table.error(table.array()->origin() +
                      " is a three-dimensional .cube, which needs interpolation between colours; use `workload: "
                      "interpolate`, with the table as `values` and the image as `points`");
  }
  TableLayout layout = stated_layout(table, name);
  if (size_of(table.dtype()) > 8) throw table.error(table.description() + ", but an entry has at most 8 bytes");
  if (table.size() > max_table_entries)
    throw table.error(fmt::format("{}; the limit is {} entries", table.description(), max_table_entries));
  if (deck_case.value_or<std::int64_t>("rounds", 1) > 1) {
    if (layout.kind == TableLayout::palette)
      throw deck_case.error("rounds", "a palette's colours cannot be fed back as indices");
    if (!is_integer(table.dtype()))
      throw deck_case.error("rounds", "only integers can be fed back as indices, and " + table.description());
  }

  const bool per_row =
      layout.kind == TableLayout::channels || (layout.kind == TableLayout::per_item && table.shape().size() == 2);
  const std::int64_t units = std::max<std::int64_t>(1, default_lookups / std::max<std::int64_t>(1, layout.rows));
  const DType narrowest = layout.entries <= 256     ? DType::uint8
                          : layout.entries <= 65536 ? DType::uint16
                                                    : DType::uint32;
  const Operand indices =
      given_or_random(deck_case, "indices", narrowest, per_row ? Shape{units, layout.rows} : Shape{units}, {"table"});

  const bool is_vector = per_row && has_one_long_axis(table.shape());
  if (is_vector && is_plain_vector(deck_case, {table, indices, layout})) layout = plain_layout(table);
  if (table.size() == 0 && indices.size() > 0) throw table.error(table.description() + ": there is nothing to look up");

  LutOperands operands{table, indices, layout};
  check_image_layout(deck_case, operands);
  fit_table_to_image(deck_case, operands);
  if (per_row && !is_vector) require_fit(operands);
  operands.indices = row_numbers(deck_case, operands);
  return operands;
}

}  // namespace perch::app
