#pragma once

// A kernel's own init, join, final and value_count. Kokkos looks for them on the functor that it runs, which is
// Perch's.

#include <type_traits>
#include <utility>

#include <perch/core/compat.hpp>

namespace perch::detail {

template <class Kernel, class... Arguments>
using InitOf = decltype(std::declval<const Kernel&>().init(std::declval<Arguments>()...));
template <class Kernel, class... Arguments>
using JoinOf = decltype(std::declval<const Kernel&>().join(std::declval<Arguments>()...));
template <class Kernel, class... Arguments>
using FinalOf = decltype(std::declval<const Kernel&>().final(std::declval<Arguments>()...));

template <class Void, template <class...> class Member, class... Arguments>
inline constexpr bool detected = false;
template <template <class...> class Member, class... Arguments>
inline constexpr bool detected<std::void_t<Member<Arguments...>>, Member, Arguments...> = true;

/// How a kernel is given a reduced value: `double&`, or `double*` for `double[]`.
template <class Sum>
using SumParameter = std::conditional_t<std::is_array_v<Sum>, std::decay_t<Sum>, std::add_lvalue_reference_t<Sum>>;

/// Detects a kernel's init, join and final for a Sum, with or without its work tag. A member that also accepts a const
/// first argument, such as `init(int size)`, is unrelated and is ignored.
template <class Kernel, class Tag, class Sum>
struct ReducerMembers {
  using Value = SumParameter<Sum>;
  using Constant = std::conditional_t<std::is_array_v<Sum>, const std::remove_extent_t<Sum>*, const Sum&>;

  template <template <class...> class Member, class... Later>
  static constexpr bool tagged =
      detected<void, Member, Kernel, Tag, Value, Later...> && !detected<void, Member, Kernel, Tag, Constant, Later...>;
  template <template <class...> class Member, class... Later>
  static constexpr bool untagged =
      detected<void, Member, Kernel, Value, Later...> && !detected<void, Member, Kernel, Constant, Later...>;

  static constexpr bool own = tagged<InitOf> || untagged<InitOf> || tagged<JoinOf, Constant> ||
                              untagged<JoinOf, Constant> || tagged<FinalOf> || untagged<FinalOf>;
  static constexpr bool any = own || std::is_array_v<Sum>;
};

template <class Kernel>
using CountOf = decltype(std::declval<const Kernel&>().value_count);

/// Gives one of Perch's functors all three members: the kernel's, or else those of a sum.
template <class Functor, class Sum>
struct WithReducerMembers : Functor {
  using value_type = Sum;
  using Element = std::remove_extent_t<Sum>;
  using Tag = typename decltype(Functor::body)::Tag;
  using Has = ReducerMembers<decltype(Functor::body.kernel), Tag, Sum>;
  using Value = typename Has::Value;
  using Constant = typename Has::Constant;
  static constexpr bool is_array = std::is_array_v<Sum>;
  using Joined = std::conditional_t<is_array, PERCH_JOINED Element*, PERCH_JOINED Element&>;
  using ConstantJoined = std::conditional_t<is_array, const PERCH_JOINED Element*, const PERCH_JOINED Element&>;

  unsigned value_count;

  PERCH_INLINE void init(Value sum) const {
    if constexpr (Has::template tagged<InitOf>) {
      this->body.kernel.init(Tag{}, sum);
    } else if constexpr (Has::template untagged<InitOf>) {
      this->body.kernel.init(sum);
    } else if constexpr (is_array) {
      for (unsigned i = 0; i < value_count; ++i) sum[i] = Element();
    } else {
      new (&sum) Sum();
    }
  }

  PERCH_INLINE void join(Joined to, ConstantJoined from) const {
    Value sum = const_cast<Value>(to);
    Constant other = const_cast<Constant>(from);
    if constexpr (Has::template tagged<JoinOf, Constant>) {
      this->body.kernel.join(Tag{}, sum, other);
    } else if constexpr (Has::template untagged<JoinOf, Constant>) {
      this->body.kernel.join(sum, other);
    } else if constexpr (is_array) {
      for (unsigned i = 0; i < value_count; ++i) sum[i] += other[i];
    } else {
      sum += other;
    }
  }

  PERCH_INLINE void final([[maybe_unused]] Value sum) const {
    if constexpr (Has::template tagged<FinalOf>) {
      this->body.kernel.final(Tag{}, sum);
    } else if constexpr (Has::template untagged<FinalOf>) {
      this->body.kernel.final(sum);
    }
  }
};

/// The number of values in a Sum: the kernel's value_count for an array, otherwise 1.
template <class Sum, class Kernel>
unsigned value_count_of([[maybe_unused]] const Kernel& kernel) {
  unsigned count = 1;
  if constexpr (std::is_array_v<Sum> && detected<void, CountOf, Kernel>)
    count = static_cast<unsigned>(kernel.value_count);
  return count;
}

/// Wraps the functor in WithReducerMembers if the kernel has such members or reduces an array.
template <class Sum, class Functor>
decltype(auto) with_reducer_members(const Functor& functor) {
  if constexpr (ReducerMembers<decltype(functor.body.kernel), typename decltype(functor.body)::Tag, Sum>::any) {
    return WithReducerMembers<Functor, Sum>{functor, value_count_of<Sum>(functor.body.kernel)};
  } else {
    return functor;
  }
}

}  // namespace perch::detail
