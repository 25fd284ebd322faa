#!/usr/bin/env bash
# Installs the committed sources as a stranger would, and uses the jars and the archive outside the
# checkout. It writes only to a temporary folder. Arguments go to `mvn install`.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck source=config/find-jdk.sh
. "$root/config/find-jdk.sh"
find_jdk javac || exit 3
export JAVA_HOME=$jdk
unset JOINTLY_BACKEND JOINTLY_JAVA_OPTS SPARK_HOME

work=$(cd -P "$(mktemp -d)" && pwd)
trap 'chmod -R u+w "$work" && rm -rf "$work"' EXIT
cd "$work"

fail() {
  echo "packages: $1" >&2
  exit 1
}

step() { echo "packages: $1 (at $SECONDS s)"; }

maven() {
  mvn -B -ntp -Dmaven.repo.local="$work/repository" "$@" >"$work/maven.log" 2>&1 ||
    { tail -n 60 "$work/maven.log" >&2 && fail "mvn $* failed"; }
}

# Runs a command, which must exit with the given status, print the text, and be silent on stderr.
answers() {
  local wanted=$1 text=$2 status=0
  shift 2
  "$@" >"$work/out" 2>"$work/err" || status=$?
  if ((status != wanted)) || ! grep -qF -- "$text" "$work/out" ||
    grep -qv '^WARNING: Using incubator modules' "$work/err"; then
    cat "$work/out" "$work/err" >&2
    fail "$* exited with $status, but should give $wanted and '$text'"
  fi
}

holds() { unzip -Z1 "$1" "$2" >/dev/null 2>&1 || fail "$1 has no $2"; }

