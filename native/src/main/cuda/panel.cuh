// How slabs of a matrix reach shared memory while earlier slabs are being multiplied.
#pragma once

#include "common.cuh"

namespace {

// A block computes kSide x kSide sums, from slabs that are kSide across and kSlabDepth deep.
constexpr int kSide = 128;

#if __CUDA_ARCH__ >= 800
constexpr int kSlabDepth = 16;
constexpr int kStages = 3;
#else
// Two stages of this depth are the 48 KB that every card has.
constexpr int kSlabDepth = 8;
constexpr int kStages = 2;
#endif

// With four spare words a line, any 4 x 4 patch of a slab lies in 16 different pairs of banks.
constexpr int kPadding = 4;
constexpr int kSlabWords = kSide * (kSlabDepth + kPadding);

// The kSide rows of the left matrix, or columns of the right, that a block multiplies. A slab keeps
// the matrix's own orientation, so that copying it is coalesced either way.
template <bool DepthFastest>
class Panel {
 public:
  static constexpr bool kDepthFastest = DepthFastest;
  static constexpr int kLine = DepthFastest ? kSlabDepth : kSide;
  static constexpr int kPitch = kLine + kPadding;

  // Where a slab keeps an entry.
  static INLINE int at(int across, int k) {
    return DepthFastest ? across * kPitch + k : k * kPitch + across;
  }

  // Takes `depth` steps from `matrix` on, in a matrix that is `whole_depth` deep.
  INLINE Panel(const double* matrix, int breadth, int whole_depth, int depth, int first)
      : stride_(DepthFastest ? whole_depth : breadth),
        next_(matrix + first * (DepthFastest ? stride() : 1) + line() * stride() + within()),
        breadth_(lesser(breadth - first, kSide)),
        depth_left_(depth) {}

  // Starts on the next slab. Whatever lies beyond the matrix's edges arrives as zeros.
  INLINE void request([[maybe_unused]] double* slab) {
    const int depth = depth_left_ < kSlabDepth ? depth_left_ : kSlabDepth;
    const int lines = within() < (DepthFastest ? depth : breadth_)
                          ? (DepthFastest ? breadth_ : depth) - line()
                          : 0;
    const double* from = next_;
    UNROLL
    for (int i = 0; i < kShare; i++, from += kLinesAtOnce * stride()) {
      const bool present = i * kLinesAtOnce < lines;
#if __CUDA_ARCH__ >= 800
      copy_async(place(slab, i), from, present);
#else
      held_[i] = present ? __ldg(from) : 0;
#endif
    }
    next_ += DepthFastest ? kSlabDepth : kSlabDepth * stride();
    depth_left_ -= kSlabDepth;
  }

  // Without asynchronous copies, the entries have waited in registers until now.
  INLINE void deliver([[maybe_unused]] double* slab) const {
#if __CUDA_ARCH__ < 800
    UNROLL
    for (int i = 0; i < kShare; i++) {
      *place(slab, i) = held_[i];
    }
#endif
  }

 protected:
  static constexpr int kShare = kSide * kSlabDepth / kThreads;
  static constexpr int kLinesAtOnce = kThreads / kLine;

  static INLINE int line() { return threadIdx.x / kLine; }
  static INLINE int within() { return threadIdx.x % kLine; }
  static INLINE double* place(double* slab, int i) {
    return slab + (line() + i * kLinesAtOnce) * kPitch + within();
  }

 private:
  INLINE Index stride() const { return stride_; }

  const unsigned stride_;
  const double* next_;
  const int breadth_;
  int depth_left_;
#if __CUDA_ARCH__ < 800
  double held_[kShare] = {};
#endif
};

// A left matrix with a scale for each step of the depth. A thread's entries of a slab all belong to
// one step. It scales them in place once they have arrived, before the barrier that shows them to
// the other threads.
class ScaledPanel : public Panel<true> {
 public:
  INLINE ScaledPanel(const Panel<true>& panel, const double* scales, int depth)
      : Panel<true>(panel), scales_(scales), depth_(depth), step_(within() - kLag * kSlabDepth) {}

  INLINE void request(double* slab) {
    Panel<true>::request(slab);
    scale_ = step_ >= 0 && step_ < depth_ ? __ldg(scales_ + step_) : 0;
    step_ += kSlabDepth;
  }

  INLINE void deliver(double* slab) {
    Panel<true>::deliver(slab);
#if __CUDA_ARCH__ >= 800
    await_copy_groups<kLag>();
    double* arrived = latest_;
    latest_ = slab;
#else
    double* arrived = slab;
#endif
    if (arrived != nullptr) {
      UNROLL
      for (int i = 0; i < kShare; i++) {
        *place(arrived, i) *= scale_;
      }
    }
  }

 private:
  // The slab that has arrived is this many behind the one just requested.
  static constexpr int kLag = kStages - 2;

  const double* scales_;
  const int depth_;
  int step_;
  double scale_ = 0;
#if __CUDA_ARCH__ >= 800
  static_assert(kLag == 1, "only the latest slab is remembered");
  double* latest_ = nullptr;
#endif
};

// A panel of a table whose axes are in any order. Each thread keeps to one of the rows or columns,
// and a list gives the offset of each step of the depth, as a double.
class ScatteredPanel {
 public:
  static constexpr bool kDepthFastest = false;
  static constexpr int kPitch = Panel<false>::kPitch;

  static INLINE int at(int across, int k) { return Panel<false>::at(across, k); }
  static INLINE int across() { return threadIdx.x % kSide; }

  // A thread whose row or column lies beyond the table's edge is given a depth of zero.
  INLINE ScatteredPanel(const double* start, const double* offsets, int depth)
      : start_(start), offsets_(offsets + line()), depth_left_(depth - line()) {}

  INLINE void request([[maybe_unused]] double* slab) {
    UNROLL
    for (int i = 0; i < kShare; i++) {
      const bool present = i * kLinesAtOnce < depth_left_;
      const double* from =
          start_ + static_cast<Index>(present ? __ldg(offsets_ + i * kLinesAtOnce) : 0);
#if __CUDA_ARCH__ >= 800
      copy_async(place(slab, i), from, present);
#else
      held_[i] = present ? __ldg(from) : 0;
#endif
    }
    offsets_ += kSlabDepth;
    depth_left_ -= kSlabDepth;
  }

  INLINE void deliver([[maybe_unused]] double* slab) const {
#if __CUDA_ARCH__ < 800
    UNROLL
    for (int i = 0; i < kShare; i++) {
      *place(slab, i) = held_[i];
    }
#endif
  }

 private:
  static constexpr int kShare = kSide * kSlabDepth / kThreads;
  static constexpr int kLinesAtOnce = kThreads / kSide;

  static INLINE int line() { return threadIdx.x / kSide; }
  static INLINE double* place(double* slab, int i) {
    return slab + at(across(), line() + i * kLinesAtOnce);
  }

  const double* start_;
  const double* offsets_;
  int depth_left_;
#if __CUDA_ARCH__ < 800
  double held_[kShare] = {};
#endif
};

// Ends the requests for one stage. Every step calls it, so that counting groups counts stages.
INLINE void close_stage() {
#if __CUDA_ARCH__ >= 800
  close_copy_group();
#endif
}

// After this, all but the newest `Pending` stages have arrived, for every thread.
template <int Pending>
INLINE void await_stages() {
#if __CUDA_ARCH__ >= 800
  await_copy_groups<Pending>();
#endif
  __syncthreads();
}

}  // namespace
