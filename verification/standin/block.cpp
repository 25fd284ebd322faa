#include "block.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>

// Saves the registers that a call must preserve, and moves to another stack. The library's
// swapcontext would also make a system call, at each of millions of barriers and shuffles.
extern "C" void standin_switch(void** save, void* resume);
asm(R"(
  .pushsection .text
  .globl standin_switch
  .hidden standin_switch
  .type standin_switch, @function
standin_switch:
  .irp register, rbx, rbp, r12, r13, r14, r15
  push %\register
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp register, r15, r14, r13, r12, rbp, rbx
  pop %\register
  .endr
  ret
  .popsection
)");

namespace standin {

Dim thread_index, block_index, block_size, grid_size;

namespace {

constexpr unsigned kWarp = 32;
constexpr unsigned kMostThreads = 1024;
constexpr int kSavedRegisters = 6;

// Not a power of two, or the tops of all the stacks would compete for a few cache lines.
constexpr std::size_t kStackBytes = (64 << 10) + 320;
constexpr std::size_t kGuardBytes = 16 << 10;
constexpr std::size_t kMostSharedBytes = 256 << 10;

// Bytes of all ones are a NaN, which spreads to any result that they touch.
constexpr int kPoison = 0xff;

enum class State { kReady, kAtExchange, kAtBarrier, kDone };

struct Copy {
  double* to;
  double value;
  int group;
};

struct Fiber {
  void* stack_pointer;
  State state;
  unsigned exchanges;
  int groups;
  std::vector<Copy> copies;
};

Fiber fibers[kMostThreads];
alignas(16) char stacks[kMostThreads][kStackBytes];
alignas(64) char shared[kGuardBytes + kMostSharedBytes + kGuardBytes];

// Two sets, so that a lane can make its next offer while others still read the last.
Offer offers[2][kMostThreads];

const Launch* current;
void* scheduler;
const char* fault;

Fiber& self() { return fibers[thread_index.x]; }

void suspend(State state) {
  self().state = state;
  standin_switch(&self().stack_pointer, scheduler);
}

void fiber_main() {
  current->kernel();
  require(self().copies.empty(), "a thread ended with a copy that it had not waited for");
  suspend(State::kDone);
}

void prepare(unsigned thread) {
  // Above the entry point is a word for its return address, which keeps the stack aligned.
  void** top = reinterpret_cast<void**>(stacks[thread] + kStackBytes) - 2;
  top[0] = reinterpret_cast<void*>(fiber_main);
  top[1] = nullptr;
  Fiber& fiber = fibers[thread];
  fiber.stack_pointer = top - kSavedRegisters;
  fiber.state = State::kReady;
  fiber.exchanges = 0;
  fiber.groups = 0;
  fiber.copies.clear();
}

unsigned count(unsigned first, unsigned end, State state) {
  return std::count_if(fibers + first, fibers + end,
                       [&](const Fiber& fiber) { return fiber.state == state; });
}

// Runs a warp until each of its lanes has ended or reached a barrier.
void run_warp(unsigned first, bool backwards) {
  const unsigned lanes = std::min(kWarp, block_size.x - first);
  while (fault == nullptr) {
    for (unsigned i = 0; i < lanes && fault == nullptr; i++) {
      thread_index.x = first + (backwards ? lanes - 1 - i : i);
      standin_switch(&scheduler, self().stack_pointer);
    }
    const unsigned exchanging = count(first, first + lanes, State::kAtExchange);
    if (exchanging == 0) {
      return;
    }
    if (exchanging < kWarp && fault == nullptr) {
      fault = "only part of a warp reached a shuffle or a tensor-core instruction";
    }
  }
}

bool is_poison(const char* bytes, std::size_t size) {
  return bytes[0] == static_cast<char>(kPoison) && std::memcmp(bytes, bytes + 1, size - 1) == 0;
}

}  // namespace

long long operations;

std::string run_block(const Launch& launch, Dim index, bool backwards) {
  current = &launch;
  fault = nullptr;
  operations = 0;
  block_index = index;
  block_size = launch.block;
  grid_size = launch.grid;
  std::memset(shared, kPoison, launch.shared_bytes + 2 * kGuardBytes);
  const unsigned threads = launch.block.x;
  for (unsigned thread = 0; thread < threads; thread++) {
    prepare(thread);
  }
  const unsigned warps = (threads + kWarp - 1) / kWarp;
  for (unsigned waiting = threads; waiting > 0 && fault == nullptr;) {
    for (unsigned w = 0; w < warps; w++) {
      run_warp((backwards ? warps - 1 - w : w) * kWarp, backwards);
    }
    waiting = count(0, threads, State::kAtBarrier);
    if (waiting > 0 && waiting < threads && fault == nullptr) {
      fault = "only part of a block reached a barrier";
    }
  }
  if (fault == nullptr && !(is_poison(shared, kGuardBytes) &&
                            is_poison(shared + kGuardBytes + launch.shared_bytes, kGuardBytes))) {
    fault = "a block wrote outside its shared memory";
  }
  return fault == nullptr ? "" : fault;
}

void require(bool condition, const char* otherwise) {
  if (!condition) {
    fault = otherwise;
    suspend(State::kDone);
  }
}

Bytes shared_bytes() { return {shared + kGuardBytes, current->shared_bytes}; }

Bytes device_bytes() { return current->memory; }

void block_barrier() { suspend(State::kAtBarrier); }

const Offer* exchange(const double* values, int count) {
  Offer* set = offers[self().exchanges++ % 2];
  std::copy_n(values, count, set[thread_index.x]);
  suspend(State::kAtExchange);
  return set + thread_index.x / kWarp * kWarp;
}

void start_copy(double* to, double value) {
  require(shared_bytes().holds(to, sizeof *to), "an asynchronous copy went outside shared memory");
  std::memset(to, kPoison, sizeof *to);
  self().copies.push_back({to, value, self().groups});
}

void close_copies() { self().groups++; }

void await_copies(int pending_groups) {
  std::vector<Copy>& copies = self().copies;
  auto copy = copies.begin();
  for (; copy != copies.end() && copy->group < self().groups - pending_groups; ++copy) {
    *copy->to = copy->value;
  }
  copies.erase(copies.begin(), copy);
}

}  // namespace standin
