#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>
#include <vector>

#include <perch/engine/names.hpp>

#include "model/array.hpp"
#include "model/file_traits.hpp"

namespace perch::app {

enum class FileFormat { npy, text, c, raw, image, fasta, pqr };
inline constexpr std::array<std::string_view, 7> file_format_names{"npy", "text", "c", "raw", "image", "fasta", "pqr"};

inline constexpr std::int64_t max_text_bytes = 64 << 20;

/// Whether a file's ending is one of these, in any letter case.
inline bool has_ending(const std::filesystem::path& path, std::initializer_list<std::string_view> endings) {
  const std::string ending = path.extension().string();
  return std::any_of(endings.begin(), endings.end(), [&](auto known) { return engine::same_name(ending, known); });
}

/// A column of a text table: its number from 0, or its name in the header.
using Column = std::variant<std::int64_t, std::string>;

/// What a deck says about a file.
struct FileSpec {
  std::filesystem::path path;
  std::optional<DType> dtype = {};  ///< A raw file's type; the values of any other file are converted to it.
  std::optional<Shape> shape = {};
  std::optional<FileFormat> format = {};
  std::optional<int> skip = {};  ///< The lines above the numbers.
  std::vector<Column> columns = {};
  std::string name = {};                        ///< Which array of a C file.
  std::optional<int> rows = {};                 ///< How many to read. Whatever follows them is ignored.
  std::optional<bool> comments = {};            ///< Whether a line that starts as a comment and fits as a row is one.
  std::optional<bool> transpose = {};           ///< After `shape`. False allows a shape that swaps the file's extents.
  std::optional<Palette> palette = {};          ///< The deck's choice,
  std::optional<Palette> default_palette = {};  ///< or else the workload's.
  bool as_bytes = false;  ///< Unless a key says otherwise, any file but a .npy is raw, and its values are uint8.

  bool has_column_names() const {
    return std::any_of(columns.begin(), columns.end(), [](const Column& column) { return column.index() == 1; });
  }
};

inline bool operator<(const FileSpec& a, const FileSpec& b) {
  const auto key = [](const FileSpec& spec) {
    return std::tie(spec.path, spec.dtype, spec.shape, spec.format, spec.skip, spec.columns, spec.name, spec.rows,
                    spec.comments, spec.transpose, spec.palette, spec.default_palette, spec.as_bytes);
  };
  return key(a) < key(b);
}

/// An array from a file, with what a user needs to see that it is the one they meant.
struct Reading {
  ArrayPtr array;
  std::string format;       ///< "text", "PNG".
  std::string remark = {};  ///< What was taken or left out: "skipped line 1".
  FileTraits traits = {};
};

}  // namespace perch::app
