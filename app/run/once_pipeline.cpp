#include "run/once_pipeline.hpp"

#include <algorithm>
#include <utility>

#include "arrays/memory.hpp"
#include "run/verify.hpp"

namespace perch::app {
namespace {

Chunk chunk_in(const std::vector<Buffer>& buffers, Span units) {
  Chunk chunk{units, {}, buffers.back().get()};
  for (std::size_t i = 0; i + 1 < buffers.size(); ++i) chunk.inputs.push_back(buffers[i].get());
  return chunk;
}

template <class Task>
auto in_background(Task task) {
  try {
    return std::async(std::launch::async, std::move(task));
  } catch (const std::system_error& error) {
    throw SystemError(std::string("cannot start a thread: ") + error.what());
  }
}

}  // namespace

Pipeline::Pipeline(const Problem& problem, const ChunkPlan& plan, Adapter& adapter, Candidate variant, Device& device,
                   OutputWriter& output)
    : problem_(problem),
      plan_(plan),
      adapter_(adapter),
      variant_(std::move(variant)),
      device_(device),
      output_(output),
      device_buffers_(device.is_host() ? 0 : plan.queues()),
      slots_(plan.slots()) {
  const std::string label = "a chunk";
  for (int i = 0; i < plan.slots(); ++i) {
    // No later chunk is larger than the first that uses these buffers.
    for (const std::int64_t bytes : buffer_bytes(problem, plan.chunk(i).count)) {
      slots_[i].buffers.push_back(device.is_host() ? device.allocate(label, bytes)
                                                   : device.allocate_pinned(label, bytes));
      if (!device.is_host() && i < plan.queues()) device_buffers_[i].push_back(device.allocate(label, bytes));
    }
  }
}

Pipeline::~Pipeline() {
  // After an error, transfers and threads may still be using the buffers.
  for (const Slot& slot : slots_) {
    if (slot.written.valid()) slot.written.wait();
  }
  try {
    for (int i = 0; i < plan_.queues(); ++i) device_.queue(i).fence();
  } catch (const std::exception&) {
    return;  // The device has failed, and its first exception is already propagating.
  }
}

void Pipeline::step(std::int64_t number) {
  const auto exists = [&](std::int64_t chunk) { return chunk >= 0 && chunk < plan_.chunks(); };
  const int lag = plan_.slots() > 2 ? 1 : 0;
  const std::int64_t done = number - plan_.slots();
  if (exists(done)) checked_ = slot_of(done).written.get();
  if (exists(number)) start_reading(number);
  if (exists(number - lag)) enqueue(number - lag);
  if (exists(number - 2 * lag)) start_writing(number - 2 * lag);
}

void Pipeline::start_reading(std::int64_t chunk) {
  Slot& slot = slot_of(chunk);
  slot.host = chunk_in(slot.buffers, plan_.chunk(chunk));
  slot.read = in_background([this, &slot] {
    const Slice slice = problem_.slice(slot.host.units);
    for (std::size_t i = 0; i < slice.inputs.size(); ++i) {
      read_parallel(*problem_.layout().inputs[i], slice.inputs[i], slot.buffers[i].get());
    }
    problem_.check_inputs(slot.host);
  });
}

void Pipeline::enqueue(std::int64_t chunk) {
  Slot& slot = slot_of(chunk);
  slot.read.get();
  const WorkLayout& layout = problem_.layout();
  const Slice slice = problem_.slice(slot.host.units);
  const std::int64_t output_bytes = slice.output.count * size_of(layout.output_dtype);
  const Buffers& buffers = device_.is_host() ? slot.buffers : device_buffers_[chunk % plan_.queues()];
  const Chunk on_device = chunk_in(buffers, slot.host.units);
  Queue& queue = queue_of(chunk);

  for (std::size_t i = layout.in_place ? 1 : 0; i < slice.inputs.size() && !device_.is_host(); ++i) {
    queue.upload(buffers[i].get(), slot.host.inputs[i], slice.inputs[i].count * size_of(layout.inputs[i]->dtype()));
  }
  if (layout.in_place) {
    queue.upload(on_device.output, slot.host.inputs[0], output_bytes);
  } else {
    queue.fill(on_device.output, 0xFF, output_bytes);  // Poison, so that stale output fails the check.
  }
  slot.launch = adapter_.bind(variant_, Purpose::compute, queue, on_device);
  slot.launch();
  if (!device_.is_host()) queue.download(slot.host.output, on_device.output, output_bytes);
}

void Pipeline::start_writing(std::int64_t chunk) {
  queue_of(chunk).fence();
  Slot& slot = slot_of(chunk);
  slot.launch = nullptr;
  auto previous = chunk > 0 ? slot_of(chunk - 1).written : std::shared_future<Mismatch>();
  slot.written = in_background([this, &slot, previous = std::move(previous)]() mutable {
    // Release `previous`, or each chunk's future would keep all earlier ones alive.
    return check_and_write(slot.host, std::exchange(previous, {}));
  });
}

Mismatch Pipeline::check_and_write(const Chunk& host, const std::shared_future<Mismatch>& previous) const {
  problem_.check_output(host);
  // The chunks divide `reference_units` among them, but each checks at least its two ends. Checking one unit of a sum
  // costs all the units of that sum.
  const Span output = problem_.slice(host.units).output;
  const std::int64_t cost = problem_.layout().sums_overlap ? (host.units.count + output.count - 1) / output.count : 1;
  const std::int64_t sample = std::max<std::int64_t>(2, problem_.layout().reference_units / plan_.chunks() / cost);
  Mismatch checked = verify_spread(problem_, host, sample);
  if (previous.valid()) checked = worse_of(previous.get(), checked);
  if (checked.passed) output_.write(output, host.output);
  return checked;
}

}  // namespace perch::app
