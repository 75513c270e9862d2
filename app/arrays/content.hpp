#pragma once

#include <string_view>

#include "arrays/input_file.hpp"

namespace perch::app {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// The kind of a file, judged by its first bytes.
struct Content {
  enum class Kind { unknown, text, npy, png, pnm, jpeg, bmp, fasta, fastq, compressed, foreign };
  Kind kind = Kind::unknown;
  std::string_view name = {};    ///< With its article, for messages: "a TIFF image".
  std::string_view advice = {};  ///< What the user can do to read the values.

  bool is_image() const { return kind == Kind::png || kind == Kind::pnm || kind == Kind::jpeg || kind == Kind::bmp; }

  /// Whether the kind has a binary signature, so that the file cannot be a text table.
  bool is_binary() const {
    return (is_image() && kind != Kind::pnm) || kind == Kind::compressed || kind == Kind::foreign;
  }
};

Content content_of(const InputFile& file);

}  // namespace perch::app
