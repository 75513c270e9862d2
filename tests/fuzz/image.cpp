// Any bytes are either refused as bad input, or an image that can be read.
#include "arrays/open.hpp"
#include "input.hpp"
#include "model/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace perch::app;
  FileSpec spec{perch::fuzz::input_file("a.png", data, size)};
  spec.default_palette = size % 3 == 0 ? Palette::indices : Palette::colours;
  try {
    read_all<std::byte>(*open_array(spec));
  } catch (const Failure&) {  // A header within the limits may still ask for more memory than is free.
    return 0;
  }
  return 0;
}
