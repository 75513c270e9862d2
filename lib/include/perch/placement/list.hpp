#pragma once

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

/// Names, help, candidates and tests derive from this list. Of equally fast placements, the earliest is chosen.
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
