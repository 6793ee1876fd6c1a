#include <nvsolver.h>
#include <limit.h>
void solve(nvPlan plan) {
    nvSolve(plan, NV_FAST, limit());
    nvSolveBatch(plan);
}
