#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "model/array.hpp"

namespace perch::app {

/// The processes that an MPI launcher started, or this one alone. Main thread only.
///
/// Every rank must call the same collectives in the same order, and `finish` last. A rank that fails goes straight to
/// `finish`; the others learn of it in their next collective, which throws a Failure with its code and message. So an
/// error anywhere ends all ranks alike, and none waits for ever.
class Ranks {
 public:
  /// One process, without MPI.
  Ranks() = default;

  /// Starts MPI if a launcher started several processes. Throws InputError if so and this build has no MPI.
  Ranks(int& argc, char**& argv);

  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks();

  int rank() const { return rank_; }
  int size() const { return size_; }

  /// The rank and size among the processes on this node.
  int local_rank() const { return local_rank_; }
  int local_size() const { return local_size_; }

  /// This rank's contiguous span of the units, in rank order. Spans differ by at most one unit, and may be empty.
  Span share(std::int64_t units) const;

  void barrier() const;
  double max(double value) const;

  /// Rank 0's value.
  std::int64_t broadcast(std::int64_t value) const { return gather_values(value).front(); }
  std::string broadcast(const std::string& text) const;

  /// Every rank's text, in rank order, on every rank.
  std::vector<std::string> gather(const std::string& text) const;

  /// The same for a trivially copyable value.
  template <class T>
  std::vector<T> gather_values(const T& value) const {
    std::vector<T> values;
    for (const std::string& bytes : gather({reinterpret_cast<const char*>(&value), sizeof(T)})) {
      std::memcpy(&values.emplace_back(), bytes.data(), sizeof(T));
    }
    return values;
  }

  struct Outcome {
    int code = 0;         ///< The exit code.
    std::string message;  ///< The error, if any.
  };

  /// Returns, on every rank, the outcome of the lowest rank whose code is not 0. Rank 0 prints its message.
  Outcome finish(const Outcome& mine) const;

 private:
  /// Exchanges each rank's code and text, and notes the first failure.
  std::vector<std::string> check_in(int code, const std::string& text) const;

  bool started_ = false;
  int rank_ = 0;
  int size_ = 1;
  int local_rank_ = 0;
  int local_size_ = 1;
  mutable std::optional<Outcome> failure_;  ///< Once it is set, all ranks know it and none communicates again.
};

}  // namespace perch::app
