// Spikes on their way. Brian2 queues each synapse; this queues each run of one cell's synapses that share a delay.
// The synapses act in Brian2's order: by the time of the spike, then by cell, then by synapse.
#pragma once
#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "synapses_classes.h"

namespace circuit {

struct Run {
    int32_t first, last;  // places in `order`
};

// The first lines of a run. The processor follows a longer one by itself.
template <class T> inline void prefetch(const T *values, Run run) {
    __builtin_prefetch(values + run.first);
    if (sizeof(T) > 2) __builtin_prefetch(values + run.first + 64 / sizeof(T));
    __builtin_prefetch(values + run.last - 1);
}

class Pathway {
    struct Delayed {
        Run run;
        int32_t delay;
    };
    std::vector<Delayed> runs;
    std::vector<int32_t> first_run;  // of each cell
    std::vector<std::vector<Run>> ring;
    int now = 0, first_cell = 0;

public:
    std::vector<int32_t> order;  // the synapses, by cell and then by delay

    // Between runs the spikes wait in Brian2's queue, which follows changes of dt, delays and synapses.
    void take_over(CSpikeQueue &queue, bool one_delay) {
        const auto delay = [&](int synapse) { return queue.delays[one_delay ? 0 : synapse]; };
        order.clear(), runs.clear(), first_run.assign(1, 0);
        for (auto &own : queue.synapses) {
            if (!queue.scalar_delay)
                std::stable_sort(own.begin(), own.end(), [&](int a, int b) { return delay(a) < delay(b); });
            for (size_t k = 0; k < own.size(); k++) {
                const int32_t place = order.size();
                if (!k || delay(own[k]) != runs.back().delay) runs.push_back({{place, place}, delay(own[k])});
                order.push_back(own[k]);
                runs.back().run.last++;
            }
            first_run.push_back(runs.size());
            std::vector<int>().swap(own);
        }
        first_cell = queue.source_start, now = queue.offset;
        ring.assign(queue.queue.size(), {});
        std::vector<int32_t> places(order.size());
        for (size_t place = 0; place < order.size(); place++) places[order[place]] = place;
        for (size_t slot = 0; slot < ring.size(); slot++)
            for (const int synapse : queue.queue[slot]) ring[slot].push_back({places[synapse], places[synapse] + 1});
    }

    void hand_back(CSpikeQueue &queue) const {
        queue.offset = now;
        for (size_t slot = 0; slot < ring.size(); slot++) {
            auto &waiting = queue.queue[slot];
            waiting.clear();
            for (const Run &run : ring[slot]) waiting.insert(waiting.end(), &order[run.first], &order[0] + run.last);
        }
    }

    void advance(const int32_t *spikes, int count) {
        const int size = ring.size();
        ring[now].clear();
        now = now + 1 == size ? 0 : now + 1;
        for (int k = 0; k < count; k++) {
            const size_t cell = spikes[k] - first_cell;
            if (cell < first_run.size() - 1) prefetch(runs.data(), Run{first_run[cell], first_run[cell + 1]});
        }
        for (int k = 0; k < count; k++) {
            const size_t cell = spikes[k] - first_cell;
            if (cell >= first_run.size() - 1) continue;  // outside the subgroup
            for (int r = first_run[cell], last = first_run[cell + 1]; r < last; r++) {
                int slot = now + runs[r].delay;
                slot -= slot >= size ? size : 0;
                if (__builtin_expect(slot < 0, 0)) slot = size_t(slot) % size;  // as Brian2 takes a negative delay
                ring[slot].push_back(runs[r].run);
            }
        }
    }

    const std::vector<Run> &due() const { return ring[now]; }

    // A variable of the synapses, in the order in which they act.
    template <class T, class Stored> std::vector<T> packed(const Stored *values, bool wanted) const {
        std::vector<T> copy(wanted ? order.size() : 0);
        for (size_t place = 0; place < copy.size(); place++) copy[place] = values[order[place]];
        return copy;
    }
};

inline Pathway &pathway(const SynapticPathway &of) {
    static std::map<const SynapticPathway *, Pathway> all;
    return all[&of];
}

}  // namespace circuit
