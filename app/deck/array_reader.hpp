#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "arrays/file_spec.hpp"
#include "deck/values.hpp"

namespace perch::app {

/// Makes the arrays of one deck. A file or inline list that several cases use is read once.
class ArrayReader {
 public:
  explicit ArrayReader(ExpansionBudget& expansion) : expansion_(expansion) {}

  /// The value's inline lists must outlive the reader.
  Setting read(const FieldValue& value, std::uint64_t case_seed);

 private:
  struct Form {
    std::optional<DType> dtype;
    std::optional<Shape> shape;
  };

  Setting read_file(const FieldValue& value, const FieldValue& file, const Form& form,
                    const std::vector<FieldValue>& options);
  ArrayPtr read_inline(const FieldValue& value, const Node& list, const Form& form);

  ExpansionBudget& expansion_;
  std::map<FileSpec, Reading> files_;
  std::map<std::tuple<const Node*, std::optional<DType>, std::optional<Shape>>, ArrayPtr> lists_;
};

/// The key under which an array that is not a map would stand in one: "file" for a path, else "values".
std::string array_source_key(const Node& node);

}  // namespace perch::app
