#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/array.hpp"
#include "model/case.hpp"
#include "model/device.hpp"
#include "model/key.hpp"
#include "model/result.hpp"

namespace perch::app {

/// The elements of each input and of the output that a span of units touches.
struct Slice {
  std::vector<Span> inputs;
  Span output;
};

/// A span of units in memory, on the host or the device. Each pointer is the start of the Slice's span.
struct Chunk {
  Span units;
  std::vector<const void*> inputs;
  void* output = nullptr;
};

/// Whether a variant can run.
struct VariantSupport {
  Status status = Status::ok;
  std::string reason;
  Candidate canonical = {};  ///< For same_as: the equivalent variant. Either can be bound.
  bool reads_table = true;
};

enum class Purpose {
  compute,
  twin,    ///< The same kernel without its lookups. Its output is meaningless.
  inspect  ///< The fewest plain launches that run all the variant's kernels.
};

/// The part of a problem that uses Kokkos. It owns the device copies of the problem's tables.
class Adapter {
 public:
  virtual ~Adapter() = default;

  /// The default for an axis that the deck omits, given the placement. Empty selects the axis's first value.
  virtual ParameterValue preferred(const std::string& /*axis*/, const PlacementInfo& /*placement*/) const { return {}; }

  virtual VariantSupport support(const Candidate& variant) const = 0;

  /// Returns the launch of a variant on a device chunk, whose uploads are already enqueued on `queue`. Purpose::twin
  /// needs a variant that reads a table, and may give an empty function. The Adapter must outlive the result.
  virtual Launch bind(const Candidate& variant, Purpose purpose, Queue& queue, const Chunk& device) = 0;

  /// Runs a variant that reads a table, and returns its access pattern.
  virtual AccessPattern watch(const Candidate& /*variant*/, Queue& /*queue*/, const Chunk& /*device*/) { return {}; }

  /// A sentence for the report on choices that the last launch made; empty if there were none.
  virtual std::string note() const { return {}; }
};

/// The description of a problem that the code in run/ needs, for any workload.
struct WorkLayout {
  /// The number of work units. Any span of them can be computed independently, as chunks and ranks do.
  std::int64_t units = 0;

  /// The arrays that are split by units, which excludes the tables.
  std::vector<ArrayPtr> inputs;

  DType output_dtype = DType::uint8;
  Shape output_shape;

  /// A PNG of the output has 16 bits, even if this run's values would fit in 8.
  bool deep_png = false;

  /// The kernel updates Chunk::output, which must start as a copy of input 0; it never reads device inputs[0].
  bool in_place = false;

  /// Neighbouring spans may share an output element, of type int64; its value is then the sum of theirs.
  bool sums_overlap = false;

  /// A rank's share is never split, because each chunk would repeat most of the work. verify() may read all its output.
  bool one_chunk = false;

  std::int64_t table_bytes = 0;     ///< The size of the tables, each counted once.
  std::int64_t unneeded_bytes = 0;  ///< Input bytes that a kernel need not read.
  std::int64_t items = 0;           ///< See CaseResult.
  std::string item_name;
  std::int64_t launches = 1;  ///< Kernel launches in one pass.

  /// The number of units that the host reference checks in about 0.1 s on one core.
  std::int64_t reference_units = 1;
};

/// A validated case. Its const functions are thread-safe, except for adapter().
class Problem {
 public:
  virtual ~Problem() = default;

  virtual const WorkLayout& layout() const = 0;

  /// The parameters that identify the case in reports and the tuning cache, such as order, precision and table size.
  virtual Parameters parameters() const = 0;

  virtual Slice slice(Span units) const = 0;

  /// Throws InputError for bad data in a host chunk's inputs: an index out of range, a NaN shift.
  virtual void check_inputs(const Chunk& /*host*/) const {}

  /// Throws InputError if good inputs gave an output that the type cannot hold. Called before verify.
  virtual void check_output(const Chunk& /*host*/) const {}

  /// Compares the output for `sample`, a span within host.units, with a reference that shares no code with the
  /// kernels. For an in-place problem, inputs[0] must still hold the values from before the kernel.
  virtual Mismatch verify(const Chunk& host, Span sample) const = 0;

  /// Verifies several spans at once, if the tolerance applies to their mean error. Otherwise returns nullopt.
  virtual std::optional<Mismatch> verify_together(const Chunk& /*host*/, const std::vector<Span>& /*sample*/) const {
    return {};
  }

  /// The energy of the units that verify_together last saw, if the problem has one.
  virtual std::optional<double> energy() const { return {}; }

  /// The arithmetic in one pass over all units.
  virtual Arithmetic arithmetic(const Candidate& /*variant*/) const { return {}; }

  /// Uploads the tables. Needs an initialised Kokkos.
  virtual std::unique_ptr<Adapter> adapter() const = 0;

  /// The same problem with fewer launches per pass; null unless all its launches cost the same.
  virtual std::unique_ptr<Problem> with_launches(std::int64_t /*launches*/) const { return nullptr; }
};

class Workload {
 public:
  virtual ~Workload() = default;
  virtual std::string name() const = 0;
  virtual std::string summary() const = 0;
  virtual std::vector<Key> keys() const = 0;

  /// `placement` comes first.
  virtual std::vector<VariantAxis> axes() const = 0;

  /// Checks that the keys and the arrays' shapes and types agree, and throws InputError if not. Reads only tables.
  virtual std::unique_ptr<Problem> prepare(const Case& deck_case) const = 0;

  /// How to read an indexed image under `key`, if the other keys decide that. Called before the arrays are read.
  virtual std::optional<Palette> palette(const Case& /*deck_case*/, const std::string& /*key*/) const { return {}; }
};

using Workloads = std::vector<const Workload*>;

}  // namespace perch::app
