#pragma once

#include <string_view>

#include "arrays/input_file.hpp"

namespace perch::app {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// What the first bytes of a file show it to be.
struct Content {
  enum class Kind { unknown, text, npy, png, pnm, jpeg, bmp, fasta, fastq, compressed, foreign };
  Kind kind = Kind::unknown;
  std::string_view name = {};    ///< With its article: "a TIFF image".
  std::string_view advice = {};  ///< How to get at the values.

  bool is_image() const { return kind == Kind::png || kind == Kind::pnm || kind == Kind::jpeg || kind == Kind::bmp; }

  /// Whether it is told by a signature that no table in text starts with.
  bool is_binary() const {
    return (is_image() && kind != Kind::pnm) || kind == Kind::compressed || kind == Kind::foreign;
  }
};

Content content_of(const InputFile& file);

}  // namespace perch::app
