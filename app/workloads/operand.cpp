#include "workloads/operand.hpp"

#include <fmt/format.h>

#include <utility>

#include "arrays/convert.hpp"
#include "arrays/generate.hpp"
#include "arrays/shape.hpp"

namespace perch::app {
namespace {

/// Adds the deck's key and line to conversion errors, which occur only later, when the values are read.
class LocatedArray : public Array {
 public:
  LocatedArray(ArrayPtr source, Operand owner)
      : Array(source->dtype(), source->shape(), owner.array()->origin()),
        source_(std::move(source)),
        owner_(std::move(owner)) {}

  void read(Span elements, void* out) const override {
    try {
      source_->read(elements, out);
    } catch (const InputError& error) {
      throw owner_.error(error.what());
    }
  }

 private:
  ArrayPtr source_;
  Operand owner_;
};

}  // namespace

Operand::Operand(const Case& deck_case, std::string key, ArrayPtr array)
    : where_(deck_case.where), key_(std::move(key)), array_(std::move(array)) {
  if (const auto entry = deck_case.settings.find(key_); entry != deck_case.settings.end()) {
    where_ = entry->second.where;
    traits_ = entry->second.traits;
  }
}

std::string Operand::description() const {
  return fmt::format("{} is {} {}", array_->origin(), info(dtype()).name, shape_text(shape()));
}

InputError Operand::error_at(std::int64_t element, const std::string& value, const std::string& rule) const {
  const std::string position = shape().empty() ? "" : " at " + position_in(shape(), element);
  return error(fmt::format("{} has {}{}; {}", array_->origin(), value, position, rule));
}

Operand Operand::as(DType target, Integers integers) const {
  if (target == dtype()) return *this;
  if (info(dtype()).kind == 'c' && info(target).kind != 'c') throw error(description() + ", but must be real");
  Operand converted = *this;
  converted.array_ = std::make_shared<LocatedArray>(convert(array_, target, integers), *this);
  return converted;
}

void refuse_forgotten(const Case& deck_case, const std::string& key, const std::vector<std::string>& asking) {
  if (deck_case.output.empty() || deck_case.has_seed || deck_case.settings.count(key) != 0) return;
  for (const std::string& other : asking) {
    const auto entry = deck_case.settings.find(other);
    if (entry == deck_case.settings.end()) continue;
    const auto* array = std::get_if<ArrayPtr>(&entry->second.value);
    if (array == nullptr || (*array)->is_generated()) return;
  }
  throw deck_case.error(key,
                        "this key is missing, and the `output` would come from random numbers; give it, or give "
                        "`seed` if generated data is meant");
}

Operand given_or_random(const Case& deck_case, const std::string& key, DType dtype, const Shape& shape,
                        const std::vector<std::string>& asking) {
  if (const auto* given = deck_case.find<ArrayPtr>(key)) return {deck_case, key, *given};
  refuse_forgotten(deck_case, key, asking);
  GeneratorSpec spec;
  spec.dtype = dtype;
  spec.shape = shape;
  spec.seed = seed_for_key(deck_case.seed, key);
  return {deck_case, key, generate(spec)};
}

void refuse_both(const Case& deck_case, const std::string& key, const std::string& other) {
  if (deck_case.settings.count(key) != 0 && deck_case.settings.count(other) != 0) {
    throw deck_case.error(key, fmt::format("conflicts with `{}`; give only one of them", other));
  }
}

std::string position_in(const Shape& shape, std::int64_t element) {
  Shape position(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    position[axis] = element % shape[axis];
    element /= shape[axis];
  }
  return shape_text(position);
}

}  // namespace perch::app
