// One pass of a sweep over the whole table. Sweeps.java chooses the passes.
//
// A block owns a tile: the 4096 entries that differ only in 12 chosen axes, of which the first four
// are the table's lowest, so that memory is touched in runs of 128 bytes. A thread holds 16 entries
// and mixes four axes in registers; the block then regroups through shared memory for another four.
#include "common.cuh"

namespace {

constexpr int kTileAxes = 12;
constexpr int kHeldAxes = 4;
constexpr int kHeld = 1 << kHeldAxes;

// A small table is the mask of its axes, as a double, and then room for this many weights.
constexpr int kWeightAxes = 6;
constexpr int kWeightsStride = 1 + (1 << kWeightAxes);

struct SweepArguments {
  Piece piece;
  Index from;
  Index to;
  Index weights;
  Index tables_before;  // how many small tables apply before mixing, and after it
  Index tables_after;
  Index mixed;              // a mask over the tile's axes
  Index steps[kTileAxes];   // each of the tile's axes as a bit of the table's index, ascending
  double ratios[kTileAxes];
};

// The bits of an index that a mask picks, packed together. It takes a run of the mask at a time,
// and a lattice's masks have only one.
INLINE int compress(Index index, Index mask) {
  int packed = 0;
  for (int filled = 0; mask != 0;) {
    const Index lowest = mask & -mask;
    const Index run = mask & ~(mask + lowest);
    packed |= static_cast<int>((index & run) >> (__popcll(lowest - 1) - filled));
    filled += __popcll(run);
    mask ^= run;
  }
  return packed;
}

// What a thread holds while the tile's axes [First, First + 4) are in its registers.
template <int First>
struct Holding {
  // The place in the tile of the first entry: the thread's number, parted to make room.
  static INLINE int place() {
    const int below = threadIdx.x & ((1 << First) - 1);
    return below | (threadIdx.x - below) << kHeldAxes;
  }

  // One spare word after every 16 spreads all three groupings evenly over the banks.
  static INLINE double* in_shared(int entry) {
    const int first = place();
    const int offset = entry << First;
    return shared_memory() + (first + first / kHeld) + (offset + offset / kHeld);
  }

  static INLINE Index first_index(const SweepArguments& args, Index corner) {
    UNROLL
    for (int axis = 0; axis < kTileAxes; axis++) {
      if (axis < First || axis >= First + kHeldAxes) {
        corner |= (place() >> axis & 1) != 0 ? args.steps[axis] : 0;
      }
    }
    return corner;
  }

  static INLINE Index offset(const SweepArguments& args, int entry) {
    Index sum = 0;
    UNROLL
    for (int axis = 0; axis < kHeldAxes; axis++) {
      sum += (entry >> axis & 1) != 0 ? args.steps[First + axis] : 0;
    }
    return sum;
  }

  static INLINE void mix(const SweepArguments& args, double (&x)[kHeld]) {
    UNROLL
    for (int axis = 0; axis < kHeldAxes; axis++) {
      if ((args.mixed >> (First + axis) & 1) != 0) {
        UNROLL
        for (int i = 0; i < kHeld; i++) {
          if ((i >> axis & 1) == 0) {
            const double low = x[i];
            const double high = x[i | 1 << axis];
            x[i] = low + high;
            x[i | 1 << axis] = fma(args.ratios[First + axis], high, low);
          }
        }
      }
    }
  }

  // Tables that ignore the held axes cost one look-up for all 16 entries.
  static INLINE void weigh(const SweepArguments& args, const double* table, Index count,
                           Index first, double (&x)[kHeld]) {
    if (count == 0) {
      return;
    }
    double common = 1;
    for (; count > 0; count--, table += kWeightsStride) {
      const Index axes = static_cast<Index>(__ldg(table));
      const double* weight = table + 1 + compress(first, axes);
      if ((axes & offset(args, kHeld - 1)) == 0) {
        common *= __ldg(weight);
      } else {
        weigh_each(args, axes, weight, x);
      }
    }
    UNROLL
    for (int i = 0; i < kHeld; i++) {
      x[i] *= common;
    }
  }

  static INLINE void weigh_each(const SweepArguments& args, Index axes, const double* weight,
                                double (&x)[kHeld]) {
    int steps[kHeldAxes];
    UNROLL
    for (int axis = 0; axis < kHeldAxes; axis++) {
      const Index bit = args.steps[First + axis];
      steps[axis] = (axes & bit) != 0 ? 1 << __popcll(axes & (bit - 1)) : 0;
    }
    UNROLL
    for (int i = 0; i < kHeld; i++) {
      int at = 0;
      UNROLL
      for (int axis = 0; axis < kHeldAxes; axis++) {
        at += (i >> axis & 1) * steps[axis];
      }
      x[i] *= __ldg(weight + at);
    }
  }
};

using Low = Holding<0>;
using Middle = Holding<kHeldAxes>;
using High = Holding<2 * kHeldAxes>;

// A thread writes only the places that it last read, so one barrier is enough.
template <class From, class To>
INLINE void regroup(double (&x)[kHeld]) {
  UNROLL
  for (int i = 0; i < kHeld; i++) {
    *From::in_shared(i) = x[i];
  }
  __syncthreads();
  UNROLL
  for (int i = 0; i < kHeld; i++) {
    x[i] = *To::in_shared(i);
  }
}

}  // namespace

KERNEL(kThreads, 3) sweep(double* memory, SweepArguments args) {
  // The block's number fills the bits of the index that the tile leaves free.
  Index corner = args.piece.block();
  UNROLL
  for (int axis = 0; axis < kTileAxes; axis++) {
    corner += corner & -args.steps[axis];
  }

  // A table smaller than a tile has steps of zero for the axes that it lacks. Threads then repeat
  // each other's work and store the same bits, which spares large tables any test of bounds.
  double x[kHeld];
  const Index loaded = High::first_index(args, corner);
  const double* from = memory + args.from + loaded;
  UNROLL
  for (int i = 0; i < kHeld; i++) {
    x[i] = from[High::offset(args, i)];
  }
  High::weigh(args, memory + args.weights, args.tables_before, loaded, x);
  High::mix(args, x);
  if ((args.mixed & (kHeld - 1)) != 0) {
    regroup<High, Low>(x);
    Low::mix(args, x);
    regroup<Low, Middle>(x);
  } else {
    regroup<High, Middle>(x);
  }
  Middle::mix(args, x);
  const Index stored = Middle::first_index(args, corner);
  Middle::weigh(args, memory + args.weights, args.tables_after, stored, x);
  double* to = memory + args.to + stored;
  UNROLL
  for (int i = 0; i < kHeld; i++) {
    to[Middle::offset(args, i)] = x[i];
  }
}
