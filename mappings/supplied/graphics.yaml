# Programs pass these to the registration calls, whose own flags have the same values and meaning.
version: 1
library: runtime
constants:
  cudaGraphicsMapFlagsNone: hipGraphicsRegisterFlagsNone
  cudaGraphicsMapFlagsReadOnly: hipGraphicsRegisterFlagsReadOnly
  cudaGraphicsMapFlagsWriteDiscard: hipGraphicsRegisterFlagsWriteDiscard
