#pragma once

// Tells the arguments of a launch apart.

#include <type_traits>

#include <perch/launch/tables.hpp>

namespace perch {

class Choice;
class DryRun;

namespace detail {

/// What a launch does with a `where` that is neither a tag nor a Choice. A specialisation derives from std::true_type,
/// and has `static void run(typed_launch, where)`.
template <class Where>
struct Launcher : std::false_type {};

template <class Where>
inline constexpr bool is_placement = std::is_base_of_v<Placement<Where>, Where>;

/// Whether an argument says where the tables go.
template <class Where, class Plain = std::remove_cv_t<std::remove_reference_t<Where>>>
inline constexpr bool is_where = is_placement<Plain> || std::is_same_v<Plain, Choice> || Launcher<Plain>::value;

/// Whether the arguments after the work are those of a launch with its tables as parameters.
template <class Third, class Fourth = int, class... Rest>
inline constexpr bool passes_tables =
    is_table<std::decay_t<Third>> || is_table_list<std::decay_t<Third>> || is_where<Fourth>;

}  // namespace detail
}  // namespace perch
