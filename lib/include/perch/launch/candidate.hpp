#pragma once

#include <string>
#include <string_view>

#include <perch/core/shape.hpp>

namespace perch {

/// Whether a launch can use a placement.
struct Support {
  enum class Status {
    ok,
    same_as,  ///< It runs, as the placement named in `same_as`.
    skipped   ///< A launch would throw Error, with `reason`.
  };
  Status status = Status::ok;
  std::string_view same_as = {};
  std::string reason = {};

  explicit operator bool() const { return status != Status::skipped; }
};

/// One way to launch a kernel. Lists of them come simplest first, and a placement's default shape before its others.
struct Candidate {
  int position = 0;  ///< Of the placement, in AllPlacements.
  std::string_view placement;
  TeamShape shape;
  Support support = {};
};

}  // namespace perch
