#pragma once

namespace perch::detail {

/// Gives Perch's own code access to the private `internals()` of a public class.
struct Internals {
  template <class Public>
  static decltype(auto) of(const Public& object) {
    return object.internals();
  }
};

}  // namespace perch::detail
