# What the launchers of the checkout and of the archive share. A launcher first sets:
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
  trap 'rm -f "$locked/lock"' EXIT
  trap 'exit 130' HUP INT TERM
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
  trap - EXIT HUP INT TERM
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
  # Cached machine code would tie the cache to one processor, and a home folder can serve many.
  status=0
  "$@" "$jdk/bin/java" "@$shared/java.options" -XX:+UnlockDiagnosticVMOptions \
    -XX:-AOTAdapterCaching -XX:AOTCacheOutput="new.$$.aot" -Djointly.home="$home" \
    -Djointly.train="$examples" -jar "$home/jointly.jar" </dev/null >log 2>&1 || status=$?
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

launch() {
  if [ "${1:-}" = --build-cache ]; then
    make_cache || fail "the start-up cache could not be made in ${cache:-any folder}"
    exit 0
  fi
  set -- -Djointly.home="$home" -jar "$home/jointly.jar" "$@"
  [ ! -t 2 ] || set -- -Djointly.terminal=true "$@"
  if [ -n "$cache" ] && ! cache_is_current; then
    make_cache_later
  elif [ -n "$cache" ] && [ -f "$cache/jointly.aot" ]; then
    set -- -XX:AOTCache="$cache/jointly.aot" "$@"
  fi
  set -f
  # shellcheck disable=SC2086
  exec "$jdk/bin/java" "@$shared/java.options" ${JOINTLY_JAVA_OPTS:-} "$@"
}
