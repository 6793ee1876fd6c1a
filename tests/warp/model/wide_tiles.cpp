// Runs the translated `wide_tiles` kernel in a block of 512, and prints each thread's rows.
#include <cstdio>
#include <cstdlib>

#include "wide_tiles.cuh"

int main(int, char** arguments) {
    static unsigned results[rows][512];
    model::launch(wide_tiles, results[0], {64, 8, 1}, atoi(arguments[1]));
    for (unsigned row = 0; row < rows; ++row) {
        printf("%u", row);
        for (unsigned value : results[row]) printf(" %x", value);
        printf("\n");
    }
}
