// The driver's functions for the card, its context, memory and modules. JCuda calls the _v2 names.
#include <algorithm>
#include <cstdio>

#include "state.h"

namespace standin {
namespace {

constexpr int kClockAttribute = 13;
constexpr int kMultiprocessorsAttribute = 16;
constexpr int kWatchdogAttribute = 17;
constexpr int kMajorAttribute = 75;
constexpr int kMinorAttribute = 76;
constexpr int kDoubleRatioAttribute = 87;
constexpr int kSharedOptInAttribute = 97;
constexpr int kDynamicSharedAttribute = 8;
constexpr unsigned kSharedBytesUnasked = 48 << 10;

std::size_t total_bytes() { return setting("memory", 2LL << 30); }

std::size_t free_bytes() { return total_bytes() - std::min(total_bytes(), state().device.bytes()); }

long long driver_version() { return setting("driver", 12000); }

Status allocate(Pool& pool, void** at, std::size_t size, std::size_t room) {
  if (size == 0) {
    return violation(kInvalidValue, "an allocation of no bytes");
  }
  *at = size <= room ? pool.allocate(size) : nullptr;
  return *at == nullptr ? kOutOfMemory : kSuccess;
}

// Freeing waits for the card, as the real driver's does.
Status release(Pool& pool, void* at) {
  for (Stream& stream : state().streams) {
    drain(stream);
  }
  return pool.release(at) ? kSuccess : violation(kInvalidValue, "freeing what was not allocated");
}

// What is left is a leak, unless a fault made it impossible to free.
void destroy_context() {
  State& s = state();
  if (s.fault == kSuccess) {
    s.counts["leaks"] +=
        s.device.blocks() + s.pinned.blocks() + s.modules.size() + s.streams.size();
  }
  s.streams.clear();
  s.modules.clear();
  s.device.release_all();
  s.pinned.release_all();
  s.fault = kSuccess;
}

Status for_card(const char* name, int device, const std::function<Status()>& body) {
  return enter(name, Needs::kInit,
               [&] { return device == 0 ? body() : violation(kInvalidDevice, "no such card"); });
}

}  // namespace

DRIVER Status cuDriverGetVersion(int* version) {
  return enter("cuDriverGetVersion", Needs::kNothing, [&] {
    *version = driver_version();
    return kSuccess;
  });
}

DRIVER Status cuInit(unsigned flags) {
  return enter("cuInit", Needs::kNothing, [&] {
    state().initialised = setting("cards", 1) > 0;
    return flags != 0 ? kInvalidValue : state().initialised ? kSuccess : kNoDevice;
  });
}

DRIVER Status cuDeviceGetCount(int* count) {
  return enter("cuDeviceGetCount", Needs::kInit, [&] {
    *count = 1;
    return kSuccess;
  });
}

DRIVER Status cuDeviceGet(int* device, int ordinal) {
  return for_card("cuDeviceGet", ordinal, [&] {
    *device = ordinal;
    return kSuccess;
  });
}

DRIVER Status cuDeviceGetName(char* name, int length, int device) {
  return for_card("cuDeviceGetName", device, [&] {
    std::snprintf(name, length, "Stand-in test double, not a GPU");
    return kSuccess;
  });
}

DRIVER Status cuDeviceGetAttribute(int* value, int attribute, int device) {
  return for_card("cuDeviceGetAttribute", device, [&] {
    *value = attribute == kMajorAttribute             ? setting("sm", 90) / 10
             : attribute == kMinorAttribute           ? setting("sm", 90) % 10
             : attribute == kSharedOptInAttribute     ? most_shared_bytes()
             : attribute == kClockAttribute           ? speed().kilohertz
             : attribute == kMultiprocessorsAttribute ? speed().multiprocessors
             : attribute == kDoubleRatioAttribute     ? speed().double_ratio
             : attribute == kWatchdogAttribute        ? speed().watchdog
                                                      : -1;
    return *value >= 0 ? kSuccess : violation(kInvalidValue, "an attribute that is not modelled");
  });
}

DRIVER Status cuDevicePrimaryCtxRetain(void** context, int device) {
  return for_card("cuDevicePrimaryCtxRetain", device, [&] {
    state().retained++;
    *context = &state();
    return kSuccess;
  });
}

DRIVER Status cuDevicePrimaryCtxRelease_v2(int device) {
  return for_card("cuDevicePrimaryCtxRelease", device, [&] {
    if (state().retained == 0) {
      return violation(kInvalidContext, "releasing a context that was not retained");
    }
    if (--state().retained == 0) {
      destroy_context();
    }
    return kSuccess;
  });
}

DRIVER Status cuCtxPushCurrent_v2(void* context) {
  return enter("cuCtxPushCurrent", Needs::kInit, [&] {
    if (context != &state() || state().retained == 0) {
      return violation(kInvalidContext, "pushing a context that does not exist");
    }
    pushed()++;
    return kSuccess;
  });
}

// The pop happens even when it is set to fail, or the thread would spoil the next test.
DRIVER Status cuCtxPopCurrent_v2(void** context) {
  const bool any = pushed() > 0;
  pushed() -= any ? 1 : 0;
  return enter("cuCtxPopCurrent", Needs::kInit, [&] {
    *context = &state();
    return any ? kSuccess : violation(kInvalidContext, "popping with no context pushed");
  });
}

DRIVER Status cuMemGetInfo_v2(std::size_t* free, std::size_t* total) {
  return enter("cuMemGetInfo", Needs::kContext, [&] {
    *free = free_bytes();
    *total = total_bytes();
    return kSuccess;
  });
}

DRIVER Status cuMemAlloc_v2(void** at, std::size_t size) {
  return enter("cuMemAlloc", Needs::kContext,
               [&] { return allocate(state().device, at, size, free_bytes()); });
}

DRIVER Status cuMemAllocHost_v2(void** at, std::size_t size) {
  return enter("cuMemAllocHost", Needs::kContext,
               [&] { return allocate(state().pinned, at, size, size); });
}

DRIVER Status cuMemFree_v2(void* at) {
  return enter("cuMemFree", Needs::kContext, [&] { return release(state().device, at); });
}

DRIVER Status cuMemFreeHost(void* at) {
  return enter("cuMemFreeHost", Needs::kContext, [&] { return release(state().pinned, at); });
}

DRIVER Status cuModuleLoadData(Module** module, const char* text) {
  return enter("cuModuleLoadData", Needs::kContext, [&] {
    Ptx ptx = read_ptx(text);
    if (ptx.target == 0 || ptx.target > setting("sm", 90)) {
      return violation(kInvalidPtx, "the PTX is not for this card");
    }
    // CUDA 12.0 came with ISA 8.0, and the two numbers have risen together since.
    if (ptx.version > driver_version() / 1000 * 10 - 40 + driver_version() % 1000 / 10) {
      return violation(kUnsupportedPtxVersion, "the PTX is too new for this driver");
    }
    *module = &state().modules.emplace_back(Module{std::move(ptx), {}});
    return kSuccess;
  });
}

DRIVER Status cuModuleUnload(Module* module) {
  return enter("cuModuleUnload", Needs::kContext, [&] {
    if (!has(state().modules, module)) {
      return violation(kInvalidHandle, "unloading a module that is not loaded");
    }
    state().modules.remove_if([&](const Module& loaded) { return &loaded == module; });
    return kSuccess;
  });
}

DRIVER Status cuModuleGetFunction(Function** function, Module* module, const char* name) {
  return enter("cuModuleGetFunction", Needs::kContext, [&] {
    if (!has(state().modules, module)) {
      return violation(kInvalidHandle, "a module that is not loaded");
    }
    const std::string key = name + (".sm" + std::to_string(module->ptx.target));
    const auto entry = module->ptx.entries.find(name);
    const auto twin = compiled().find(key);
    if (entry == module->ptx.entries.end() || twin == compiled().end()) {
      return violation(kNotFound, key + " is not in both the PTX and the sources");
    }
    if (entry->second.parameter_bytes != twin->second.parameter_bytes) {
      return violation(kInvalidPtx, key + " has other parameters in the PTX than in the sources");
    }
    *function = &module->functions.emplace_back(
        Function{key, &twin->second, entry->second.most_threads, kSharedBytesUnasked});
    return kSuccess;
  });
}

DRIVER Status cuFuncSetAttribute(Function* function, int attribute, int value) {
  return enter("cuFuncSetAttribute", Needs::kContext, [&] {
    if (attribute != kDynamicSharedAttribute || value > most_shared_bytes()) {
      return violation(kInvalidValue, function->name + " asked for what the card does not have");
    }
    function->most_shared_bytes = value;
    return kSuccess;
  });
}

}  // namespace standin
