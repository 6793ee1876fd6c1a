// Shuffles move bits, so the layout is all that the model needs.
#pragma once
struct __half { unsigned short bits; };
struct __half2 { __half x, y; };
