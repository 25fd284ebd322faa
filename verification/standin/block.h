// Runs one block of a kernel on the processor, with a fiber for each of its threads.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace standin {

struct Dim {
  unsigned x, y, z;
};

struct Bytes {
  char* start;
  std::size_t size;

  bool holds(const void* at, std::size_t length) const {
    const char* first = static_cast<const char*>(at);
    return first >= start && length <= size && first <= start + (size - length);
  }
};

struct Launch {
  Dim grid;
  Dim block;
  std::size_t shared_bytes;
  Bytes memory;
  std::function<void()> kernel;
};

// The built-in variables of the thread that is running. One block runs at a time in the process.
extern Dim thread_index, block_index, block_size, grid_size;

// Each warp runs as far as it can before the next one starts, first to last or last to first, which
// is the schedule most likely to show a missing barrier. Returns what went wrong, if anything did.
std::string run_block(const Launch& launch, Dim index, bool backwards);

// The operations on doubles of the block that is running or ran last, outside the tensor cores.
extern long long operations;

// The rest is for kernels.

// Ends the block with a fault unless the condition holds.
void require(bool condition, const char* otherwise);

Bytes shared_bytes();
Bytes device_bytes();
void block_barrier();

// Publishes a few values, waits for the rest of the warp, and returns those of all 32 lanes.
constexpr int kMostExchanged = 6;
using Offer = double[kMostExchanged];
const Offer* exchange(const double* values, int count);

// A copy to shared memory lands only when it is waited for, and poisons its target until then.
void start_copy(double* to, double value);
void close_copies();
void await_copies(int pending_groups);

}  // namespace standin
