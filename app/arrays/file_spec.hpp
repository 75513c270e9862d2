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

/// The keys that a deck gives for a file. docs/formats.md defines them.
struct FileSpec {
  std::filesystem::path path;
  std::optional<DType> dtype = {};
  std::optional<Shape> shape = {};
  std::optional<FileFormat> format = {};
  std::optional<int> skip = {};
  std::vector<Column> columns = {};
  std::string name = {};
  std::optional<int> rows = {};
  std::optional<bool> comments = {};
  std::optional<bool> transpose = {};
  std::optional<Palette> palette = {};
  std::optional<Palette> default_palette = {};  ///< The workload's choice, used if the deck gives no `palette`.
  bool as_bytes = false;  ///< The workload wants bytes: by default any file but a .npy is raw uint8.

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

/// An array from a file, with a description of how it was read.
struct Reading {
  ArrayPtr array;
  std::string format;       ///< As shown to the user: "text", "PNG".
  std::string remark = {};  ///< What was chosen or left out: "skipped line 1".
  FileTraits traits = {};
};

}  // namespace perch::app
