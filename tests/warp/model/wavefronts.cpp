// Each lane is a coroutine that pauses at every basic block and every cross-lane instruction. The
// lanes of a wavefront that are earliest in the program are its active lanes, and go on together.
// Unoptimised code lies in source order, so diverged lanes rejoin where the hardware's would.
#include "wavefronts.h"

#include <setjmp.h>
#include <ucontext.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <vector>

namespace model {

Index threadIdx, blockDim;
int warpSize;

namespace {

enum class Next { plain, ballot, permute, read_lane, sleep, barrier, finished };

struct Lane {
    static constexpr size_t stack_size = 64 * 1024;
    std::unique_ptr<char[]> stack{new char[stack_size]};
    jmp_buf context;
    void* base_frame;
    std::vector<uintptr_t> position;  // return addresses, outermost first
    Index index;
    unsigned id;
    Next next;
    int value, source;
    unsigned long long result;
};

jmp_buf scheduler;
Lane* current;
void (*kernel_to_run)(unsigned*);
unsigned* kernel_output;

[[noreturn]] void fail(const char* message) {
    fprintf(stderr, "wavefront model: %s\n", message);
    exit(1);
}

__attribute__((noinline)) unsigned long long pause(Next next, int value = 0, int source = 0) {
    Lane& self = *current;
    self.next = next;
    self.value = value;
    self.source = source;
    self.position.clear();
    for (void** frame = static_cast<void**>(__builtin_frame_address(0)); frame != self.base_frame;
         frame = static_cast<void**>(frame[0]))
        self.position.push_back(reinterpret_cast<uintptr_t>(frame[1]));
    std::reverse(self.position.begin(), self.position.end());
    if (!_setjmp(self.context)) _longjmp(scheduler, 1);
    return self.result;
}

void lane_main() {
    current->base_frame = __builtin_frame_address(0);
    pause(Next::plain);
    kernel_to_run(kernel_output);
    pause(Next::finished);
}

// Only the start uses ucontext, whose switches each cost a system call.
__attribute__((noinline)) void start(Lane& lane) {
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = {};
    context.uc_stack.ss_sp = lane.stack.get();
    context.uc_stack.ss_size = Lane::stack_size;
    makecontext(&context, lane_main, 0);
    current = &lane;
    if (!_setjmp(scheduler)) setcontext(&context);
}

__attribute__((noinline)) void resume(Lane& lane) {
    current = &lane;
    threadIdx = lane.index;
    if (!_setjmp(scheduler)) _longjmp(lane.context, 1);
}

std::vector<Lane*> active_lanes(Lane* begin, Lane* end) {
    std::vector<Lane*> active;
    for (Lane* lane = begin; lane != end; ++lane) {
        if (lane->next == Next::finished || lane->next == Next::barrier) continue;
        if (active.empty() || lane->position == active[0]->position) active.push_back(lane);
        else if (lane->position < active[0]->position) active = {lane};
    }
    return active;
}

void execute(const std::vector<Lane*>& active) {
    unsigned long long exec = 0, votes = 0;
    int values[64] = {};  // an inactive lane reads as zero
    for (const Lane* lane : active) {
        exec |= 1ull << lane->id;
        if (lane->value) votes |= 1ull << lane->id;
        values[lane->id] = lane->value;
    }
    for (Lane* lane : active) {
        if (lane->next == Next::read_lane && (lane->source != active[0]->source || !(exec >> lane->source & 1)))
            fail("v_readlane needs one active lane for all");
        lane->result = lane->next == Next::ballot ? votes : unsigned(values[lane->source & (warpSize - 1)]);
    }
}

// Runs one wavefront until it ends, reaches a barrier or sleeps. Tells whether it is asleep.
bool run(Lane* begin, Lane* end) {
    for (std::vector<Lane*> active; !(active = active_lanes(begin, end)).empty();) {
        execute(active);
        for (Lane* lane : active) resume(*lane);
        if (active[0]->next == Next::sleep) return true;
    }
    return false;
}

}  // namespace

void launch(void (*kernel)(unsigned*), unsigned* out, Index block, int lanes) {
    kernel_to_run = kernel;
    kernel_output = out;
    blockDim = block;
    warpSize = lanes;
    const unsigned count = block.x * block.y * block.z;
    std::vector<Lane> threads(count);
    for (unsigned rank = 0; rank < count; ++rank) {
        threads[rank].index = {rank % block.x, rank / block.x % block.y, rank / block.x / block.y};
        threads[rank].id = rank % lanes;
        start(threads[rank]);
    }
    for (bool waiting = true; waiting;) {
        for (int asleep = 1, rounds = 0; asleep; ++rounds) {
            if (rounds == 10000) fail("the wavefronts wait for each other for ever");
            asleep = 0;
            for (unsigned first = 0; first < count; first += lanes)
                asleep |= run(threads.data() + first, threads.data() + std::min(first + lanes, count));
        }
        waiting = false;
        for (Lane& thread : threads) {
            if (thread.next != Next::barrier) continue;
            thread.next = Next::plain;
            waiting = true;
        }
    }
    current = nullptr;
}

unsigned lane() { return current->id; }
unsigned long long ballot(int predicate) { return pause(Next::ballot, predicate); }
int permute(int address, int value) { return int(pause(Next::permute, value, address >> 2)); }
int read_lane(int value, int lane) { return int(pause(Next::read_lane, value, lane)); }
void step() { pause(Next::plain); }
void sleep() { pause(Next::sleep); }
void barrier() { pause(Next::barrier); }

}  // namespace model

extern "C" void __sanitizer_cov_trace_pc() {
    if (model::current) model::step();
}
