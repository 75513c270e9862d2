#pragma once

#include <perch/placement/global.hpp>

namespace perch::detail {

template <class T>
struct ReadOnlyReader {
  const T* data;

  template <class Index>
  PERCH_INLINE T operator[](Index index) const {
    return load_read_only(data + index);
  }
};

}  // namespace perch::detail

namespace perch::placement {

struct RandomAccess : detail::Placement<RandomAccess> {
  static constexpr std::string_view name = "random_access";
  static constexpr std::string_view alias = "ldg";
  static constexpr std::string_view summary = "loads through the read-only data path, for any type";

  template <class Use>
  using Effective = std::conditional_t<detail::is_cuda<typename Use::Space>, RandomAccess, Global>;

  template <class Use, int Fixed>
  struct Binding : Global::Binding<Use, Fixed> {
    using Global::Binding<Use, Fixed>::Binding;

    PERCH_INLINE detail::ReadOnlyReader<typename Use::Value> open(const detail::ThreadContext& /*thread*/,
                                                                  std::int64_t first, int /*count*/) const {
      return {this->data + first};
    }
  };
};

}  // namespace perch::placement
