version: 1
library: solver
title: NV Solver
amd: AMD Solver
link: [amdsolver]
prefixes: [nvSolve]
advice: Ask the vendor.
headers:
  nvsolver.h: amdsolver.h
functions:
  nvSolve: {hip: amdSolve, since: "6.0", differs: it stops earlier, advice: Tighten the tolerance., unproven: true}
  nvSolveBatch: null
types:
  nvPlan: amdPlan
constants:
  NV_FAST: AMD_FAST
namespaces:
  nvs: amds
fields:
  nvPlan.depth: levels
