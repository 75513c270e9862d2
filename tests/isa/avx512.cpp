#include "isa/unit.hpp"

perch::test::Unit perch::test::avx512_unit() { return ReverseBytes<512>::unit(); }
