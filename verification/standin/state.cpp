#include "state.h"

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <sstream>

namespace standin {
namespace {

std::mutex lock;

void configure(State& target, const char* text) {
  target.settings.clear();
  target.counts.clear();
  std::istringstream words(text == nullptr ? "" : text);
  for (std::string word; words >> word;) {
    const std::size_t equals = word.find('=');
    target.settings[word.substr(0, equals)] = word.substr(equals + 1);
  }
}

// `fail` names a function; `after` spares that many calls, and `times` limits the rest.
bool set_to_fail(const char* name) {
  if (!setting_is("fail", name)) {
    return false;
  }
  const long long over = state().counts["candidates"]++ - setting("after", 0);
  return over >= 0 && over < setting("times", over + 1);
}

}  // namespace

State& state() {
  // Never destroyed, since the JVM's threads may outlive the library's destructors.
  static State* const only = [] {
    State* made = new State;
    configure(*made, std::getenv("JOINTLY_STANDIN"));
    return made;
  }();
  return *only;
}

long long setting(const std::string& name, long long otherwise) {
  const auto found = state().settings.find(name);
  return found == state().settings.end() ? otherwise : std::atoll(found->second.c_str());
}

bool setting_is(const std::string& name, const std::string& value) {
  const auto found = state().settings.find(name);
  return found != state().settings.end() && found->second == value;
}

long long most_shared_bytes() {
  const long long sm = setting("sm", 90);
  return 1024 * (sm < 70 ? 48 : sm < 80 ? 64 : sm == 80 ? 163 : sm == 90 || sm == 100 ? 227 : 99);
}

Speed speed() {
  return {setting("multiprocessors", 132), setting("kilohertz", 1980000), setting("ratio", 2),
          setting("watchdog", 0)};
}

Status violation(Status status, const std::string& what) {
  state().counts["violations"]++;
  std::fprintf(stderr, "stand-in driver: %s\n", what.c_str());
  return status;
}

int& pushed() {
  thread_local int depth = 0;
  return depth;
}

Status enter(const char* name, Needs needs, const std::function<Status()>& body) {
  const std::lock_guard<std::mutex> held(lock);
  state().counts[name]++;
  if (needs != Needs::kNothing && !state().initialised) {
    return violation(kNotInitialized, std::string(name) + " came before cuInit");
  }
  if (needs == Needs::kContext && (pushed() == 0 || state().retained == 0)) {
    return violation(kInvalidContext, std::string(name) + " had no current context");
  }
  if (set_to_fail(name)) {
    state().counts["injected"]++;
    return static_cast<Status>(setting("status", kUnknown));
  }
  return needs == Needs::kContext && state().fault != kSuccess ? state().fault : body();
}

void drain(Stream& stream) {
  for (; !stream.empty(); stream.pop_front()) {
    if (state().fault == kSuccess) {
      stream.front()();
    }
  }
  state().busy_seconds = 0;
}

// Replaces the settings, in the form of JOINTLY_STANDIN, and starts the counts again.
DRIVER void standin_configure(const char* settings) {
  const std::lock_guard<std::mutex> held(lock);
  configure(state(), settings);
}

// Calls of a driver function, launches of a kernel, "bytes_in" and "bytes_out" of the card,
// "violations", "leaks", or what is "live" now.
DRIVER long long standin_count(const char* name) {
  const std::lock_guard<std::mutex> held(lock);
  const State& s = state();
  if (std::string(name) == "live") {
    return s.retained + pushed() + s.device.blocks() + s.pinned.blocks() + s.modules.size() +
           s.streams.size();
  }
  return std::string(name) == "device_bytes" ? s.device.bytes() : state().counts[name];
}

}  // namespace standin
