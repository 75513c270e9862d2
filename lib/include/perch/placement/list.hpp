#pragma once

#include <array>
#include <string_view>
#include <type_traits>

#include <perch/placement/by_value.hpp>
#include <perch/placement/constant.hpp>
#include <perch/placement/global.hpp>
#include <perch/placement/immediate.hpp>
#include <perch/placement/private.hpp>
#include <perch/placement/random_access.hpp>
#include <perch/placement/registers.hpp>
#include <perch/placement/scratch.hpp>
#include <perch/placement/scratch_computed.hpp>
#include <perch/placement/scratch_replicated.hpp>
#include <perch/placement/shuffle.hpp>
#include <perch/placement/texture.hpp>

namespace perch {

template <class... Tags>
struct Placements {
  static constexpr std::array<PlacementInfo, sizeof...(Tags)> info{{detail::placement_info<Tags>...}};

  template <class Tag>
  static constexpr bool contains = (std::is_same_v<Tag, Tags> || ...);

  /// Calls `visitor(Tag{})` for each placement, in order.
  template <class Visitor>
  static void for_each(Visitor&& visitor) {
    (visitor(Tags{}), ...);
  }
};

/// The list: names, help, tuning candidates and tests derive from it. Among equally fast ones, the earliest is chosen.
using AllPlacements = Placements<placement::Global,             //
                                 placement::RandomAccess,       //
                                 placement::Scratch,            //
                                 placement::ScratchComputed,    //
                                 placement::ScratchReplicated,  //
                                 placement::ByValue,            //
                                 placement::Constant,           //
                                 placement::Texture,            //
                                 placement::Private,            //
                                 placement::Registers,          //
                                 placement::Shuffle,            //
                                 placement::Immediate>;

}  // namespace perch
