// The twin of native/src/main/cuda/device.cuh, and of the built-ins that the kernels use, for g++.
#pragma once

#include <cstdint>

#include "../block.h"
#include "wmma.h"

#define KERNEL(threads, blocks) static void
#define INLINE inline
#define UNROLL
#define UNROLL_TWICE
#define NO_UNROLL

namespace {

constexpr const standin::Dim& threadIdx = standin::thread_index;
constexpr const standin::Dim& blockIdx = standin::block_index;
constexpr const standin::Dim& blockDim = standin::block_size;
constexpr const standin::Dim& gridDim = standin::grid_size;

inline void __syncthreads() { standin::block_barrier(); }

inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }

inline double __shfl_xor_sync(unsigned mask, double value, int bits) {
  standin::require(mask == 0xffffffffu && bits < 32, "a shuffle is not over one whole warp");
  return standin::exchange(&value, 1)[threadIdx.x % 32 ^ bits][0];
}

inline double __ldg(const double* at) {
  if (!standin::device_bytes().holds(at, sizeof *at)) {
    standin::require(false, "a kernel read outside its memory");
  }
  return *at;
}

inline double counted(int operations, double result) {
  standin::operations += operations;
  return result;
}

inline double* shared_memory() { return reinterpret_cast<double*>(standin::shared_bytes().start); }

inline void copy_async(double* to, const double* from, bool present) {
  standin::start_copy(to, present ? __ldg(from) : 0);
}

inline void close_copy_group() { standin::close_copies(); }

template <int Pending>
void await_copy_groups() {
  standin::await_copies(Pending);
}

// The layout of mma.m16n8k8.f64, as the PTX manual gives it.
inline void mma_16x8x8(double (&upper)[2], double (&lower)[2], const double (&a)[4],
                       const double (&b)[2]) {
  const double own[] = {a[0], a[1], a[2], a[3], b[0], b[1]};
  const standin::Offer* lanes = standin::exchange(own, 6);
  const int group = threadIdx.x % 32 / 4;
  for (int which = 0; which < 2; which++) {
    const int column = threadIdx.x % 4 * 2 + which;
    for (int k = 0; k < 8; k++) {
      const double right = lanes[column * 4 + k % 4][4 + k / 4];
      upper[which] += lanes[group * 4 + k % 4][k / 4 * 2] * right;
      lower[which] += lanes[group * 4 + k % 4][k / 4 * 2 + 1] * right;
    }
  }
}

}  // namespace

// The arithmetic that the watchdog times. The polynomial of an exp or a log has about 20 steps.
#define fma(a, b, c) counted(1, fma(a, b, c))
#define fmin(a, b) counted(1, fmin(a, b))
#define fmax(a, b) counted(1, fmax(a, b))
#define exp(x) counted(20, exp(x))
#define log(x) counted(20, log(x))
