// Any bytes are either refused as bad input, or a table that can be read. The size picks the options.
#include "arrays/open.hpp"
#include "input.hpp"
#include "model/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace perch::app;
  static const std::vector<std::vector<Column>> choices{{0}, {1}, {2, 0, 2}, {"b"}, {"a", 1}, {5, "charge"}};
  FileSpec spec{perch::fuzz::input_file("a.csv", data, size)};
  if (size % 3 == 0) spec.dtype = dtypes[size / 3 % dtypes.size()].dtype;
  if (size % 11 == 0) spec.shape = Shape{2};
  if (size % 2 == 0) spec.columns = choices[size / 2 % choices.size()];
  if (size % 7 < 2) spec.skip = static_cast<int>(size / 7 % 3);
  if (size % 5 == 0) spec.rows = 2;
  if (size % 13 < 4) spec.comments = size % 13 == 0;
  if (size > 0 && data[0] == 'A') spec.format = FileFormat::pqr;
  try {
    read_all<std::byte>(*open_array(spec));
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
