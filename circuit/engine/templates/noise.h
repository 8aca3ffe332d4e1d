// Counter-based noise in loops that compilers vectorise without any vector maths library.
#pragma once
#include <cmath>
#include <cstdint>
#include <cstring>

namespace circuit {

constexpr int BLOCK = 256, LANES = BLOCK / 4;

// Threefry-4x32 with 13 rounds (Salmon et al. 2011), in place.
inline __attribute__((always_inline)) void threefry(uint32_t x[4], const uint32_t key[4]) {
    constexpr int turns[8][2] = {{10, 26}, {11, 21}, {13, 27}, {23, 5}, {6, 20}, {17, 11}, {25, 10}, {18, 20}};
    const uint32_t k[5] = {key[0], key[1], key[2], key[3], 0x1BD11BDA ^ key[0] ^ key[1] ^ key[2] ^ key[3]};
    const auto mix = [](uint32_t &a, uint32_t &b, int turn) { a += b, b = (b << turn | b >> (32 - turn)) ^ a; };
#pragma GCC unroll 13
    for (int round = 0; round < 13; round++) {
        if (round % 4 == 0) {
            const int s = round / 4;
            x[0] += k[s % 5], x[1] += k[(s + 1) % 5], x[2] += k[(s + 2) % 5], x[3] += k[(s + 3) % 5] + s;
        }
        mix(x[0], x[round % 2 ? 3 : 1], turns[round % 8][0]);
        mix(x[2], x[round % 2 ? 1 : 3], turns[round % 8][1]);
    }
}

// One use of rand() or randn() in the equations, at one step. `first` is the first cell of a block.
struct Draw {
    uint32_t seed, use, first;
    uint64_t step;
};

inline void random_bits(uint32_t *__restrict bits, Draw draw) {
    const uint32_t key[4] = {draw.seed, draw.use, 0, 0};
    for (int lane = 0; lane < LANES; lane++) {
        uint32_t x[4] = {draw.first + lane, uint32_t(draw.step), uint32_t(draw.step >> 32), 0};
        threefry(x, key);
        bits[lane] = x[0], bits[lane + LANES] = x[1], bits[lane + 2 * LANES] = x[2], bits[lane + 3 * LANES] = x[3];
    }
}

template <class To, class From> inline To reinterpret(From from) {
    To to;
    std::memcpy(&to, &from, sizeof to);
    return to;
}

inline void fill_rand(float *__restrict out, Draw draw) {
    alignas(64) uint32_t bits[BLOCK];
    random_bits(bits, draw);
    for (int k = 0; k < BLOCK; k++) out[k] = int32_t(bits[k] >> 8) * 0x1p-24f;
}

// Box-Muller with both outputs. The series are good to 1e-6, and the tails reach 6.5 standard deviations.
inline void fill_randn(float *__restrict out, Draw draw) {
    alignas(64) uint32_t bits[BLOCK];
    random_bits(bits, draw);
    for (int k = 0; k < BLOCK / 2; k++) {
        const int32_t u = reinterpret<int32_t>(float(int32_t(bits[k] >> 1 | 1)));
        const int32_t exponent = (u - 0x3f3504f3) >> 23;  // leaves a mantissa between 1/sqrt(2) and sqrt(2)
        const float m = reinterpret<float>(u - (exponent << 23)), s = (m - 1) / (m + 1), s2 = s * s;
        const float minus_2_log = (31 - exponent) * 1.38629436f - s * (4 + s2 * (4.f / 3 + s2 * (.8f + s2 * (4.f / 7))));
        const uint32_t turn = bits[k + BLOCK / 2];
        const float radius = reinterpret<float>(reinterpret<uint32_t>(std::sqrt(std::fabs(minus_2_log))) ^ turn << 31);
        const float a = int32_t(turn) * (3.14159265f * 0x1p-32f), a2 = a * a;  // half a turn; the sign gives the rest
        out[k] = radius * a * (1 - a2 * (1.f / 6 - a2 * (1.f / 120 - a2 * (1.f / 5040 - a2 * (1.f / 362880 - a2 / 39916800)))));
        out[k + BLOCK / 2] = radius * (1 - a2 * (.5f - a2 * (1.f / 24 - a2 * (1.f / 720 - a2 * (1.f / 40320 - a2 / 3628800)))));
    }
}

}  // namespace circuit
