// How a running program talks to Python: its seed, its event stream and its progress.
#pragma once
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include "objects.h"

namespace circuit {

inline uint32_t seed() {
    static const uint32_t value = std::strtoul(std::getenv("CIRCUIT_SEED"), nullptr, 10);
    return value;
}

inline void require(bool written) {
    if (!written) {
        std::perror("Cannot write the spikes");
        std::_Exit(1);
    }
}

struct Events {
    uint32_t pairs[1 << 16];
    size_t filled = 0;
    FILE *file = std::fopen((brian::results_dir + "events").c_str(), "wb");
    void flush() {
        require(file && std::fwrite(pairs, sizeof *pairs, filled, file) == filled && !std::fflush(file));
        filled = 0;
    }
};

inline Events &events() {
    static Events buffer;
    return buffer;
}

inline int stream(int32_t label, int64_t step) {
    Events &buffer = events();
    buffer.pairs[buffer.filled] = label;
    buffer.pairs[buffer.filled + 1] = step;
    buffer.filled += 2 * (label >= 0);
    if (buffer.filled == sizeof buffer.pairs / sizeof *buffer.pairs) buffer.flush();
    return 0;
}

// If Python has died, the write raises SIGPIPE, which ends this program too.
inline int report(int32_t done, int32_t total) {
    std::printf("%d\n", done);
    std::fflush(stdout);
    if (done >= total) Network::_globally_stopped = true;
    return 0;
}

}  // namespace circuit
