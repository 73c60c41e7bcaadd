# shellcheck shell=bash
# Sourced by the other scripts: finds the programs they need, and installs them where it may.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/hopline

# Debian keeps servers in sbin, which is not on an ordinary user's PATH.
export PATH=$PATH:/usr/local/sbin:/usr/sbin

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

say() { echo "${0##*/}: $*" >&2; }

have() { command -v "$1" >/dev/null; }

can_install() { ((EUID == 0)) && have apt-get; }

# install_packages PACKAGE... installs Debian packages as root, and otherwise exits with the
# command that would.
install_packages() {
  (($#)) || return 0
  can_install || die "some programs are missing. On Debian or Ubuntu, install them with:
  sudo apt-get install $*"
  say "installing $*"
  local log
  log=$(mktemp)
  if ! {
    apt-get -o DPkg::Lock::Timeout=120 update &&
      DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=120 install -y --no-install-recommends "$@"
  } >"$log" 2>&1 </dev/null; then
    tail -n 20 "$log" >&2
    die "could not install $*"
  fi
  rm -f "$log"
}

# need PROGRAM=PACKAGE... installs the package of each program that is not on PATH.
need() {
  local pair missing=()
  for pair; do
    have "${pair%%=*}" || missing+=("${pair#*=}")
  done
  install_packages ${missing[@]+"${missing[@]}"}
}

# conda_prefix NAME PACKAGE=VERSION... keeps conda-forge packages in $cache/NAME.
conda_prefix() {
  local prefix=$cache/$1 spec verb=create
  shift
  for spec; do
    compgen -G "$prefix/conda-meta/${spec/=/-}-*.json" >/dev/null && continue
    have micromamba || die "micromamba is needed to install $* from conda-forge: see https://mamba.readthedocs.io"
    say "installing $* into $prefix"
    [[ -d $prefix/conda-meta ]] && verb=install
    micromamba "$verb" --quiet --yes --prefix "$prefix" --channel conda-forge "$@" >&2 ||
      die "could not install $*"
    return
  done
}

# oidc_provider builds the OpenID providers that the tests sign in at, once for each version of
# their source, and links them into $cache/testing/bin.
oidc_provider() {
  local source=$root/scripts/lib/provider built
  built=$cache/oidc-provider-$(cat "$source"/* | cksum | cut -d' ' -f1)
  [[ -x $built ]] || GOWORK=off CGO_ENABLED=0 go build -C "$source" -o "$built" . || die "could not build $source"
  ln -sf "$built" "$cache/testing/bin/oidc-provider"
}

# install_pebble builds Let's Encrypt's test authority and its DNS server into $pebble, once.
pebble=$cache/pebble-v2.10.3
install_pebble() {
  [[ -x $pebble/pebble && -x $pebble/pebble-challtestsrv ]] && return
  say "building Pebble into $pebble"
  GOWORK=off CGO_ENABLED=0 GOBIN=$pebble go install "github.com/letsencrypt/pebble/v2/cmd/...@${pebble##*-}" ||
    die "could not build Pebble"
}

# install_clients puts Shlink's SDK, two clients of YOURLS and axe-core into $clients, once for each list of versions.
clients=$cache/clients
install_clients() {
  local npm=(@shlinkio/shlink-js-sdk@3.2.1 axe-core@4.14.1)
  local pypi=(yourls==1.2.3 pyourls3==1.0.1 requests==2.32.5 represent==2.2.0 logbook==1.10.1)
  conda_prefix clients/node nodejs=22.22.3
  grep -qsxF "${npm[*]} ${pypi[*]}" "$clients/installed" && return
  say "installing ${npm[*]} ${pypi[*]} into $clients"
  PATH=$clients/node/bin:$PATH npm install --prefix "$clients" --loglevel error --ignore-scripts --no-audit --no-fund "${npm[@]}" >&2 ||
    die "could not install ${npm[*]}"
  python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
  python3 -m venv "$clients/python"
  "$clients/python/bin/pip" install --quiet "${pypi[@]}" || die "could not install ${pypi[*]}"
  echo "${npm[*]} ${pypi[*]}" >"$clients/installed"
}

# install_test_programs gets what a few tests need and the system's packages lack.
install_test_programs() {
  conda_prefix testing grpcurl=1.9.3 mailpit=1.30.1
  if [[ ! -x $cache/python/bin/openapi-python-client ]]; then
    python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
    python3 -m venv "$cache/python"
    "$cache/python/bin/pip" install --quiet openapi-python-client==0.29.1
  fi
  install_clients
  oidc_provider
  install_pebble
}

# kafka_jars prints the folder that holds the broker's jars, resolving them on first use.
kafka_jars() {
  local pom=$root/scripts/lib/kafka-pom.xml jars partial
  jars=$cache/kafka-$(cksum <"$pom" | cut -d' ' -f1)
  if [[ ! -d $jars ]]; then
    need mvn=maven
    say "resolving Kafka's jars into $jars"
    mkdir -p "$cache"
    partial=$(mktemp -d "$jars.XXXXXX")
    if ! mvn --quiet --batch-mode --file "$pom" -DincludeScope=runtime -DoutputDirectory="$partial" \
      org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies >&2; then
      rm -rf "$partial"
      die "Maven could not resolve Kafka"
    fi
    if [[ -d $jars ]]; then rm -rf "$partial"; else mv "$partial" "$jars"; fi
  fi
  echo "$jars"
}
