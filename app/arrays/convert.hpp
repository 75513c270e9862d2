#pragma once

#include "model/array.hpp"

namespace perch::app {

/// Whether an integer that a float type cannot hold exactly is rounded, or is an error.
enum class Integers { rounded, exact };

/// The array as another type, converted as it is read. A read throws InputError, with the position and the value, for
/// a value that an integer type does not hold exactly or that overflows a float type. Complex never becomes real.
ArrayPtr convert(ArrayPtr array, DType dtype, Integers integers = Integers::rounded);

/// The same elements in another shape. Throws InputError if the counts differ.
ArrayPtr reshape(ArrayPtr array, Shape shape);

/// An array of rank 2 with its axes swapped, in memory. Throws InputError for any other rank.
ArrayPtr transpose(const Array& array);

}  // namespace perch::app
