#pragma once

#include <cstdint>
#include <vector>

#include "model/workload.hpp"
#include "run/ranks.hpp"

namespace perch::app {

/// Evenly spaced spans with about `most` units in all, including the first and the last; all units if there are fewer.
std::vector<Span> spread_sample(Span units, std::int64_t most);

/// Combines two results: the larger error, and the details of the first failure or else of the worse pass. NaN fails.
Mismatch worse_of(Mismatch earlier, const Mismatch& later);

/// Applies worse_of over all ranks. Collective.
Mismatch worst_over_ranks(const Mismatch& mine, const Ranks& ranks);

/// Compares the spans with the reference, over all threads.
Mismatch verify_spans(const Problem& problem, const Chunk& host, const std::vector<Span>& spans);

/// Splits the units into spans with about 512 KiB of output each.
std::vector<Span> cut_into_pieces(const Problem& problem, Span units);

/// Whether a host chunk's output is free of NaN and infinities.
bool output_is_finite(const Problem& problem, const Chunk& host);

/// Verifies a spread sample of `most` units, and the pieces whose output is not finite.
Mismatch verify_spread(const Problem& problem, const Chunk& host, std::int64_t most);

}  // namespace perch::app
