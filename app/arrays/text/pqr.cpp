#include "arrays/text/readers.hpp"

#include <algorithm>
#include <array>

#include "arrays/errors.hpp"
#include "arrays/scan/cells.hpp"
#include "arrays/scan/literal.hpp"
#include "arrays/strings.hpp"

namespace perch::app {
namespace {

constexpr std::array<std::string_view, 5> pqr_names{"x", "y", "z", "charge", "radius"};

/// The length of the first number in a word. PDB2PQR gives a coordinate 8 columns, 3 of them decimals, and no blank.
std::size_t first_number_length(std::string_view word) {
  const std::size_t first = word.find('.');
  if (first == std::string_view::npos || word.find_first_not_of("-.0123456789") != std::string_view::npos)
    return word.size();
  const std::size_t second = word.find('.', first + 1);
  if (second == std::string_view::npos) return word.size();
  if (const std::size_t sign = word.find('-', first); sign < second) return sign;
  return second - first == 8 ? first + 4 : word.size();
}

struct AtomFields {
  std::vector<std::string_view> all;
  std::int64_t x = 0;  ///< The index of the x coordinate. It varies: a chain's name is optional, and names may touch.

  /// Splits a line into fields. False unless it is an ATOM or HETATM line.
  bool read(std::string_view line, int number, const std::string& origin) {
    std::string_view rest = line;
    const std::string_view first = take_word(rest, " \t");
    const std::string_view record = first.substr(0, first.find_first_of("0123456789"));
    if (record != "ATOM" && record != "HETATM") return false;
    all = {record};
    if (first != record) all.push_back(first.substr(record.size()));
    for (std::string_view word; !(word = take_word(rest, " \t")).empty();) {
      for (; !word.empty(); word.remove_prefix(all.back().size()))
        all.push_back(word.substr(0, first_number_length(word)));
    }
    // An element's symbol may follow the numbers, and the residue's number before them has no point.
    const auto has_point = [this](std::int64_t i) { return all[i].find('.') != std::string_view::npos; };
    const auto last =
        std::find_if(all.rbegin(), all.rend(), [](std::string_view field) { return parse_literal(field).has_value(); });
    x = (all.rend() - last) - static_cast<std::int64_t>(pqr_names.size());
    while (x > 0 && has_point(x - 1)) --x;
    if (x >= 4 && (has_point(x) || !has_point(x + 1))) return true;
    throw error_at(origin, number, "{} does not end in x, y, z, a charge and a radius", excerpt(trim(line)));
  }
};

/// Columns are numbered by the fields of the first atom, whose x coordinate is at `first_x`.
std::string_view atom_field(const AtomFields& atom, const Column& column, std::int64_t first_x, int line,
                            const std::string& origin) {
  if (const auto* name = std::get_if<std::string>(&column)) {
    for (std::size_t i = 0; i < pqr_names.size(); ++i) {
      if (equals_ignoring_case(*name, pqr_names[i])) return atom.all[atom.x + i];
    }
    throw error_in(origin, "has no column {}; its names are x, y, z, charge and radius", excerpt(*name));
  }
  if (atom.x > first_x) {
    throw error_at(origin, line,
                   "this atom has more fields before its coordinates than the first, so their numbers differ; give "
                   "columns by name: x, y, z, charge, radius");
  }
  // The residue's number and all later fields are at fixed distances from x.
  const std::int64_t number = std::get<std::int64_t>(column);
  const std::int64_t index = number >= first_x - 1 ? number - (first_x - atom.x) : number;
  if (index < static_cast<std::int64_t>(atom.all.size())) return atom.all[index];
  throw error_at(origin, line, "this atom has no value in column {}, counted from 0", number);
}

/// Visits the chosen fields of each atom, and returns the number of atoms.
std::int64_t visit_atoms(const TextFile& file, const FileSpec& spec, const CellVisitor& visit) {
  std::int64_t first_x = 0;
  std::int64_t atoms = 0;
  bool ended = false;
  AtomFields atom;
  for (LineCursor line(file); atoms != spec.rows && line.next();) {
    if (line.number() <= spec.skip.value_or(0)) continue;
    const std::string_view text = trim(line.text());
    ended = ended || (atoms > 0 && (text == "END" || starts_with(text, "ENDMDL") || starts_with(text, "MODEL")));
    if (!atom.read(text, line.number(), file.name())) continue;
    if (ended && !spec.rows) {
      throw error_at(file.name(), line.number(),
                     "the file has several frames or models, and the next starts here; give rows: {} to read the one "
                     "above. With it, skip picks any other",
                     atoms);
    }
    if (atoms++ == 0) first_x = atom.x;
    for (const Column& column : spec.columns)
      visit({atom_field(atom, column, first_x, line.number(), file.name()), line.number()});
  }
  return atoms;
}

}  // namespace

Reading read_pqr(const TextFile& file, const FileSpec& spec) {
  const std::string& origin = file.name();
  if (spec.columns.empty()) throw error_in(origin, "is a PQR file; give columns, such as [x, y, z] or charge");
  const std::int64_t atoms = visit_atoms(file, spec, [](const Cell&) {});
  if (atoms == 0) throw error_in(origin, "has no ATOM or HETATM line, so it is no PQR file");
  if (spec.rows && atoms < *spec.rows)
    throw error_in(origin, "rows asks for {}, but the file has {} atoms", *spec.rows, atoms);
  const auto columns = static_cast<std::int64_t>(spec.columns.size());
  if (atoms * columns > max_text_bytes) throw error_in(origin, "columns repeats too many columns");
  const Cells cells{
      [&](const CellVisitor& visit) { visit_atoms(file, spec, visit); }, {atoms, columns}, atoms * columns};
  return {array_from_cells(cells, spec.dtype, origin), "PQR"};
}

}  // namespace perch::app
