# shellcheck shell=bash
# The download cache, which all of a user's sandboxes share, and the versions that go into it.

if [[ -n ${DATAMART_SANDBOX_CACHE:-} ]]; then
  CACHE=$(realpath -m -- "$DATAMART_SANDBOX_CACHE")
elif ((EUID == 0)); then
  # Not root's home, which the servers that run as "nobody" cannot enter.
  CACHE=/var/cache/datamart-sandbox
else
  CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/datamart-sandbox
fi

declare -A CONDA_PACKAGES=(
  [actionlint]=actionlint=1.7.12
  [argocd]=argocd-cli=3.4.3
  [etcd]=etcd=3.4.16
  [helm]=kubernetes-helm=3.19.0
  [java]=openjdk=21.0.10
  [kube-apiserver]=kubernetes-server=1.34.3
  [kubectl]=kubernetes-client=1.34.3
  [kustomize]=kustomize=5.8.1
  [openssl]=openssl=3.6.5
  [psql]=postgresql=18.6
  [redis-server]=redis-server=8.8.0
  [shellcheck]=shellcheck=0.11.0
  [socat]=socat=1.8.1.3
  [weed]=seaweedfs=4.18
)
# The servers that DATAMART_SANDBOX_POSTGRES can name, besides that of psql.
declare -A POSTGRES_VERSIONS=([12]=12.3 [13]=13.23 [14]=14.23 [15]=15.18 [16]=16.14 [17]=17.10)
# The engine that chdb 3.4.0 ships.
CHDB_LIBRARY_VERSION=26.7.3-stable.1

open_cache() { mkdir -p "$CACHE"/{locks,logs,ports}; }

# cached ITEM INSTALLER ARGUMENT: prints the item's directory, after "INSTALLER DIRECTORY LOG ARGUMENT" has filled it.
# Conda packages cannot be moved once installed, so an install is committed by a marker, not by a rename.
cached() {
  if [[ ! -e $CACHE/$1/.complete ]]; then
    open_cache
    locked "$CACHE/locks/$2" install_item "$@" >&2
  fi
  echo "$CACHE/$1"
}

install_item() {
  local directory=$CACHE/$1 log=$CACHE/logs/$1.log
  [[ ! -e $directory/.complete ]] || return 0
  say "installing $1 into $CACHE (once)"
  rm -rf "$directory" "$log"
  "$2" "$directory" "$log" "$3" </dev/null
  touch "$directory/.complete"
}

# conda_program NAME [PACKAGE]
conda_program() {
  local package=${2:-${CONDA_PACKAGES[$1]}} directory
  directory=$(cached "${package/=/-}" install_conda_package "$package")
  echo "$directory/bin/$1"
}

postgres_program() {
  local major=${DATAMART_SANDBOX_POSTGRES:-18}
  if [[ $major == 18 ]]; then
    conda_program postgres "${CONDA_PACKAGES[psql]}"
  else
    [[ -v POSTGRES_VERSIONS[$major] ]] || die "DATAMART_SANDBOX_POSTGRES is '$major'; choose a major version from 12 to 18"
    conda_program postgres "postgresql=${POSTGRES_VERSIONS[$major]}"
  fi
}

install_conda_package() {
  local packages=("$3")
  need micromamba
  # The older builds need this package, but do not say so.
  [[ $3 != postgresql=* ]] || packages+=(tzdata)
  logged "$2" "could not install $3 from conda-forge" \
    micromamba create --yes --root-prefix "$CACHE/mamba" --prefix "$1" --override-channels --channel conda-forge "${packages[@]}"
}

chdb_library() {
  local platform directory
  case $HOSTTYPE in
    x86_64) platform=x64 ;;
    aarch64) platform=arm64 ;;
    *) die "there is no ClickHouse library for $HOSTTYPE" ;;
  esac
  directory=$(cached "chdb-$CHDB_LIBRARY_VERSION" install_npm_package "@chdb/lib-linux-$platform-gnu@$CHDB_LIBRARY_VERSION")
  echo "$directory/package/libchdb.so"
}

install_npm_package() (
  need npm
  mkdir "$1"
  cd "$1" || exit
  logged "$2" "could not download $3 with npm" npm pack "$3"
  tar -xzf ./*.tgz
  rm ./*.tgz
)

# conda-forge's Prometheus comes without it.
promtool_program() {
  local root
  root=$(debian_packages prometheus prometheus)
  echo "$root/usr/bin/promtool"
}

tool() {
  case $1 in
    kubectl | helm | psql | shellcheck | actionlint | kustomize | openssl) conda_program "$1" ;;
    promtool) type -P promtool || promtool_program ;;
    *) die "unknown tool '$1'; choose kubectl, helm, psql, shellcheck, actionlint, kustomize, promtool or openssl" ;;
  esac
}
