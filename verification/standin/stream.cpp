// The driver's functions for streams, and for the copies and launches that they queue.
#include <cstdint>
#include <cstring>

#include "state.h"

namespace standin {
namespace {

constexpr unsigned kMostBlocks = 0x7fffffff;
constexpr unsigned kMostLayers = 0xffff;

Status on_stream(const char* name, Stream* stream, const std::function<Status()>& body) {
  return enter(name, Needs::kContext, [&] {
    return has(state().streams, stream) ? body() : violation(kInvalidHandle, "no such stream");
  });
}

// The source is read only when the copy runs, so a host that reuses it too soon is found out.
Status queue_copy(Stream* stream, void* to, const void* from, std::size_t size, bool upload) {
  if (state().device.find(upload ? to : from, size).start == nullptr) {
    return violation(kInvalidValue, "a copy goes outside the card's memory");
  }
  if (state().pinned.find(upload ? from : to, size).start == nullptr) {
    return violation(kInvalidValue, "an asynchronous copy goes outside page-locked memory");
  }
  if ((reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from)) % 8 != 0) {
    return violation(kInvalidValue, "a copy of doubles is not aligned");
  }
  state().counts[upload ? "bytes_in" : "bytes_out"] += size;
  stream->push_back([=] { std::memcpy(to, from, size); });
  return kSuccess;
}

bool is_loaded(const Function* function) {
  for (const Module& module : state().modules) {
    if (has(module.functions, function)) {
      return true;
    }
  }
  return false;
}

// Makes each entry that a kernel wrote wrong in its tenth digit.
void spoil(const std::vector<char>& before, Bytes after) {
  for (std::size_t at = 0; at < after.size; at += sizeof(double)) {
    if (std::memcmp(&before[at], after.start + at, sizeof(double)) != 0) {
      *reinterpret_cast<double*>(after.start + at) *= 1 + 1e-9;
    }
  }
}

// With `ends` set, only that many blocks at each end of the grid run, for grids too large to end.
std::string run_grid(const Launch& launch, bool backwards) {
  const long long blocks = static_cast<long long>(launch.grid.x) * launch.grid.y;
  const long long ends = setting("ends", blocks);
  std::string fault;
  long long longest = 0;
  for (long long i = 0; i < blocks && ends > 0 && fault.empty(); i++) {
    i = i == ends ? std::max(i, blocks - ends) : i;
    const long long block = backwards ? blocks - 1 - i : i;
    const Dim index = {static_cast<unsigned>(block % launch.grid.x),
                       static_cast<unsigned>(block / launch.grid.x), 0};
    fault = run_block(launch, index, backwards != (block % 2 == 1));
    longest = std::max(longest, operations);
  }
  const Speed card = speed();
  const long long waves = (blocks + card.multiprocessors - 1) / card.multiprocessors;
  state().busy_seconds += 1.0 * waves * longest * card.double_ratio / (128e3 * card.kilohertz);
  return fault;
}

void run(const std::string& name, const Launch& launch) {
  if (setting_is("crash", name)) {
    state().fault = kLaunchFailed;
    return;
  }
  const bool wrong = setting_is("wrong", name);
  const std::vector<char> before(launch.memory.start,
                                 launch.memory.start + (wrong ? launch.memory.size : 0));
  // Launches of a kernel alternate in direction, so the same bits twice means in either order.
  std::string fault = run_grid(launch, state().counts[name]++ % 2 == 1);
  if (fault.empty() && !state().device.guards_intact()) {
    fault = "a kernel wrote outside its memory";
  }
  if (!fault.empty()) {
    state().fault = violation(kLaunchFailed, name + ": " + fault);
  } else if (speed().watchdog && state().busy_seconds > setting("timeout", 2)) {
    // As under Windows, all that was queued together is timed together.
    state().fault = kLaunchTimeout;
  } else if (wrong) {
    spoil(before, launch.memory);
  }
}

}  // namespace

DRIVER Status cuStreamCreate(Stream** stream, unsigned) {
  return enter("cuStreamCreate", Needs::kContext, [&] {
    *stream = &state().streams.emplace_back();
    return kSuccess;
  });
}

DRIVER Status cuStreamSynchronize(Stream* stream) {
  return on_stream("cuStreamSynchronize", stream, [&] {
    drain(*stream);
    return state().fault;
  });
}

DRIVER Status cuStreamDestroy_v2(Stream* stream) {
  return on_stream("cuStreamDestroy", stream, [&] {
    drain(*stream);
    state().streams.remove_if([&](const Stream& made) { return &made == stream; });
    return kSuccess;
  });
}

DRIVER Status cuMemcpyHtoDAsync_v2(void* to, const void* from, std::size_t size, Stream* stream) {
  return on_stream("cuMemcpyHtoDAsync", stream,
                   [&] { return queue_copy(stream, to, from, size, true); });
}

DRIVER Status cuMemcpyDtoHAsync_v2(void* to, const void* from, std::size_t size, Stream* stream) {
  return on_stream("cuMemcpyDtoHAsync", stream,
                   [&] { return queue_copy(stream, to, from, size, false); });
}

DRIVER Status cuLaunchKernel(Function* function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                             unsigned block_x, unsigned block_y, unsigned block_z,
                             unsigned shared_bytes, Stream* stream, void** parameters,
                             void** extra) {
  return on_stream("cuLaunchKernel", stream, [&] {
    if (!is_loaded(function)) {
      return violation(kInvalidHandle, "launching a function that is not loaded");
    }
    const std::string name = function->name;
    if (grid_x == 0 || grid_x > kMostBlocks || grid_y == 0 || grid_y > kMostLayers ||
        block_x == 0 || block_x > function->most_threads) {
      return violation(kInvalidValue, name + " has a grid or block outside the limits");
    }
    if (grid_z != 1 || block_y != 1 || block_z != 1 || parameters == nullptr || extra != nullptr) {
      return violation(kInvalidValue, name + " is launched in a way that is not modelled");
    }
    if (shared_bytes > function->most_shared_bytes) {
      return violation(kInvalidValue, name + " has more shared memory than it opted in to");
    }
    double* memory = *static_cast<double**>(parameters[0]);
    const Launch launch = {{grid_x, grid_y, 1},
                           {block_x, 1, 1},
                           shared_bytes,
                           state().device.find(memory, sizeof *memory),
                           function->compiled->bind(memory, parameters[1])};
    if (launch.memory.start != reinterpret_cast<char*>(memory) || memory == nullptr) {
      return violation(kInvalidValue, name + " was not given a block of the card's memory");
    }
    stream->push_back([=] { run(name, launch); });
    return kSuccess;
  });
}

}  // namespace standin
