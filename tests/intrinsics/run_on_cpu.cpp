// Runs probes that were compiled for an AMD GPU, then retargeted: run_on_cpu INPUTS ROWS < plan > results.
// The amdgcn_ functions stand in for the GPU's instructions.
#include <cmath>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <vector>

typedef unsigned long long u64;
extern "C" u64 probe(int number, u64 a, u64 b, u64 c, u64 d, u64* memory);

// The 64 lanes run one after another, again and again. At its nth exchange a lane sees what the others
// gave to theirs in the round before, so the results settle after as many rounds as there are exchanges.
constexpr int LANES = 64, MOST_EXCHANGES = 80;
static unsigned lane, exchange, given[MOST_EXCHANGES][LANES], settled[MOST_EXCHANGES][LANES];
static jmp_buf next_lane;

static const unsigned* exchanged(unsigned value) {
  // A loop may not end on values that have not settled.
  if (exchange == MOST_EXCHANGES) longjmp(next_lane, 1);
  given[exchange][lane] = value;
  return settled[exchange++];
}

extern "C" {
unsigned amdgcn_mbcnt_lo(unsigned mask, unsigned base) { return base + __builtin_popcount(mask & ((1ull << lane) - 1)); }
unsigned amdgcn_mbcnt_hi(unsigned mask, unsigned base) {
  return base + __builtin_popcount(mask & ((1ull << lane) - 1) >> 32);
}
unsigned amdgcn_ds_bpermute(unsigned byte, unsigned value) { return exchanged(value)[byte / 4 % LANES]; }
unsigned amdgcn_readlane_i32(unsigned value, unsigned from) { return exchanged(value)[from % LANES]; }
u64 amdgcn_ballot_i64(bool vote) {
  const unsigned* votes = exchanged(vote & 1);
  u64 mask = 0;
  for (int other = 0; other < LANES; ++other) mask |= u64(votes[other]) << other;
  return mask;
}
float amdgcn_rcp_f32(float x) { return 1 / x; }
double amdgcn_rcp_f64(double x) { return 1 / x; }
float amdgcn_rsq_f32(float x) { return 1 / std::sqrt(x); }
float amdgcn_exp2_f32(float x) { return std::exp2(x); }
float amdgcn_log_f32(float x) { return std::log2(x); }
unsigned amdgcn_ubfe_i32(unsigned x, unsigned from, unsigned count) { return x >> (from & 31) & ((1u << (count & 31)) - 1); }
}

int main(int, char** argv) {
  std::ifstream file(argv[1], std::ios::binary);
  const std::vector<char> bytes{std::istreambuf_iterator<char>(file), {}};
  const u64* inputs = reinterpret_cast<const u64*>(bytes.data());
  const int rows = atoi(argv[2]);
  int kind[4] = {}, uses_lanes;
  for (int number = 0; scanf("%d %d %d %d %d", kind, kind + 1, kind + 2, kind + 3, &uses_lanes) == 5; ++number) {
    for (int first = 0; first < rows; first += LANES) {
      const auto input = [&](int n) { return inputs[(4 * kind[n] + n) * rows + first + lane]; };
      u64 results[LANES] = {};
      do {
        if (uses_lanes) memcpy(settled, given, sizeof given);
        for (lane = 0; lane < LANES; ++lane) {
          alignas(32) u64 memory[4] = {};
          exchange = 0;
          if (uses_lanes && setjmp(next_lane)) continue;
          results[lane] = probe(number, input(0), input(1), input(2), input(3), memory);
        }
      } while (uses_lanes && memcmp(settled, given, sizeof given));
      fwrite(results, sizeof results, 1, stdout);
    }
  }
}
