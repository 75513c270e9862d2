#include "run/chunk.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <string>

#include "arrays/memory.hpp"

namespace perch::app {
namespace {

std::int64_t within_limit(std::int64_t free, const RunContext& context) {
  return context.memory_limit > 0 ? std::min(free, context.memory_limit) : free;
}

void require_memory(std::int64_t needed, std::int64_t allowed, const char* kind, const WorkLayout& layout,
                    const RunContext& context) {
  if (needed <= allowed) return;
  throw SystemError(fmt::format("not enough {} memory: the case needs {} bytes and {} are {}{}", kind, needed, allowed,
                                allowed == context.memory_limit ? "allowed by --memory-limit" : "free",
                                layout.one_chunk ? "" : "; --once streams it through in chunks"));
}

}  // namespace

Footprint footprint(const Problem& problem, Span units) {
  const WorkLayout& layout = problem.layout();
  const Slice slice = problem.slice(units);
  Footprint bytes{0, slice.output.count * size_of(layout.output_dtype)};
  for (std::size_t i = 0; i < layout.inputs.size(); ++i) {
    bytes.inputs += slice.inputs[i].count * size_of(layout.inputs[i]->dtype());
  }
  return bytes;
}

Chunk part_of(const Problem& problem, const Chunk& chunk, Span units) {
  const WorkLayout& layout = problem.layout();
  const Slice whole = problem.slice(chunk.units);
  const Slice slice = problem.slice(units);
  Chunk part{units, chunk.inputs, chunk.output};
  for (std::size_t i = 0; i < layout.inputs.size(); ++i) {
    const std::int64_t skipped = slice.inputs[i].first - whole.inputs[i].first;
    part.inputs[i] = static_cast<const std::byte*>(chunk.inputs[i]) + skipped * size_of(layout.inputs[i]->dtype());
  }
  const std::int64_t skipped = slice.output.first - whole.output.first;
  part.output = static_cast<std::byte*>(chunk.output) + skipped * size_of(layout.output_dtype);
  return part;
}

std::int64_t host_allowance(const RunContext& context) {
  return within_limit(free_host_bytes() / context.ranks.local_size(), context);
}

std::int64_t device_allowance(const RunContext& context) {
  if (context.device.is_host()) return host_allowance(context);
  const std::int64_t available = context.device.free_bytes();
  return within_limit(available > 0 ? available : std::numeric_limits<std::int64_t>::max(), context);
}

LoadedChunk::LoadedChunk(const Problem& problem, Span units, RunContext& context)
    : problem_(problem), memory_(context.device), queue_(context.device.queue(0)) {
  const WorkLayout& layout = problem.layout();
  const Footprint bytes = footprint(problem, units);
  const bool shared = memory_.is_host();
  output_bytes_ = bytes.output;
  // An in-place kernel needs no device copy of input 0 besides the output.
  if (!shared)
    require_memory(layout.in_place ? bytes.inputs : bytes.total(), device_allowance(context), "device", layout,
                   context);
  require_memory(bytes.total(), host_allowance(context), "host", layout, context);

  const auto on_device = [&](const std::string& label, std::int64_t size) {
    return buffers_.emplace_back(memory_.allocate("perch::" + label, size)).get();
  };
  const auto on_host = [&](const std::string& label, std::int64_t size) {
    return shared ? on_device(label, size) : buffers_.emplace_back(allocate_host(size, "the " + label)).get();
  };

  const Slice slice = problem.slice(units);
  host_ = {units, {}, on_host("output", bytes.output)};
  for (std::size_t i = 0; i < layout.inputs.size(); ++i) {
    void* input = on_host("input", slice.inputs[i].count * size_of(layout.inputs[i]->dtype()));
    read_parallel(*layout.inputs[i], slice.inputs[i], input);
    host_.inputs.push_back(input);
  }
  problem.check_inputs(host_);

  device_ = host_;
  if (shared) return;
  device_.output = on_device("output", bytes.output);
  for (std::size_t i = 0; i < layout.inputs.size(); ++i) {
    const std::int64_t size = slice.inputs[i].count * size_of(layout.inputs[i]->dtype());
    void* input = layout.in_place && i == 0 ? device_.output : on_device("input", size);
    if (input != device_.output) queue_.upload(input, host_.inputs[i], size);
    device_.inputs[i] = input;
  }
}

void LoadedChunk::reset_output(std::uint8_t poison) {
  if (problem_.layout().in_place) {
    queue_.upload(device_.output, host_.inputs[0], output_bytes_);
  } else {
    queue_.fill(device_.output, poison, output_bytes_);
  }
}

void LoadedChunk::fetch_output(const std::vector<Span>& spans) {
  if (!memory_.is_host()) {
    for (const Span units : spans) {
      queue_.download(part_of(problem_, host_, units).output, part_of(problem_, device_, units).output,
                      footprint(problem_, units).output);
    }
  }
  queue_.fence();
}

Chunk LoadedChunk::view(Span units) {
  Chunk part = part_of(problem_, host_, units);
  if (!memory_.is_host()) {
    const std::int64_t bytes = footprint(problem_, units).output;
    if (bytes > staging_bytes_) {
      staging_ = memory_.allocate_pinned("perch::staging", bytes);
      staging_bytes_ = bytes;
    }
    part.output = staging_.get();
    queue_.download(part.output, part_of(problem_, device_, units).output, bytes);
  }
  queue_.fence();
  return part;
}

}  // namespace perch::app
