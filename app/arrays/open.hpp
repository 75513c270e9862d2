#pragma once

#include <filesystem>
#include <optional>

#include "model/array.hpp"

namespace perch::app {

struct FileSpec {
  std::filesystem::path path;
  std::optional<DType> dtype = {};  ///< A raw file's type; the values of any other file are converted to it.
  std::optional<Shape> shape = {};
  bool raw = false;  ///< Read the bytes whatever the ending, as uint8 unless there is a dtype.
};

/// Opens a .npy file, a text table or a raw file, by its ending. Only text is read at once.
/// Throws InputError naming the file and, for text, the line.
ArrayPtr open_array(const FileSpec& spec);

}  // namespace perch::app
