# Defines build, which compiles the named modules into their target/bench folders, and sets $jdk.
# Further arguments go to Maven.
# shellcheck shell=bash disable=SC2154

# shellcheck source=config/find-jdk.sh
. "$root/config/find-jdk.sh"
find_jdk || exit 3

build() {
  local log
  if ! log=$(cd "$root" && JAVA_HOME=$jdk mvn -B -q -Dquick -Dbuild.folder=target/bench -DskipTests \
    -pl "$@" -am package 2>&1); then
    echo "$log" >&2
    exit 3
  fi
}
