// What the stand-in's driver functions share: one card, its settings, and the rules of every call.
#pragma once

#include <deque>
#include <functional>
#include <list>
#include <map>
#include <string>

#include "kernels.h"
#include "memory.h"

#define DRIVER extern "C" __attribute__((visibility("default")))

namespace standin {

// The values of CUresult that the stand-in returns.
enum Status {
  kSuccess = 0,
  kInvalidValue = 1,
  kOutOfMemory = 2,
  kNotInitialized = 3,
  kNoDevice = 100,
  kInvalidDevice = 101,
  kInvalidContext = 201,
  kInvalidPtx = 218,
  kUnsupportedPtxVersion = 222,
  kInvalidHandle = 400,
  kNotFound = 500,
  kLaunchTimeout = 702,
  kLaunchFailed = 719,
  kUnknown = 999,
};

struct Function {
  std::string name;
  const Compiled* compiled;
  unsigned most_threads;
  unsigned most_shared_bytes;
};

struct Module {
  Ptx ptx;
  std::list<Function> functions;
};

// Work waits here until the host waits for it, which is the latest that a card could do it.
using Stream = std::deque<std::function<void()>>;

struct State {
  std::map<std::string, std::string> settings;
  std::map<std::string, long long> counts;
  bool initialised = false;
  int retained = 0;

  // A fault in a kernel, which every call repeats until the context is destroyed.
  Status fault = kSuccess;

  // The card's time for the launches since the host last waited.
  double busy_seconds = 0;

  Pool device;
  Pool pinned;
  std::list<Module> modules;
  std::list<Stream> streams;
};

State& state();
long long setting(const std::string& name, long long otherwise);
bool setting_is(const std::string& name, const std::string& value);
long long most_shared_bytes();

// In a cycle, a multiprocessor does 128 / double_ratio operations on doubles.
struct Speed {
  long long multiprocessors, kilohertz, double_ratio, watchdog;
};
Speed speed();

// Reports a broken rule on standard error, and counts it.
Status violation(Status status, const std::string& what);

// The contexts that the calling thread has pushed.
int& pushed();

enum class Needs { kNothing, kInit, kContext };

// Runs a driver function under the lock, unless its needs are not met or it is set to fail.
Status enter(const char* name, Needs needs, const std::function<Status()>& body);

// Does all the work that a stream has queued.
void drain(Stream& stream);

template <class T>
bool has(const std::list<T>& items, const void* handle) {
  for (const T& item : items) {
    if (&item == handle) {
      return true;
    }
  }
  return false;
}

}  // namespace standin
