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

  /// The value's inline lists must outlive the reader. The case has its seed and all its keys but the arrays.
  Setting read(const DeckValue& value, const Case& deck_case);

  /// From now on this case's output cannot be an input: all are opened before the first case runs.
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
  std::map<std::filesystem::path, std::string> outputs_;  ///< With the names of their cases.
  std::map<std::tuple<const Node*, std::optional<DType>, std::optional<Shape>>, ArrayPtr> lists_;
};

/// The key under which an array that is not a map would stand in one: "file" for a path, else "values".
std::string array_source_key(const Key& key, const Node& node);

}  // namespace perch::app
