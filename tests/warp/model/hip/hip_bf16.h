// Shuffles move bits, so the layout is all that the model needs.
#pragma once
struct __hip_bfloat16 { unsigned short bits; };
struct __hip_bfloat162 { __hip_bfloat16 x, y; };
