#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <perch/core/shape.hpp>

namespace perch {

class Tuner;

namespace detail {

/// What makes two launches the same tuning problem. The views need to live only during the call.
struct TuningKey {
  std::string_view label;
  std::string_view kernel;  ///< The kernel's and the tables' types.
  std::string_view device;  ///< Backend, device name, thread count and Kokkos version.
  std::string_view build;   ///< The compiler and flags of the calling translation unit.
  std::string_view tables;  ///< The tables' shapes, such as "256x4B".
  std::int64_t items = 0;   ///< The tuner reduces this to a size class.
};

/// One way to launch. Candidates come simplest first; those of one placement are adjacent, the default shape first.
struct Candidate {
  int id = 0;  ///< The placement's position in the list.
  std::string placement;
  TeamShape shape;
};

/// Lists the candidates. Given a forced placement's name, it lists that placement alone, or throws perch::Error.
using CandidateSource = std::function<std::vector<Candidate>(std::string_view forced)>;

/// The tuner's instruction for one launch.
struct Trial {
  int id = 0;
  TeamShape shape;
  bool timed = false;  ///< If set, the launch must be timed and reported to finish_trial.
  void* problem = nullptr;
  int candidate = 0;
  std::int64_t items = 0;
};

Trial begin_trial(Tuner& tuner, const TuningKey& key, const CandidateSource& candidates);
void finish_trial(Tuner& tuner, const Trial& trial, double seconds);

/// Strikes off a candidate whose launch was refused before it ran. Returns false if no other is left.
bool reject_trial(Tuner& tuner, const Trial& trial);

}  // namespace detail

class Tuner {};

}  // namespace perch
