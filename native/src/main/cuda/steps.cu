// A list of steps on small tables, which one block takes in turn. SmallSteps.java writes the list.
//
// A step reads what earlier ones wrote, so a barrier follows each, and no table is read through the
// read-only cache. The list holds its integers as doubles.
#include "arithmetic.cuh"

namespace {

enum Kind { kWrite, kExp, kLog, kAffine, kLinearProduct, kLogProduct };

struct StepsArguments {
  Piece piece;
  Index list;
  Index steps;
};

// A step is its kind, the length of its operands, its output and that table's size, and the operands.
constexpr int kHeader = 4;

// A product's operands are its two inputs, its depth and its numbers of kept and of summed axes.
// The axes follow, fastest first, each as its size and the two inputs' steps along it.
constexpr int kProductHeader = 5;
constexpr int kAxisWords = 3;

INLINE int integer(const double* word) { return static_cast<int>(__ldg(word)); }
INLINE Index offset(const double* word) { return static_cast<Index>(__ldg(word)); }

INLINE void add_offsets(const double* axis, int axes, unsigned index, int& left, int& right) {
  for (; axes > 0 && index != 0; axes--, axis += kAxisWords) {
    const unsigned size = integer(axis);
    const int digit = index % size;
    left += digit * integer(axis + 1);
    right += digit * integer(axis + 2);
    index /= size;
  }
}

template <class Sum>
INLINE double product(const double* memory, const double* operands, int at) {
  const double* left = memory + offset(operands);
  const double* right = memory + offset(operands + 1);
  const int depth = integer(operands + 2);
  const int kept = integer(operands + 3);
  const int summed = integer(operands + 4);
  const double* axes = operands + kProductHeader;
  int left_start = 0;
  int right_start = 0;
  add_offsets(axes, kept, at, left_start, right_start);
  Sum sum;
  for (int term = 0; term < depth; term++) {
    int left_at = left_start;
    int right_at = right_start;
    add_offsets(axes + kept * kAxisWords, summed, term, left_at, right_at);
    sum.add(left[left_at], right[right_at]);
  }
  return sum.value();
}

INLINE double entry(int kind, const double* memory, const double* operands, const double* out,
                    int at) {
  switch (kind) {
    case kWrite:
      return __ldg(operands + at);
    case kExp:
      return exp_above(out[at] - __ldg(operands), __ldg(operands + 1));
    case kLog:
      return log(out[at]);
    case kAffine:
      return fma(out[at], __ldg(operands), __ldg(operands + 1));
    case kLinearProduct:
      return product<LinearSum>(memory, operands, at);
    default:
      return product<LogSum>(memory, operands, at);
  }
}

}  // namespace

KERNEL(kThreads, 1) small_steps(double* memory, StepsArguments args) {
  const double* step = memory + args.list;
  for (Index left = args.steps; left > 0; left--) {
    const int kind = integer(step);
    double* out = memory + offset(step + 2);
    const int count = integer(step + 3);
    for (int at = threadIdx.x; at < count; at += kThreads) {
      out[at] = entry(kind, memory, step + kHeader, out, at);
    }
    step += kHeader + integer(step + 1);
    __syncthreads();
  }
}
