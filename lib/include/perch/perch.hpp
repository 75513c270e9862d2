#pragma once

// Everything for a kernel of your own. The shipped kernels have their own headers, under perch/kernels and perch/fmm.

#include <perch/core/error.hpp>
#include <perch/core/pack.hpp>
#include <perch/launch/choice.hpp>
#include <perch/launch/dry_run.hpp>
#include <perch/launch/parallel.hpp>
#include <perch/launch/tables.hpp>
#include <perch/launch/watch.hpp>
#include <perch/members.hpp>
#include <perch/placement/list.hpp>
#include <perch/placement/no_lookup.hpp>
#include <perch/table/table.hpp>
#include <perch/table/table_of.hpp>
#include <perch/table/table_view.hpp>
