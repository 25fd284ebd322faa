// One pass of a transfer recursion over the whole table. Transfers.java chooses the passes.
//
// A block owns a tile: a run of the table's fastest axes, for each state of a window of further
// axes. It takes the tile through all the pass's updates in shared memory.
#include "common.cuh"

namespace {

constexpr int kMaxUpdates = 16;
constexpr int kMaxLevels = 16;

// Division of a place in the tile, by a multiplication with ⌈2³¹ / value⌉.
struct Divisor {
  Index value;
  Index reciprocal;

  INLINE unsigned quotient(unsigned n) const {
    return static_cast<unsigned>(1ull * (2 * n) * static_cast<unsigned>(reciprocal) >> 32);
  }
};

// An axis of the tile that an update's fibres are not numbered along.
struct Gap {
  Divisor stride;
  Index skipped;  // stride * (levels - 1)

  INLINE unsigned open(unsigned n) const {
    return n + stride.quotient(n) * static_cast<unsigned>(skipped);
  }
};

struct Update {
  Index levels;
  Index stride;
  Index matrices;
  Index fibres;          // for each level of a control in the tile
  Divisor team;          // the threads that share such a level
  Index teams;           // the levels of a control in the tile, or 1
  Index control_stride;  // in the tile
  Index outer_stride;    // of a control outside the tile, in blocks
  Index outer_levels;
  Gap faster;
  Gap slower;
};

struct TransferArguments {
  Piece piece;
  Index from;
  Index to;
  Index entries;  // of a tile
  Divisor run;
  Index between;  // the states of the axes between the run and the window
  Index count;
  Update updates[kMaxUpdates];
};

// One spare word after every 16 spreads the fibres of the fastest axes over the banks.
INLINE double& in_tile(unsigned place) { return shared_memory()[place + place / 16]; }

// A thread keeps to one matrix, which stays in its registers.
template <int Levels>
INLINE void multiply_few(const Update& update, const double* matrix, unsigned start,
                         unsigned fibre) {
  double m[Levels * Levels];
  UNROLL
  for (int i = 0; i < Levels * Levels; i++) {
    m[i] = __ldg(matrix + i);
  }
  const unsigned stride = static_cast<unsigned>(update.stride);
  NO_UNROLL
  for (; fibre < update.fibres; fibre += static_cast<unsigned>(update.team.value)) {
    const unsigned first = start + update.slower.open(update.faster.open(fibre));
    double x[Levels];
    UNROLL
    for (int u = 0; u < Levels; u++) {
      x[u] = in_tile(first + u * stride);
    }
    UNROLL
    for (int v = 0; v < Levels; v++) {
      double y = 0;
      UNROLL
      for (int u = 0; u < Levels; u++) {
        y = fma(m[v * Levels + u], x[u], y);
      }
      in_tile(first + v * stride) = y;
    }
  }
}

template <int Most>
INLINE void multiply_many(const Update& update, const double* matrix, unsigned start,
                          unsigned fibre) {
  const int levels = static_cast<int>(update.levels);
  const unsigned stride = static_cast<unsigned>(update.stride);
  NO_UNROLL
  for (; fibre < update.fibres; fibre += static_cast<unsigned>(update.team.value)) {
    const unsigned first = start + update.slower.open(update.faster.open(fibre));
    double x[Most];
    UNROLL
    for (int u = 0; u < Most; u++) {
      x[u] = u < levels ? in_tile(first + u * stride) : 0;
    }
    NO_UNROLL
    for (int v = 0; v < levels; v++) {
      double y = 0;
      UNROLL
      for (int u = 0; u < Most; u++) {
        if (u < levels) {
          y = fma(__ldg(matrix + v * levels + u), x[u], y);
        }
      }
      in_tile(first + v * stride) = y;
    }
  }
}

INLINE void apply(const Update& update, const double* memory, unsigned block) {
  const unsigned team = update.team.quotient(threadIdx.x);
  if (team >= update.teams) {
    return;
  }
  const unsigned choice = update.outer_levels == 1
                              ? team
                              : block / static_cast<unsigned>(update.outer_stride) %
                                    static_cast<unsigned>(update.outer_levels);
  const double* matrix = memory + update.matrices + choice * update.levels * update.levels;
  const unsigned start = team * static_cast<unsigned>(update.control_stride);
  const unsigned fibre = threadIdx.x - team * static_cast<unsigned>(update.team.value);
  if (update.levels == 4) {
    multiply_few<4>(update, matrix, start, fibre);
  } else if (update.levels == 3) {
    multiply_few<3>(update, matrix, start, fibre);
  } else if (update.levels <= kMaxLevels / 2) {
    multiply_many<kMaxLevels / 2>(update, matrix, start, fibre);
  } else {
    multiply_many<kMaxLevels>(update, matrix, start, fibre);
  }
}

}  // namespace

KERNEL(kThreads, 3) transfer(double* memory, TransferArguments args) {
  const unsigned block = args.piece.block();
  const unsigned between = static_cast<unsigned>(args.between);
  const unsigned entries = static_cast<unsigned>(args.entries);
  const Index corner = block / between * args.between * entries + block % between * args.run.value;
  const Index skipped = (args.between - 1) * args.run.value;

  // Several loads are in flight before the first is stored.
  constexpr int kLoads = 8;
  const double* from = memory + args.from + corner;
  NO_UNROLL
  for (unsigned first = threadIdx.x; first < entries; first += kLoads * kThreads) {
    double x[kLoads];
    UNROLL
    for (int i = 0; i < kLoads; i++) {
      const unsigned place = first + i * kThreads;
      x[i] = place < entries ? from[place + args.run.quotient(place) * skipped] : 0;
    }
    UNROLL
    for (int i = 0; i < kLoads; i++) {
      if (first + i * kThreads < entries) {
        in_tile(first + i * kThreads) = x[i];
      }
    }
  }
  __syncthreads();
  NO_UNROLL
  for (int i = 0; i < args.count; i++) {
    const Update update = args.updates[i];
    apply(update, memory, block);
    __syncthreads();
  }
  double* to = memory + args.to + corner;
  for (unsigned place = threadIdx.x; place < entries; place += kThreads) {
    to[place + args.run.quotient(place) * skipped] = in_tile(place);
  }
}
