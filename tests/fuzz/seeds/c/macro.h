#ifndef T
#define t { \
 1, 02, \
 0b11 }
#endif
