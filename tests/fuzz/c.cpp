// Any bytes are either refused as bad input, or code with an array that can be read. The size picks the options.
#include "arrays/open.hpp"
#include "input.hpp"
#include "model/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace perch::app;
  FileSpec spec{perch::fuzz::input_file(size % 5 == 0 ? "a.txt" : "a.h", data, size)};
  if (size % 3 == 0) spec.dtype = dtypes[size / 3 % dtypes.size()].dtype;
  if (size % 2 == 0) spec.name = "t";
  if (size % 13 == 0) spec.skip = 1;
  try {
    read_all<std::byte>(*open_array(spec));
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
