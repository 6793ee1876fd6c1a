// Runs the translated probes on wavefronts of the given width, and prints as record.cu does.
#include <cstdio>
#include <cstdlib>

#include "all_probes.cuh"

int main(int, char** arguments) {
    for (const Probe* probe = Probe::first; probe; probe = probe->next) {
        for (const unsigned* shape : block_shapes) {
            const unsigned threads = shape[0] * shape[1] * shape[2];
            if (threads % 32 != 0 && probe->blocks == whole_warps) continue;
            unsigned results[96];
            model::launch(probe->kernel, results, {shape[0], shape[1], shape[2]}, atoi(arguments[1]));
            printf("%s/%u", probe->name, threads);
            for (unsigned i = 0; i < threads; ++i) printf(" %x", results[i]);
            printf("\n");
        }
    }
}
