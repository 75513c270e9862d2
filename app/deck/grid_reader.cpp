#include "deck/grid_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace perch::app {
namespace {

void read_even_axis(const DeckValue& axis, Case& deck_case) {
  std::optional<double> first;
  std::optional<double> last;
  for (const DeckValue& member : axis.members()) {
    const std::string& name = member.spec().name;
    if (name == "first") first = member.real();
    if (name == "last") last = member.real();
    if (name == "spacing") deck_case.settings[member.key()] = {member.choice(), member.node().where()};
  }
  if (!first || !last) throw axis.error("an even axis needs both first and last");
  deck_case.settings[axis.key()] = {NumberLists{{*first, *last}}, axis.node().where()};
}

}  // namespace

void read_grid(const DeckValue& grid, ArrayReader& arrays, Case& deck_case) {
  static const Key knots{"", KeyKind::array, "", {}, {}, 0, 0, DType::float64};
  static const Key even{"", KeyKind::even_axis, ""};
  constexpr std::size_t most_axes = 64;
  const Node& whole = grid.node();
  const auto is_number = [](const NodePtr& item) {
    return item->is(Node::Kind::scalar) && array_source_key(knots, *item) == "values";
  };
  // One axis needs no list around it.
  const bool is_one_axis = !whole.is(Node::Kind::list) ||
                           (!whole.items.empty() && std::all_of(whole.items.begin(), whole.items.end(), is_number));
  const std::size_t count = is_one_axis ? 1 : whole.items.size();
  deck_case.settings[grid.key()] = {static_cast<std::int64_t>(count), whole.where()};
  for (std::size_t i = 0; i < std::min(count, most_axes); ++i) {
    const Node& axis = is_one_axis ? whole : *whole.items[i];
    const std::string key = fmt::format("{}[{}]", grid.key(), i);
    const auto is_even_key = [](const Node::Entry& entry) {
      return find_key(nested_keys(even.kind), entry.key->text) != nullptr;
    };
    if (std::any_of(axis.entries.begin(), axis.entries.end(), is_even_key)) {
      read_even_axis({even, axis, key}, deck_case);
    } else {
      deck_case.settings[key] = arrays.read({knots, axis, key}, deck_case);
    }
  }
}

}  // namespace perch::app
