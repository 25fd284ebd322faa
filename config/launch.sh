# What the Unix launchers share. The bundle's, which calls run_java, needs only $shared and $jdk. The
# others first set:
#   $shared    the folder of this file
#   $home      the folder of jointly.jar
#   $examples  the models that the start-up cache is trained on
#   $jdk       the JDK's folder
#   $cache     the cache's folder, one for each $home and $jdk; empty for no cache
# Once the cache is made, nothing here starts a process before Java.
# shellcheck shell=sh disable=SC2154

# Transparent huge pages for the native tables.
export GLIBC_TUNABLES="${GLIBC_TUNABLES:+$GLIBC_TUNABLES:}glibc.malloc.hugetlb=1"
# In the C locale Java cannot read arguments or file names that are not ASCII.
case ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in C | POSIX) export LC_ALL=C.UTF-8 ;; esac

# A shell that fails exits with 1 or 2, which are verdicts here. So every end but `finish` is 3.
locked=
finish() {
  trap - EXIT
  [ -z "$locked" ] || unlock
  exit "$1"
}
trap 'finish 3' EXIT
trap 'finish 129' HUP
trap 'finish 130' INT
trap 'finish 143' TERM

fail() {
  echo "jointly: $1" >&2
  exit 3
}

# Takes a folder's lock if it is free. The lock is a link to its owner's process id, which is the
# second argument, so one that was left by a dead process shows.
try_lock() {
  if owner=$(readlink "$1/lock") && ! kill -0 "$owner" 2>/dev/null &&
    [ ! -d "/proc/$owner" ] && [ "$(readlink "$1/lock")" = "$owner" ]; then
    rm -f "$1/lock"
  fi
  ln -s "$2" "$1/lock" 2>/dev/null || return 1
  locked=$1
}

lock() {
  mkdir -p "$1" 2>/dev/null || return 1
  until try_lock "$1" $$; do
    [ -w "$1" ] || return 1
    sleep 1
  done
}

unlock() {
  rm -f "$locked/lock"
  locked=
}

# Every shell that serves as sh has these two tests built in.
# shellcheck disable=SC3013
is_same_age() {
  [ -f "$1" ] && [ ! "$1" -nt "$2" ] && [ ! "$1" -ot "$2" ]
}

# Unpacking keeps a file's time, so a new jar or JDK can be older than the cache.
cache_is_current() {
  is_same_age "$cache/jar-time" "$home/jointly.jar" && is_same_age "$cache/jdk-time" "$jdk/release"
}

# Trains the JVM's ahead-of-time cache; the caller holds its lock. The cache only saves time, so if
# this JVM cannot make one, Jointly runs without it and does not try again.
train() (
  cd "$cache" || exit
  rm -f jar-time jdk-time jointly.aot new.*
  touch -r "$home/jointly.jar" "new.$$.time"
  touch -r "$jdk/release" jdk-time
  # The cache outlives the options of this one command.
  unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS
  # Cached machine code would tie the cache to one processor, and a home folder can serve many.
  status=0
  "$@" "$jdk/bin/java" "@$shared/java.options" -XX:+UseSerialGC \
    -XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching -XX:AOTCacheOutput="new.$$.aot" \
    -Djointly.home="$home" -Djointly.train="$examples" -jar "$home/jointly.jar" \
    </dev/null >log 2>&1 || status=$?
  # A run that a signal ended is tried again.
  [ "$status" -lt 128 ] || exit 0
  [ "$status" -ne 0 ] || [ ! -f "new.$$.aot" ] || mv -f "new.$$.aot" jointly.aot
  mv -f "new.$$.time" jar-time
)

make_cache() {
  [ -n "$cache" ] && lock "$cache" || return 1
  cache_is_current || train env
  unlock
  [ -f "$cache/jointly.aot" ]
}

# The work is detached from the caller's streams, and gives way to the answer that is being computed.
make_cache_later() {
  (
    {
      mkdir -p "$cache" && try_lock "$cache" "$(exec sh -c 'echo "$PPID"')" || exit 0
      sleep 1
      cache_is_current || train nice -n 19
      unlock
    } &
  ) </dev/null >/dev/null 2>&1 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-
}

user_options="${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-} ${_JAVA_OPTIONS:-} ${JOINTLY_JAVA_OPTS:-}"

# Whether the user's options to Java hold one of these words, or name a file that might.
user_may_set() {
  for word in "$@" @ -XX:Flags= -XX:VMOptionsFile=; do
    case $user_options in *"$word"*) return 0 ;; esac
  done
  return 1
}

# A background command ignores INT, so each signal is passed on as TERM, which Java treats alike.
stop_java() {
  trap '' HUP INT TERM
  kill "$!" 2>/dev/null || true
  wait "$!" 2>/dev/null || true
  finish "$1"
}

# Runs Java with these arguments, and exits. A JVM that cannot start, or that runs out of native
# memory, exits with 1, so Java is a child whose status is translated; see Launcher.java.
run_java() {
  # Java refuses to start with two collectors.
  user_may_set +UseG1GC +UseParallelGC +UseZGC +UseShenandoahGC +UseEpsilonGC -UseSerialGC \
    +AggressiveHeap || set -- -XX:+UseSerialGC "$@"
  [ ! -t 2 ] || set -- -Djointly.terminal=true "$@"
  set -f
  # shellcheck disable=SC2086
  set -- "$jdk/bin/java" "@$shared/java.options" ${JOINTLY_JAVA_OPTS:-} -Djointly.launcher=$$ "$@"

  # Only a shell that waits for a background command can take a signal at once. Such a command loses
  # its standard input, unless that comes by way of a spare descriptor.
  for spare in 9 8 7 6 5 4 3; do
    [ -e /dev/fd/$spare ] || break
  done
  { true 9<&0; } 2>/dev/null || exec </dev/null
  eval "{ \"\$@\" <&$spare $spare<&- & } $spare<&0"
  trap 'stop_java 129' HUP
  trap 'stop_java 130' INT
  trap 'stop_java 143' TERM
  # The terminal sends this to Java too, which prints its threads and goes on.
  trap '' QUIT

  status=0
  wait "$!" 2>/dev/null || status=$?
  case $status in
    6[4-7]) finish $((status - 64)) ;;
    129 | 130 | 137 | 143) finish $status ;;
  esac
  fail "Java could not start, or ended with no answer (its status was $status)"
}

launch() {
  if [ "${1:-}" = --build-cache ]; then
    make_cache || fail "the start-up cache could not be made in ${cache:-any folder}"
    finish 0
  fi
  set -- -Djointly.home="$home" -jar "$home/jointly.jar" "$@"
  if [ -n "$cache" ] && ! cache_is_current; then
    make_cache_later
  elif [ -n "$cache" ] && [ -f "$cache/jointly.aot" ]; then
    # Java refuses to start with a cache and any option of the older class data sharing.
    user_may_set -Xshare: SharedArchiveFile ClassList ArchiveClassesAtExit ||
      set -- -XX:AOTCache="$cache/jointly.aot" "$@"
  fi
  run_java "$@"
}
