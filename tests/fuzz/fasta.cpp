// Any bytes are either refused as bad input, or a sequence that is the same wherever the reader's blocks cut the file.
#include "arrays/open.hpp"
#include "input.hpp"
#include "model/error.hpp"

namespace {

using namespace perch::app;

ArrayPtr open_sequence(const std::string& bytes) {
  FileSpec spec{perch::fuzz::input_file("a.fa", reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size())};
  spec.format = FileFormat::fasta;
  return open_array(spec);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(data, data + size);
  std::vector<char> whole;
  try {
    whole = read_all<char>(*open_sequence(bytes));
  } catch (const InputError&) {
    return 0;
  }
  if (size == 0 || data[0] > 127) return 0;  // A byte-order mark counts only at the start.
  const std::size_t title = (1 << 16) - 2 - data[size - 1] % size;
  const ArrayPtr moved = open_sequence('>' + std::string(title, 'x') + '\n' + bytes);
  const std::int64_t first = moved->size() * (data[size / 2] % 4) / 4;
  std::vector<char> tail(moved->size() - first);
  moved->read({first, moved->size() - first}, tail.data());
  if (!std::equal(tail.begin(), tail.end(), whole.begin() + first, whole.end())) std::abort();
  return 0;
}
