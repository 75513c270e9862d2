// Any bytes are either refused as bad input, or an array that can be read. Their number picks the options.
#include "arrays/text.hpp"

#include "model/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace perch::app;
  TextSpec spec{"a.csv"};
  spec.is_source = size % 5 == 0;
  if (size % 3 == 0) spec.dtype = dtypes[size / 3 % dtypes.size()].dtype;
  if (size % 11 == 0) spec.shape = Shape{2};
  try {
    read_all<std::byte>(*array_from_text({reinterpret_cast<const char*>(data), size}, spec));
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
