#include "arrays/output.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <perch/engine/atomic_file.hpp>

#include "arrays/binary/npy.hpp"
#include "arrays/blocks.hpp"
#include "arrays/elements.hpp"
#include "arrays/errors.hpp"
#include "arrays/file_spec.hpp"
#include "arrays/image/codecs.hpp"

namespace perch::app {
namespace {

/// The shortest text that reads back as the same value. A whole float gets ".0", so that it reads back as a float.
template <class T>
std::string value_text(T value) {
  if constexpr (std::is_same_v<T, Half>) {
    return value_text(static_cast<float>(static_cast<double>(value)));
  } else {
    const std::string text = fmt::format("{}", +value);
    return std::is_floating_point_v<T> && text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
  }
}

/// The elements as text: a line for each run of the last axis, or for each value at rank 1.
std::string rows_text(DType dtype, const Shape& shape, std::string_view separator, Span elements, const void* data) {
  const std::int64_t columns = shape.size() > 1 ? shape.back() : 1;
  // Two integers as "1,5" could also be read as one number with a decimal comma.
  if (separator == "," && columns == 2 && parts_of(dtype) == 1 && info(dtype).kind != 'f') separator = ", ";
  std::string text;
  visit_part_type(dtype, [&](auto zero) {
    const auto* part = static_cast<const decltype(zero)*>(data);
    for (std::int64_t i = elements.first; i < elements.end(); ++i) {
      text += value_text(*part++);
      if (parts_of(dtype) == 2) {
        const std::string imaginary = value_text(*part++);
        text.append(imaginary.front() == '-' ? "" : "+").append(imaginary).append("j");
      }
      text += (i + 1) % columns == 0 ? "\n" : separator;
    }
  });
  return text;
}

}  // namespace

OutputFormat output_format(const std::filesystem::path& path) {
  if (has_ending(path, {".bin", ".raw"})) return OutputFormat::raw;
  if (has_ending(path, {".png"})) return OutputFormat::png;
  if (has_ending(path, {".csv", ".tsv", ".txt"})) return OutputFormat::text;
  if (has_ending(path, {".npy", ""})) return OutputFormat::npy;
  throw error_in(path.string(), "Perch writes no {} files; name a .npy file, or .png, .csv, .tsv, .txt, .bin or .raw",
                 path.extension().string());
}

void check_output_form(const std::filesystem::path& path, DType dtype, const Shape& shape) {
  if (output_format(path) == OutputFormat::png) check_png_form(dtype, shape, path.string());
}

bool needs_deep_png(const Array& array) {
  if (size_of(array.dtype()) == 1 || parts_of(array.dtype()) == 2) return false;
  if (array.dtype() == DType::uint16) return true;
  bool deep = false;
  for_each_real(array, {0, array.size()}, [&](double value, std::int64_t) { deep = deep || value > 255; });
  return deep;
}

void write_array(const std::filesystem::path& path, const Array& array, bool deep_png) {
  constexpr std::int64_t output_block = 1 << 18;
  const DType dtype = array.dtype();
  const Shape& shape = array.shape();
  const OutputFormat format = output_format(path);
  const char* separator = has_ending(path, {".csv"}) ? "," : has_ending(path, {".tsv"}) ? "\t" : " ";
  engine::AtomicFile file(path);
  std::int64_t offset = 0;
  const auto append = [&](std::string_view bytes) {
    file.write_at(offset, bytes.data(), static_cast<std::int64_t>(bytes.size()));
    offset += static_cast<std::int64_t>(bytes.size());
  };
  if (format == OutputFormat::png) {
    write_png(array, deep_png || needs_deep_png(array) ? 16 : 8, path.string(), append);
    return file.commit();
  }
  if (format == OutputFormat::npy) append(npy_header(dtype, shape));
  const std::int64_t count = element_count(shape);
  std::vector<std::byte> buffer(std::min(output_block, count) * size_of(dtype));
  for (std::int64_t first = 0; first < count; first += output_block) {
    const Span block{first, std::min(output_block, count - first)};
    array.read(block, buffer.data());
    if (format == OutputFormat::text) {
      append(rows_text(dtype, shape, separator, block, buffer.data()));
    } else {
      append({reinterpret_cast<const char*>(buffer.data()), static_cast<std::size_t>(block.count * size_of(dtype))});
    }
  }
  file.commit();
}

}  // namespace perch::app
