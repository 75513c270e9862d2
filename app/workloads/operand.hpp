#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "arrays/convert.hpp"
#include "model/case.hpp"
#include "model/key.hpp"

namespace perch::app {

/// An array with the deck key that it belongs to, so that errors in its data can name the key and its line.
class Operand {
 public:
  /// `array` is the key's value, or what was generated in its absence.
  Operand(const Case& deck_case, std::string key, ArrayPtr array);

  const ArrayPtr& array() const { return array_; }
  DType dtype() const { return array_->dtype(); }
  const Shape& shape() const { return array_->shape(); }
  std::int64_t size() const { return array_->size(); }

  const FileTraits& traits() const { return traits_; }

  /// `x.npy is float32 [3, 4]`.
  std::string description() const;

  InputError error(const std::string& cause) const { return {where_, key_, cause}; }

  /// `x.npy has VALUE at [2, 1]; RULE`, for an element counted in C order.
  InputError error_at(std::int64_t element, const std::string& value, const std::string& rule) const;

  /// The same values in another type, converted as they are read. Complex numbers cannot become real.
  Operand as(DType dtype, Integers integers = Integers::rounded) const;

 private:
  Location where_;
  std::string key_;
  ArrayPtr array_;
  FileTraits traits_;
};

/// Throws if the deck has an `output` but omits `key`, unless it opts into generated data with `seed` or with a key in
/// `asking`. An array in `asking` counts only if it is generated.
void refuse_forgotten(const Case& deck_case, const std::string& key, const std::vector<std::string>& asking);

/// The key's array or, if the deck may leave it out, random values from the case's seed.
Operand given_or_random(const Case& deck_case, const std::string& key, DType dtype, const Shape& shape,
                        const std::vector<std::string>& asking);

inline Key array_key(std::string name, std::string help, DType random_dtype) {
  Key key{std::move(name), KeyKind::array, std::move(help)};
  key.random_dtype = random_dtype;
  return key;
}

inline Key integer_key(std::string name, std::string help, std::int64_t min, std::int64_t max) {
  return {std::move(name), KeyKind::integer, std::move(help), {}, {}, min, max};
}

inline Key precision_key(std::string help) {
  return {"precision",
          KeyKind::choice,
          std::move(help),
          {"float", "double"},
          {{"single", "float"}, {"float32", "float"}, {"float64", "double"}}};
}

/// Throws if the deck gives both keys.
void refuse_both(const Case& deck_case, const std::string& key, const std::string& other);

/// The position of an element counted in C order: `[2, 1]`.
std::string position_in(const Shape& shape, std::int64_t element);

}  // namespace perch::app
