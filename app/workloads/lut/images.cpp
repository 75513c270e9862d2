#include "workloads/lut/images.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "arrays/blocks.hpp"
#include "arrays/elements.hpp"
#include "arrays/file_spec.hpp"
#include "arrays/memory.hpp"
#include "arrays/output.hpp"

namespace perch::app {
namespace {

bool is_plain(const TableLayout& layout) { return layout.rows == 1; }

/// The flat index of entry k of row or channel c.
std::int64_t place_in(const TableLayout& layout, std::int64_t k, std::int64_t c) {
  return layout.kind == TableLayout::per_item ? c * layout.entries + k : k * layout.rows + c;
}

void replace_table(const Case& deck_case, LutOperands& operands, DType dtype, std::vector<std::byte> bytes,
                   const TableLayout& layout) {
  const Shape shape =
      layout.kind == TableLayout::per_item ? Shape{layout.rows, layout.entries} : Shape{layout.entries, layout.rows};
  operands.table = {deck_case, "table",
                    array_from_bytes(dtype, shape, std::move(bytes), operands.table.array()->origin())};
  operands.layout = layout;
}

std::vector<std::byte> bytes_as(DType dtype, const std::vector<double>& values, const Operand& table) {
  const auto count = static_cast<std::int64_t>(values.size());
  return read_all<std::byte>(*convert(make_array(DType::float64, {count}, values, table.array()->origin()), dtype));
}

/// Resamples a curve at x = level / white for each image level. Its rows are evenly spaced over the domain, and x is
/// clamped.
void interpolate_curve(const Case& deck_case, LutOperands& operands) {
  const Operand& table = operands.table;
  const TableLayout stored = operands.layout;
  const std::vector<Domain>& domains = table.traits().domains;
  if (static_cast<std::int64_t>(domains.size()) != stored.rows || stored.entries == 0)
    throw table.error(table.description() + ", but is a curve: leave out `shape`, and set `layout` to channels");
  const std::vector<double> rows = read_all<double>(*table.as(DType::float64).array());
  const double white = operands.indices.traits().white;
  const auto last = static_cast<double>(stored.entries - 1);
  const TableLayout layout{stored.kind, stored.rows, operands.indices.traits().white + 1};
  std::vector<double> values(layout.rows * layout.entries);
  for (std::int64_t c = 0; c < layout.rows; ++c) {
    const auto [low, high] = domains[c];
    for (std::int64_t level = 0; level < layout.entries; ++level) {
      const double exact = (static_cast<double>(level) - low * white) * last / ((high - low) * white);
      const double at = exact > 0 ? std::min(exact, last) : 0;
      const auto below = static_cast<std::int64_t>(at);
      const double share = at - static_cast<double>(below);
      const double value = rows[place_in(stored, below, c)];
      values[place_in(layout, level, c)] =
          share == 0 ? value : value + share * (rows[place_in(stored, below + 1, c)] - value);
    }
  }
  const DType dtype = info(table.dtype()).kind == 'f' ? table.dtype() : DType::float64;
  replace_table(deck_case, operands, dtype, bytes_as(dtype, values, table), layout);
}

InputError alpha_error(const LutOperands& operands, const std::string& cause) {
  return operands.table.error(
      fmt::format("{} has alpha, {}; give the table a column for each of its {} channels, the last for alpha, with "
                  "`layout: channels`",
                  operands.indices.array()->origin(), cause, operands.indices.traits().channels));
}

/// Throws unless a plain table maps every alpha value in the image to itself.
void require_unchanged_alpha(const Case& deck_case, const LutOperands& operands) {
  const FileTraits& image = operands.indices.traits();
  const std::int64_t entries = std::min<std::int64_t>(operands.layout.entries, image.white + 1);
  std::vector<double> table(entries);
  operands.table.as(DType::float64).array()->read({0, entries}, table.data());
  const bool clips = deck_case.value_or<std::string>("bounds", "error") == "clip" && entries > 0;
  for_each_element<std::int64_t>(*operands.indices.as(DType::int64).array(), [&](std::int64_t sample, std::int64_t at) {
    if ((at + 1) % image.channels != 0) return;
    const std::int64_t entry = clips ? std::min(sample, entries - 1) : sample;
    if (entry >= entries || table[entry] != static_cast<double>(sample))
      throw alpha_error(operands, fmt::format("which this table would change where it is {}", sample));
  });
}

/// Appends an alpha column that runs from 0 to `opaque`. A plain table is first repeated for each colour channel.
void add_alpha_column(const Case& deck_case, LutOperands& operands, double opaque) {
  const FileTraits& image = operands.indices.traits();
  const TableLayout stored = operands.layout;
  const DType dtype = operands.table.dtype();
  const TableLayout layout{TableLayout::channels, image.channels, image.white + 1};
  if (stored.entries < layout.entries)
    throw alpha_error(operands, fmt::format("whose {} levels are more than the table's rows", layout.entries));
  if (!visit_part_type(dtype, [&](auto value) { return narrow_to(opaque, value); }))
    throw alpha_error(operands, fmt::format("which {} cannot hold", info(dtype).name));

  std::vector<double> levels(layout.entries);
  for (std::size_t level = 0; level < levels.size(); ++level)
    levels[level] = static_cast<double>(level) * opaque / image.white;
  const std::vector<std::byte> alphas = bytes_as(dtype, levels, operands.table);
  const std::vector<std::byte> colours = read_all<std::byte>(*operands.table.array());
  const int size = size_of(dtype);
  std::vector<std::byte> bytes;
  for (std::int64_t level = 0; level < layout.entries; ++level) {
    for (std::int64_t c = 0; c < layout.rows; ++c) {
      const std::byte* entry =
          c + 1 == layout.rows ? &alphas[level * size] : &colours[place_in(stored, level, c % stored.rows) * size];
      bytes.insert(bytes.end(), entry, entry + size);
    }
  }
  replace_table(deck_case, operands, dtype, std::move(bytes), layout);
}

}  // namespace

void check_image_layout(const Case& deck_case, const LutOperands& operands) {
  const auto& [table, indices, layout, deep_png] = operands;
  const FileTraits& image = indices.traits();
  if (image.channels == 0 || is_plain(layout)) return;
  const bool is_grey = image.channels == 1 && indices.shape().size() == 2;
  const bool is_colour = image.channels > 1 && indices.shape().size() == 3;
  const bool may_be_colours = !table.traits().domains.empty() || layout.entries <= 4;
  if (deck_case.settings.count("layout") == 0 && may_be_colours && layout.entries > 1) {
    throw table.error(
        fmt::format("{}; if its rows are colours, set `layout` to {}, and leave any column that numbers them out with "
                    "`columns`. For a row for each {}, set it to per_item",
                    table.description(), is_grey ? "palette" : "channels", is_grey ? "column of pixels" : "channel"));
  }
  if (layout.kind == TableLayout::channels && is_grey && layout.entries > 1) {
    throw indices.error(indices.description() +
                        ", with no channels; to give each pixel a whole row of the table, set `layout: palette`");
  }
  if (layout.kind == TableLayout::palette && is_colour && !image.indexed) {
    throw indices.error(
        fmt::format("{}, but `layout: palette` takes one grey level or label for each pixel{}", indices.description(),
                    image.channels > 2 ? "; to give each channel a column of the table, set `layout: channels`"
                                       : ", without alpha"));
  }
}

void fit_table_to_image(const Case& deck_case, LutOperands& operands) {
  const FileTraits image = operands.indices.traits();
  const bool has_keys = deck_case.settings.count("keys") != 0;
  const bool is_curve = !operands.table.traits().domains.empty() && image.white > 0;
  if (is_curve) {
    for (const char* key : {"keys", "rounds"}) {
      if (deck_case.settings.count(key) != 0)
        throw deck_case.error(key, "a curve is interpolated for an image, so it does not take this key");
    }
    interpolate_curve(deck_case, operands);
  }
  const bool to_png = has_ending(deck_case.output, {".png"});
  operands.deep_png = to_png && needs_deep_png(*operands.table.array());

  const TableLayout& layout = operands.layout;
  const bool has_pixels = operands.indices.shape().size() > 1 && operands.indices.shape().back() == image.channels;
  const bool lacks_alpha_column =
      layout.kind != TableLayout::palette && has_pixels && layout.rows + 1 == image.channels;
  if (!image.has_alpha() || !(is_plain(layout) || lacks_alpha_column)) return;
  if (has_keys) throw alpha_error(operands, "which `keys` would look up too");
  const double opaque = is_curve ? 1 : image.white;
  if (is_plain(layout) && !(is_curve && has_pixels)) {
    require_unchanged_alpha(deck_case, operands);
  } else if (deck_case.value_or<std::int64_t>("rounds", 1) > 1 && layout.entries != image.white + 1) {
    throw alpha_error(operands, "which `rounds` would look up too");
  } else {
    add_alpha_column(deck_case, operands, opaque);
  }
  if (to_png && opaque != (operands.deep_png ? 65535 : 255))
    throw alpha_error(operands,
                      fmt::format("whose {} is not opaque in a PNG of {} bits", opaque, operands.deep_png ? 16 : 8));
}

}  // namespace perch::app
