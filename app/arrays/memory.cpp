#include "arrays/memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "arrays/errors.hpp"
#include "arrays/in_parallel.hpp"
#include "arrays/shape.hpp"

namespace perch::app {
namespace {

class MemoryArray : public Array {
 public:
  MemoryArray(DType dtype, Shape shape, Buffer bytes, std::string origin)
      : Array(dtype, std::move(shape), std::move(origin)), bytes_(std::move(bytes)) {}

  void read(Span elements, void* out) const override {
    const int size = size_of(dtype());
    std::copy_n(bytes_.get() + elements.first * size, elements.count * size, static_cast<std::byte*>(out));
  }

 private:
  Buffer bytes_;
};

}  // namespace

ArrayPtr array_from_buffer(DType dtype, Shape shape, Buffer bytes, std::string origin) {
  return std::make_shared<MemoryArray>(dtype, std::move(shape), std::move(bytes), std::move(origin));
}

ArrayPtr array_from_bytes(DType dtype, Shape shape, std::vector<std::byte> bytes, std::string origin) {
  if (checked_bytes(dtype, shape, origin) != static_cast<std::int64_t>(bytes.size())) {
    throw error_in(origin, "{} bytes are not an array of {} with shape {}", bytes.size(), info(dtype).name,
                   shape_text(shape));
  }
  const auto owner = std::make_shared<std::vector<std::byte>>(std::move(bytes));
  return array_from_buffer(dtype, std::move(shape), Buffer(owner, owner->data()), std::move(origin));
}

Buffer allocate_host(std::int64_t bytes, const std::string& what) {
  constexpr std::int64_t huge_page = 2 << 20;
  const bool large = bytes >= 2 * huge_page;
  void* memory = nullptr;
  // Linux overcommits and kills the process later, so a large request is first compared with the free memory.
  if ((large && bytes > free_host_bytes()) ||
      posix_memalign(&memory, large ? huge_page : 64, std::max<std::int64_t>(bytes, 1)) != 0) {
    throw SystemError(
        fmt::format("out of host memory for {}: {} bytes needed, {} free", what, bytes, free_host_bytes()));
  }
  if (large) engine::advise_huge_pages(memory, bytes);
  return {static_cast<std::byte*>(memory), [](std::byte* pointer) { std::free(pointer); }};
}

void read_parallel(const Array& array, Span elements, void* out) {
  const int size = size_of(array.dtype());
  // The pieces are large, since in Fortran order each takes a system call for every column.
  static const std::int64_t threads = std::max(1U, std::thread::hardware_concurrency());
  const std::int64_t piece = std::max<std::int64_t>((1 << 20) / size, (elements.count + threads - 1) / threads);
  in_parallel((elements.count + piece - 1) / piece, [&](std::int64_t i) {
    array.read({elements.first + i * piece, std::min(piece, elements.count - i * piece)},
               static_cast<std::byte*>(out) + i * piece * size);
  });
}

}  // namespace perch::app
