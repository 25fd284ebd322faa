// Names that every kernel uses.
#pragma once

#include <math.h>

#include <device.cuh>

namespace {

using Index = long long;

constexpr int kWarp = 32;
constexpr int kThreads = 256;
constexpr double kInfinity = HUGE_VAL;

// A grid that would outlast a display's watchdog is launched in pieces. Every struct of arguments
// starts with the place of this piece, and kernels take their block's number from it.
struct Piece {
  Index first_block;
  Index first_layer;

  INLINE unsigned block() const { return static_cast<unsigned>(first_block) + blockIdx.x; }
  INLINE unsigned layer() const { return static_cast<unsigned>(first_layer) + blockIdx.y; }
};

template <class T>
INLINE T lesser(T a, T b) {
  return a < b ? a : b;
}

// The value in the lane whose number differs from this one's by these bits.
INLINE double from_partner(double value, int bits) {
  return __shfl_xor_sync(0xffffffffu, value, bits);
}

}  // namespace
