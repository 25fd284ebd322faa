// The product of two tables, summed over the axes that the output lacks. Products.java lays it out.
//
// The kept axes form one walk and the summed axes another. Each walk's fastest axes lie across the
// threads, and its other axes number the stretches that the threads take together. Divisions are
// paid once per thread and once per stretch, never per term.
#include "arithmetic.cuh"

namespace {

constexpr int kMostAxes = 52;

// The stretches of each walk that shared memory lists at a time.
constexpr int kListedKept = 64;
constexpr int kListedSummed = 256;

// Outputs that a thread sums side by side, so that their loads overlap.
constexpr int kTogether = 4;

// The steps along an axis are in bytes.
struct Axis {
  Index size;
  Index left;
  Index right;
};

// Axes [first, outer) lie across the threads and [outer, end) number the stretches. One axis is cut
// in two to be on both sides, so every `span` positions end on a stretch that may be short.
struct Walk {
  Index first;
  Index outer;
  Index end;
  Index width;
  Index span;
  Index stretches;
};

struct ProductArguments {
  Piece piece;
  Index left;
  Index right;
  Index out;
  Index outputs;
  Index lane_bits;         // log2 of the threads that share one sum
  Index kept_per_block;    // at most kListedKept
  Index summed_per_block;  // layers number the parts of a sum, each with an output of its own
  Index first_summed;      // a launch that starts further on adds to the outputs
  Walk kept;
  Walk summed;
  Axis axes[kMostAxes];
};

// The inputs' offsets are in bytes, so that a term's address is a single addition.
struct alignas(16) Stretch {
  Index left;
  Index right;
  Index position;
  int width;
};

INLINE double load(const char* at) { return __ldg(reinterpret_cast<const double*>(at)); }

template <class Counter, class Offset>
INLINE void add_offsets(const ProductArguments& args, Index first, Index end, Counter index,
                        Offset& left, Offset& right) {
  for (int a = static_cast<int>(first); a < end && index != 0; a++) {
    const Counter size = static_cast<Counter>(args.axes[a].size);
    const Counter rest = index / size;
    const Index digit = static_cast<Index>(index - rest * size);
    left += digit * args.axes[a].left;
    right += digit * args.axes[a].right;
    index = rest;
  }
}

INLINE Stretch locate(const ProductArguments& args, const Walk& walk, Index index) {
  Stretch stretch = {0, 0, 0, 0};
  if (index < walk.stretches) {
    add_offsets(args, walk.outer, walk.end, index, stretch.left, stretch.right);
    const Index per_span = args.axes[walk.outer].size;
    const Index spans = index / per_span;
    const Index within = (index - spans * per_span) * walk.width;
    stretch.position = spans * walk.span + within;
    stretch.width = static_cast<int>(lesser(walk.width, walk.span - within));
  }
  return stretch;
}

// Adds the terms of `count` summed stretches into this thread's output in each of the kept ones.
template <class Sum>
INLINE void add_terms(Sum (&sums)[kTogether], const char* left, const char* right,
                      const Stretch* kept, int slot, const Stretch* summed, int lane, int count) {
  const char* lefts[kTogether];
  const char* rights[kTogether];
  bool wanted[kTogether];
  UNROLL
  for (int i = 0; i < kTogether; i++) {
    lefts[i] = left + kept[i].left;
    rights[i] = right + kept[i].right;
    wanted[i] = slot < kept[i].width;
  }
  NO_UNROLL
  for (int s = 0; s < count; s++) {
    const Stretch term = summed[s];
    double x[kTogether];
    double y[kTogether];
    UNROLL
    for (int i = 0; i < kTogether; i++) {
      const bool present = wanted[i] && lane < term.width;
      x[i] = present ? load(lefts[i] + term.left) : Sum::kZero;
      y[i] = present ? load(rights[i] + term.right) : Sum::kZero;
    }
    UNROLL
    for (int i = 0; i < kTogether; i++) {
      sums[i].add(x[i], y[i]);
    }
  }
}

template <class Sum>
INLINE void multiply(double* memory, const ProductArguments& args) {
  Stretch* kept = reinterpret_cast<Stretch*>(shared_memory());
  Stretch* summed = kept + kListedKept;
  const int lanes = 1 << args.lane_bits;
  const unsigned lane = threadIdx.x & (lanes - 1);
  const unsigned slot = threadIdx.x >> args.lane_bits;
  const char* left = reinterpret_cast<const char*>(memory + args.left);
  const char* right = reinterpret_cast<const char*>(memory + args.right);
  add_offsets(args, args.kept.first, args.kept.outer, slot, left, right);
  add_offsets(args, args.summed.first, args.summed.outer, lane, left, right);

  const int own = static_cast<int>(args.kept_per_block);
  const Index first_kept = Index{args.piece.block()} * own;
  for (int i = threadIdx.x; i < kListedKept; i += blockDim.x) {
    kept[i] = locate(args, args.kept, i < own ? first_kept + i : args.kept.stretches);
  }
  const Index begin = args.first_summed + args.piece.layer() * args.summed_per_block;
  const Index depth = lesser(args.summed_per_block, args.summed.stretches - begin);

  for (int k = 0; k < own; k += kTogether) {
    Sum sums[kTogether];
    for (Index done = 0; done < depth; done += kListedSummed) {
      const int count = static_cast<int>(lesser<Index>(kListedSummed, depth - done));
      // A list that holds all the terms is made only once.
      if (k == 0 || depth > kListedSummed) {
        __syncthreads();
        for (int i = threadIdx.x; i < count; i += blockDim.x) {
          summed[i] = locate(args, args.summed, begin + done + i);
        }
        __syncthreads();
      }
      add_terms(sums, left, right, kept + k, slot, summed, lane, count);
    }
    UNROLL
    for (int i = 0; i < kTogether; i++) {
      for (int bits = lanes / 2; bits > 0; bits /= 2) {
        sums[i].join_partner(bits);
      }
      if (lane == 0 && static_cast<int>(slot) < kept[k + i].width) {
        double& out =
            memory[args.out + args.piece.layer() * args.outputs + kept[k + i].position + slot];
        if (args.first_summed != 0) {
          sums[i].add(out, Sum::kOne);
        }
        out = sums[i].value();
      }
    }
  }
}

}  // namespace

KERNEL(kThreads, 3) product_linear(double* memory, ProductArguments args) {
  multiply<LinearSum>(memory, args);
}

KERNEL(kThreads, 2) product_log(double* memory, ProductArguments args) {
  multiply<LogSum>(memory, args);
}
