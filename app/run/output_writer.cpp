#include "run/output_writer.hpp"

#include <array>
#include <map>

#include "arrays/binary/npy.hpp"
#include "arrays/open.hpp"
#include "arrays/output.hpp"

namespace perch::app {
namespace {

/// In text and PNG, a value's offset depends on all earlier values, so these are converted at the end from a raw file.
bool is_encoded(OutputFormat format) { return format == OutputFormat::text || format == OutputFormat::png; }

}  // namespace

OutputWriter::OutputWriter(std::filesystem::path path, const WorkLayout& layout, const Ranks& ranks)
    : path_(std::move(path)), layout_(layout), ranks_(ranks) {
  if (path_.empty()) return;
  const OutputFormat format = output_format(path_);
  const std::string header = format == OutputFormat::npy ? npy_header(layout.output_dtype, layout.output_shape) : "";
  header_bytes_ = static_cast<std::int64_t>(header.size());
  if (ranks.rank() == 0) {
    using Mode = engine::AtomicFile::Mode;
    file_.emplace(path_, is_encoded(format) ? Mode::scratch : ranks.size() > 1 ? Mode::shared : Mode::exclusive);
    if (file_->is_stream() && ranks.size() > 1) {
      throw InputError(path_.string() + ": several ranks cannot write to a pipe or a device; name a file");
    }
    file_->reserve(header_bytes_ + element_count(layout.output_shape) * size_of(layout.output_dtype));
    file_->write_at(0, header.data(), header_bytes_);
  }
  const std::string temporary = ranks.broadcast(file_ ? file_->temporary().string() : std::string());
  if (!file_) file_.emplace(path_, temporary);
  ranks.barrier();  // Otherwise rank 0 could fail and remove the file before the others have opened it.
}

void OutputWriter::put(Span elements, const void* data) {
  const int size = size_of(layout_.output_dtype);
  file_->write_at(header_bytes_ + elements.first * size, data, elements.count * size);
}

void OutputWriter::put_sums(Span elements, const std::int64_t* sums) {
  if (first_.index < 0 && elements.count > 0) first_ = {elements.first, sums[0]};
  put(elements, sums);
}

void OutputWriter::write(Span elements, void* data) {
  if (!file_ || elements.count == 0) return;
  if (!layout_.sums_overlap) return put(elements, data);

  auto* sums = static_cast<std::int64_t*>(data);
  if (held_.index == elements.first) {
    sums[0] += held_.value;
  } else if (held_.index >= 0) {
    put_sums({held_.index, 1}, &held_.value);
  }
  put_sums({elements.first, elements.count - 1}, sums);
  held_ = {elements.end() - 1, sums[elements.count - 1]};
}

/// Only a rank's first and last elements can be shared with other ranks. Rank 0 writes their totals.
void OutputWriter::write_shared_sums() {
  std::map<std::int64_t, std::int64_t> totals;
  // Rank 0's first element is shared with no earlier rank, so it is already complete.
  for (const auto& ends : ranks_.gather_values(std::array{ranks_.rank() == 0 ? PartialSum{} : first_, held_})) {
    for (const PartialSum& part : ends) {
      if (part.index >= 0) totals[part.index] += part.value;
    }
  }
  if (ranks_.rank() != 0) return;
  for (const auto& [index, total] : totals) put({index, 1}, &total);
}

void OutputWriter::commit() {
  if (!file_) return;
  if (ranks_.rank() != 0) file_->flush();
  write_shared_sums();  // Also waits until every rank has written its part.
  if (ranks_.rank() == 0 && is_encoded(output_format(path_))) {
    write_array(path_, *open_array({file_->temporary(), layout_.output_dtype, layout_.output_shape, FileFormat::raw}),
                layout_.deep_png);
  } else if (ranks_.rank() == 0) {
    file_->commit();
  }
  ranks_.barrier();
}

}  // namespace perch::app
