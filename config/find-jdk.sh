# Defines find_jdk, which sets $jdk to the folder of a JDK 25 or later. With the argument
# `java`, a runtime that has no compiler will do.
# shellcheck shell=sh disable=SC2034

# Reads the JDK's release file, since starting a JVM to ask would double the start-up time.
is_jdk() {
  [ -x "$1/bin/$tool" ] && [ -r "$1/release" ] || return 1
  while IFS='=".-+' read -r key _ major _; do
    if [ "$key" = JAVA_VERSION ]; then
      [ "$major" -ge 25 ] 2>/dev/null && jdk=$1
      return
    fi
  done <"$1/release"
  return 1
}

# shellcheck disable=SC2120
find_jdk() {
  tool=${1:-javac}
  is_jdk "${JAVA_HOME:-/nonexistent}" && return
  if java=$(command -v java) && java=$(readlink -f -- "$java" 2>/dev/null); then
    is_jdk "${java%/bin/java}" && return
  fi
  for folder in /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
    /Library/Java/JavaVirtualMachines/*/Contents/Home \
    "${HOME:-}"/Library/Java/JavaVirtualMachines/*/Contents/Home \
    /opt/homebrew/opt/openjdk*/libexec/openjdk.jdk/Contents/Home \
    /usr/local/opt/openjdk*/libexec/openjdk.jdk/Contents/Home \
    "${SDKMAN_DIR:-${HOME:-}/.sdkman}"/candidates/java/* "${HOME:-}"/.jdks/*; do
    is_jdk "$folder" && return
  done
  echo "jointly: no JDK 25 or later was found; install one, or set JAVA_HOME to its folder" >&2
  return 1
}
