#include "cli/scan.hpp"

#include <algorithm>

#include "arrays/memory.hpp"
#include "run/chunk.hpp"

namespace perch::app {
namespace {

constexpr std::int64_t scan_chunk_bytes = std::int64_t{16} << 20;

/// Generated data is alike throughout, so its start shows a range that does not fit. The run checks the rest.
constexpr std::int64_t generated_sample_bytes = std::int64_t{64} << 10;

void check_chunk(const Problem& problem, Span units) {
  const std::vector<ArrayPtr>& inputs = problem.layout().inputs;
  const Slice slice = problem.slice(units);
  std::vector<Buffer> buffers;
  Chunk chunk{units, {}, nullptr};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Array& input = *inputs[i];
    buffers.push_back(allocate_host(slice.inputs[i].count * size_of(input.dtype()), input.origin()));
    read_parallel(input, slice.inputs[i], buffers.back().get());
    chunk.inputs.push_back(buffers.back().get());
  }
  problem.check_inputs(chunk);
}

}  // namespace

void scan_inputs(const Problem& problem, RunContext& context) {
  const WorkLayout& layout = problem.layout();
  Span share = context.ranks.share(layout.units);
  if (share.count == 0) return;

  const bool generated = std::all_of(layout.inputs.begin(), layout.inputs.end(),
                                     [](const ArrayPtr& input) { return input->is_generated(); });
  std::int64_t bytes = generated ? generated_sample_bytes : scan_chunk_bytes;
  if (context.memory_limit > 0) bytes = std::min(bytes, context.memory_limit);
  const std::int64_t unit_bytes = std::max<std::int64_t>(1, footprint(problem, share).inputs / share.count);
  const std::int64_t chunk = std::max<std::int64_t>(1, bytes / unit_bytes);
  if (generated) share.count = std::min(share.count, chunk);

  for (std::int64_t done = 0; done < share.count; done += chunk) {
    context.progress("checking the data", static_cast<double>(done) / static_cast<double>(share.count));
    check_chunk(problem, {share.first + done, std::min(chunk, share.count - done)});
  }
}

}  // namespace perch::app
