#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <perch/engine/host.hpp>

#include "model/array.hpp"
#include "model/device.hpp"

namespace perch::app {

using engine::free_host_bytes;

/// Shares the buffer, which must hold all the elements.
ArrayPtr array_from_buffer(DType dtype, Shape shape, Buffer bytes, std::string origin);

ArrayPtr array_from_bytes(DType dtype, Shape shape, std::vector<std::byte> bytes, std::string origin);

template <class T>
ArrayPtr make_array(DType dtype, Shape shape, const std::vector<T>& values, std::string origin) {
  const auto* first = reinterpret_cast<const std::byte*>(values.data());
  return array_from_bytes(dtype, std::move(shape), {first, first + values.size() * sizeof(T)}, std::move(origin));
}

/// Uninitialised, aligned memory. Throws SystemError with the bytes needed and free.
Buffer allocate_host(std::int64_t bytes, const std::string& what);

/// Calls Array::read on all threads, each for a part of the elements.
void read_parallel(const Array& array, Span elements, void* out);

}  // namespace perch::app
