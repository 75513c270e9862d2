#pragma once

namespace perch::detail {

/// How Perch's own code reaches what a public class keeps from its users.
struct Internals {
  template <class Public>
  static decltype(auto) of(const Public& object) {
    return object.internals();
  }
};

}  // namespace perch::detail
