// Kernels that read each entry of one table once. Entrywise.java launches them.
#include "arithmetic.cuh"

namespace {

// Loads that each thread has in flight, which is what keeps the memory busy.
constexpr int kBatch = 4;

struct Share {
  Piece piece;
  Index blocks;  // in the whole grid
  Index table;
  Index count;
};

struct MapArguments {
  Share share;
  double first;
  double second;
};

struct ExtentArguments {
  Share share;
  Index out;
  double zero;
};

// The starts and the offsets are lists of indices, held as doubles.
struct GatherArguments {
  Piece piece;
  Index starts;
  Index offsets;
  Index length;  // of the list of offsets
  Index out;
  Index count;  // below 2^31
};

// Calls visit(index, entry) on this thread's share of a table.
template <class Visit>
INLINE void for_each_entry(const double* memory, const Share& share, Visit visit) {
  const double* table = memory + share.table;
  const Index count = share.count;
  const Index first = Index{share.piece.block()} * kThreads * kBatch + threadIdx.x;
  const Index stride = share.blocks * kThreads * kBatch;
  for (Index at = first; at < count; at += stride) {
    double entries[kBatch];
    UNROLL
    for (int i = 0; i < kBatch; i++) {
      entries[i] = at + i * kThreads < count ? table[at + i * kThreads] : 0;
    }
    UNROLL
    for (int i = 0; i < kBatch; i++) {
      if (at + i * kThreads < count) {
        visit(at + i * kThreads, entries[i]);
      }
    }
  }
}

template <class Function>
INLINE void map(double* memory, const MapArguments& args, Function function) {
  double* table = memory + args.share.table;
  for_each_entry(memory, args.share, [&](Index at, double x) { table[at] = function(x); });
}

INLINE void join_extents_in_warp(double& least, double& greatest) {
  for (int bits = kWarp / 2; bits > 0; bits /= 2) {
    least = fmin(least, from_partner(least, bits));
    greatest = fmax(greatest, from_partner(greatest, bits));
  }
}

}  // namespace

KERNEL(kThreads, 4) map_exp(double* memory, MapArguments args) {
  map(memory, args, [&](double x) { return exp_above(x - args.first, args.second); });
}

KERNEL(kThreads, 4) map_log(double* memory, MapArguments args) {
  map(memory, args, [](double x) { return log(x); });
}

KERNEL(kThreads, 4) map_affine(double* memory, MapArguments args) {
  map(memory, args, [&](double x) { return fma(x, args.first, args.second); });
}

// Each block writes the least and greatest of its share, and the host joins them.
KERNEL(kThreads, 4) extent(double* memory, ExtentArguments args) {
  double least = kInfinity;
  double greatest = args.zero;
  for_each_entry(memory, args.share, [&](Index, double x) {
    least = x == args.zero ? least : fmin(least, x);
    greatest = fmax(greatest, x);
  });
  join_extents_in_warp(least, greatest);
  constexpr int kWarps = kThreads / kWarp;
  double* of_warps = shared_memory();
  if (threadIdx.x % kWarp == 0) {
    of_warps[threadIdx.x / kWarp] = least;
    of_warps[threadIdx.x / kWarp + kWarps] = greatest;
  }
  __syncthreads();
  if (threadIdx.x < kWarp) {
    least = of_warps[threadIdx.x % kWarps];
    greatest = of_warps[threadIdx.x % kWarps + kWarps];
    join_extents_in_warp(least, greatest);
    if (threadIdx.x < 2) {
      memory[args.out + 2 * args.share.piece.block() + threadIdx.x] =
          threadIdx.x == 0 ? least : greatest;
    }
  }
}

// A thread copies one entry.
KERNEL(kThreads, 4) gather(double* memory, GatherArguments args) {
  const unsigned at = args.piece.block() * kThreads + threadIdx.x;
  const unsigned length = static_cast<unsigned>(args.length);
  if (at < args.count) {
    memory[args.out + at] = memory[static_cast<Index>(memory[args.starts + at / length]) +
                                   static_cast<Index>(memory[args.offsets + at % length])];
  }
}
