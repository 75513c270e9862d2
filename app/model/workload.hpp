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
  Candidate canonical = {};  ///< For same_as: the variant that it amounts to. Both can be bound.
  bool reads_table = true;
};

enum class Purpose {
  compute,
  twin,    ///< The same kernel without its lookups. Its output is meaningless.
  inspect  ///< As few plain launches as show the variant's kernels.
};

/// The side of a problem that sees Kokkos. It keeps the problem's tables on the device while it lives.
class Adapter {
 public:
  virtual ~Adapter() = default;

  /// The best known value of an axis that the deck leaves out, given the placement. Empty means the axis's first.
  virtual ParameterValue preferred(const std::string& /*axis*/, const PlacementInfo& /*placement*/) const { return {}; }

  virtual VariantSupport support(const Candidate& variant) const = 0;

  /// Readies a variant for a chunk in device memory, whose inputs are already on their way through `queue`. Only a
  /// variant that reads a table has a twin, and even that may be an empty function. The Adapter must outlive the
  /// result.
  virtual Launch bind(const Candidate& variant, Purpose purpose, Queue& queue, const Chunk& device) = 0;

  /// Runs a variant that reads a table, and tells how it does so.
  virtual AccessPattern watch(const Candidate& /*variant*/, Queue& /*queue*/, const Chunk& /*device*/) { return {}; }

  /// What the last launch decided, as a sentence for the report; or empty.
  virtual std::string note() const { return {}; }
};

/// What the runners need to know of a problem, whatever its workload.
struct WorkLayout {
  /// The work is this many units, and any span of them can be computed on its own: chunks and ranks take spans.
  std::int64_t units = 0;

  /// The arrays that are cut along with the units. Tables are not among them.
  std::vector<ArrayPtr> inputs;

  DType output_dtype = DType::uint8;
  Shape output_shape;

  /// A PNG of the output has 16 bits, even if this run's values would fit in 8.
  bool deep_png = false;

  /// The kernel updates Chunk::output, which must start as a copy of input 0; it never reads device inputs[0].
  bool in_place = false;

  /// Neighbouring spans may share an output element, of type int64; its value is then the sum of theirs.
  bool sums_overlap = false;

  /// Each chunk would repeat most of the work, so a rank's share is never cut. Its check may read all its output.
  bool one_chunk = false;

  std::int64_t table_bytes = 0;     ///< The tables, counted once.
  std::int64_t unneeded_bytes = 0;  ///< Of the inputs: what the work can do without reading.
  std::int64_t items = 0;           ///< See CaseResult.
  std::string item_name;
  std::int64_t launches = 1;  ///< Kernel launches in one pass.

  /// The host reference takes about a tenth of a second, on one core, for this many units.
  std::int64_t reference_units = 1;
};

/// A case that its workload has accepted. Its const functions are safe to call from several threads, adapter() aside.
class Problem {
 public:
  virtual ~Problem() = default;

  virtual const WorkLayout& layout() const = 0;

  /// What the case is, for reports and the tuning cache: order, precision, table size.
  virtual Parameters parameters() const = 0;

  virtual Slice slice(Span units) const = 0;

  /// Throws InputError for bad data in a host chunk's inputs: an index out of range, a NaN shift.
  virtual void check_inputs(const Chunk& /*host*/) const {}

  /// Throws InputError if good inputs gave an output that the type cannot hold. Called before verify.
  virtual void check_output(const Chunk& /*host*/) const {}

  /// Compares the output for `sample`, a span within host.units, with a reference that shares no code with the
  /// kernels. For an in-place problem, inputs[0] must still hold the values from before the kernel.
  virtual Mismatch verify(const Chunk& host, Span sample) const = 0;

  /// The same for several spans, if the tolerance is for a mean over them all. Otherwise nothing.
  virtual std::optional<Mismatch> verify_together(const Chunk& /*host*/, const std::vector<Span>& /*sample*/) const {
    return {};
  }

  /// Of one pass over all units.
  virtual Arithmetic arithmetic(const Candidate& /*variant*/) const { return {}; }

  /// Uploads the tables. Needs an initialised Kokkos.
  virtual std::unique_ptr<Adapter> adapter() const = 0;

  /// The same problem with fewer launches in a pass, which must all cost the same. Null if there can be no such thing.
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

  /// How to read an indexed image under `key`, if the case settles that. The case does not have its arrays yet.
  virtual std::optional<Palette> palette(const Case& /*deck_case*/, const std::string& /*key*/) const { return {}; }
};

using Workloads = std::vector<const Workload*>;

}  // namespace perch::app