install_from_a_clone() {
  git -c advice.detachedHead=false clone --quiet --depth 1 "file://$root" "a clone"
  # Links to the user's third-party jars save the download. Maven's own records are left out, so it
  # never writes through a link.
  mkdir repository
  if [[ -d $HOME/.m2/repository ]]; then
    cp -Rs "$HOME/.m2/repository/." repository
    find repository -type l ! -name '*.jar' ! -name '*.pom' -delete
    rm -rf repository/dev/jointly
  fi
  (cd "a clone" && maven install -DskipTests -Dmaven.test.skip -P '!lint' "$@")
  version=$(ls repository/dev/jointly/jointly-archive/*/*.zip)
  version=$(basename "${version%/*}")
}

jar_of() { echo "$work/repository/dev/jointly/$1/$version/$1-$version${2:-}.jar"; }

check_the_jars() {
  local pair
  for pair in jointly:dev.jointly jointly-{kernels,engine,cuda,report,nd4j,spark}; do
    local artifact=${pair%:*} module=${pair#*:}
    holds "$(jar_of "$artifact" -sources)" '*.java'
    holds "$(jar_of "$artifact" -javadoc)" index.html
    answers 0 "Automatic-Module-Name: ${module/jointly-/dev.jointly.}" \
      unzip -p "$(jar_of "$artifact")" META-INF/MANIFEST.MF
  done
  local exported documented
  for artifact in jointly jointly-{kernels,engine,report}; do
    exported=$("$jdk/bin/jar" --describe-module --file "$(jar_of "$artifact")" |
      sed -n 's/^exports //p' | sort)
    documented=$(unzip -p "$(jar_of "$artifact" -javadoc)" element-list | sort)
    [[ -n $exported && $exported != *internal* ]] || fail "$artifact exports '$exported'"
    [[ $documented == "$exported" ]] ||
      fail "$artifact exports '$exported', but its Javadoc lists '$documented'"
  done
}

run_a_consumer() {
  cp -R "a clone/verification/consumer" "a consumer"
  cp -R "a clone/examples" "some models"
  mv "a clone/archive/target/jointly-$version".{zip,tar.gz} .
  rm -rf "a clone"
  (cd "a consumer" && maven -Djointly.version="$version" compile dependency:copy-dependencies)
  local classes="a consumer/target/classes" jars="a consumer/target/dependency"
  if find "$jars" -type f | sed 's|.*/||' |
    grep -Ei 'cli-|picocli|report|jsoup|jfree|cuda|nd4j|javacpp|spark|scala'; then
    fail "the core library pulls in the jars above"
  fi
  answers 0 "Z = 5.0 on simd" "$jdk/bin/java" --add-modules jdk.incubator.vector \
    -cp "$classes:$jars/*" example.Consumer "some models"
  # Here the libraries and the vector module must resolve by themselves.
  answers 0 "Z = 5.0 on simd" "$jdk/bin/java" -p "$classes:$jars" -m example/example.Consumer \
    "some models"
}

unpack_the_archives() {
  mkdir "Program Files (é)" "from zip" "my links" "my work"
  tar -xzf "jointly-$version.tar.gz" -C "Program Files (é)"
  unzip -q "jointly-$version.zip" -d "from zip"
  diff -r "Program Files (é)" "from zip" || fail "the zip and the tar differ"
  home="$work/Program Files (é)/jointly-$version"
  chmod -R a-w "$home"
  touch unpacked
  ln -s "../Program Files (é)/jointly-$version/bin/jointly" "my links/first"
  ln -s "$work/my links/first" "my links/jointly"

  local file folder
  for file in LICENSE README.md docs/install.md lib/spark/jointly-spark.jar \
    licenses/commons-numbers-gamma/META-INF/LICENSE; do
    [[ -s $home/$file ]] || fail "the archive has no $file"
  done
  ! grep -qv $'\r$' "$home/bin/jointly.cmd" || fail "jointly.cmd has a line without CRLF"
  local named
  named=$(grep -oE '  [a-z]+(\.[a-z]+)*' "$home/THIRD-PARTY.txt" | tr -d ' ' | paste -sd'|')
  folder=$(unzip -Z1 "$home/lib/jointly.jar" '*.class' | sed 's|^META-INF/versions/[0-9]*/||' |
    { grep -vE "^(dev/jointly|$named)/" || true; } | sed -n 1p)
  [[ -z $folder ]] || fail "THIRD-PARTY.txt does not name the library of $folder"
}

run_the_archive() {
  export XDG_CACHE_HOME="$work/my cache" PATH="$work/my links:$PATH"
  local cache=$XDG_CACHE_HOME/jointly/start$home/lib$jdk models=$home/examples
  cd "my work"
  # With no folder for a cache, and through the zip's launcher.
  answers 0 1.609437912 env -u HOME -u XDG_CACHE_HOME \
    "$work/from zip/jointly-$version/bin/jointly" logz "$models/commute.yaml"

  # Launchers that start together answer at once, and one of them has the cache made.
  jointly logz "$models/commute.yaml" >"other answer" 2>&1 &
  answers 1 incompatible jointly check "$models/conflict-square.yaml" --json
  wait $! || fail "a second launcher failed: $(<"other answer")"
  local tries
  for ((tries = 0; tries < 50; tries++)); do
    [[ ! -L $cache/lock && ! -f $cache/jar-time ]] || break
    sleep 0.1
  done
  [[ -L $cache/lock || -f $cache/jar-time ]] || fail "the first run did not start on the cache"
  jointly --build-cache

  # The cache was made with another collector, and Java's own status is never a verdict.
  answers 0 1.609437912 env JOINTLY_JAVA_OPTS=-XX:+UseG1GC jointly logz "$models/commute.yaml"
  answers 0 1.609437912 env JOINTLY_JAVA_OPTS=-Xshare:off jointly logz "$models/commute.yaml"
  answers 3 "could not start" env JOINTLY_JAVA_OPTS=-Xmx1k sh -c 'jointly --version 2>&1'

  # This option makes the JVM fail unless it uses the cache.
  export JOINTLY_JAVA_OPTS=-XX:AOTMode=on
  answers 0 "fixed model.yaml" \
    jointly repair "$models/conflict-square.yaml" --order harvest -o "fixed model.yaml" --json
  answers 0 '"marginals"' jointly marginals "fixed model.yaml" --report "a page.html" --json
  [[ -s "a page.html" ]] || fail "marginals wrote no page"
  answers 0 "on the simd backend" jointly logz "$models/field.yaml" --backend simd
  [[ -z $(find "$home" -newer "$work/unpacked") ]] || fail "a run wrote to the installed folder"

  # Another jar, even an older one, must not run on this cache. The lock keeps it from being remade.
  ln -s $$ "$cache/lock"
  JOINTLY_JAVA_OPTS=-XX:+PrintCommandLineFlags
  jointly --version >current 2>&1
  touch -t 200001010000 "$home/lib/jointly.jar"
  jointly --version >stale 2>&1
  grep -q AOTCache current || fail "the cache is not used"
  ! grep -q AOTCache stale || fail "a stale cache is used"
}

step "clone and install"
install_from_a_clone "$@"
check_the_jars
step "a consumer, on the class path and on the module path"
run_a_consumer
step "the archive"
unpack_the_archives
run_the_archive
step "passed"
