// A CPU model of one block of AMD wavefronts. Compile kernels with clang at -O0 with
// -fsanitize-coverage=bb,no-prune,trace-pc, and wavefronts.cpp without that flag.
#pragma once

namespace model {

struct Index {
    unsigned x, y, z;
};
extern Index threadIdx, blockDim;
extern int warpSize;

void launch(void (*kernel)(unsigned*), unsigned* out, Index block, int lanes);

unsigned lane();
unsigned long long ballot(int predicate);
int permute(int address, int value);  // ds_bpermute_b32
int read_lane(int value, int lane);   // v_readlane_b32
void step();                          // lets the other active lanes catch up
void sleep();                         // lets the other wavefronts run
void barrier();

}  // namespace model
