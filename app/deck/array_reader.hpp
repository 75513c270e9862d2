#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "arrays/file_spec.hpp"
#include "deck/values.hpp"

namespace perch::app {

/// Creates a deck's arrays. A file or inline list that several cases use is read once.
class ArrayReader {
 public:
  explicit ArrayReader(ExpansionBudget& expansion) : expansion_(expansion) {}

  /// The value's inline lists must outlive the reader. `deck_case` must already have its seed and non-array keys.
  Setting read(const DeckValue& value, const Case& deck_case);

  /// Rejects this case's output as an input of later cases, since all inputs are opened before the first case runs.
  void forbid_output_of(const Case& deck_case);

 private:
  struct Form {
    std::optional<DType> dtype;
    std::optional<Shape> shape;
  };

  Setting read_file(const DeckValue& value, const DeckValue& file, const Form& form,
                    const std::vector<DeckValue>& options, const Case& deck_case);
  ArrayPtr read_inline(const DeckValue& value, const Node& list, const Form& form);

  ExpansionBudget& expansion_;
  std::map<FileSpec, Reading> files_;
  std::map<std::filesystem::path, std::string> outputs_;  ///< Maps each output to the name of its case.
  std::map<std::tuple<const Node*, std::optional<DType>, std::optional<Shape>>, ArrayPtr> lists_;
};

/// The key that an array's short form abbreviates: "file" for a path, otherwise "values".
std::string array_source_key(const Key& key, const Node& node);

}  // namespace perch::app
