#include <stdint.h>
#define N 2
#define W(x) x##ULL
const char* s = "/* {1} */";
static const uint64_t t[N][2] = {
  {UINT64_C(0x10), W(2)}, // one
  {(3), - 4}};
int f(int a) { return a + t[0][1]; }
std::array<float, 2> u{{1.5f, 2e3f}};
