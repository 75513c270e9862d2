// Any bytes are either refused as bad input, or an array that can be read and converted.
#include "arrays/convert.hpp"
#include "arrays/open.hpp"
#include "input.hpp"
#include "model/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace perch::app;
  try {
    const ArrayPtr array = open_array({perch::fuzz::input_file("a.npy", data, size)});
    read_all<std::byte>(*array);
    read_all<std::byte>(*convert(array, dtypes[data[size - 1] % dtypes.size()].dtype));
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
