#include "workloads/lut/keys.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "arrays/blocks.hpp"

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
  KeyedRows rows_;  ///< Sorted.
};

}  // namespace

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
  // Generated indices with no range of their own may as well be rows.
  if (ArrayPtr generated = indices.array()->as_indices_below(entries)) return generated;
  return std::make_shared<KeyedIndices>(indices, std::move(rows));
}

}  // namespace perch::app
