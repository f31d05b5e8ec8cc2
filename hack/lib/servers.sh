# shellcheck shell=bash
# From a server's name to its kind. The file of each kind defines KIND_start NAME and, for a DBMS, KIND_sql NAME.

kind_of() {
  case $1 in
    kube | pgbouncer | argocd) echo "$1" ;;
    operator | operator-[1-9]) echo operator ;;
    lake) echo s3 ;;
    adp | adp-cold) echo postgres ;;
    adqm | adqm-[01]) echo clickhouse ;;
    adg | adg-[01]) echo tarantool ;;
    *) die "unknown server '$1'; choose kube, argocd, adp, adp-cold, pgbouncer, adqm, adqm-0, adqm-1, adg, adg-0, adg-1, lake, operator or operator-1 to -9" ;;
  esac
}

# processes_of NAME: in the order in which they stop.
processes_of() {
  case $1 in
    kube) echo kube-apiserver etcd ;;
    argocd) echo argocd argocd-relay ;;
    adqm | adg) echo "$1-1 $1-0" ;;
    *) echo "$1" ;;
  esac
}

# The nodes of a datasource share its lock.
lock_of() { echo "$STATE/locks/${1%-[01]}"; }

start_server() {
  local kind
  kind=$(kind_of "$1")
  open_state
  locked "$(lock_of "$1")" "${kind}_start" "$1"
}

# halt_server ACTION NAME: the action, such as stop_process, is called for each of its processes.
halt_server() {
  local process
  kind_of "$2" >/dev/null
  [[ -e $STATE_MARKER ]] || return 0
  for process in $(processes_of "$2"); do
    locked "$(lock_of "$2")" "$1" "$process"
  done
}

# Prints the server that has this name in the manual, or else the name itself.
server_called() {
  case $1 in
    postgres) echo adp ;;
    archive) echo adp-cold ;;
    clickhouse) echo adqm ;;
    tarantool) echo adg ;;
    *) echo "$1" ;;
  esac
}

run_sql() {
  local name text=$2 kind
  name=$(server_called "$1")
  kind=$(kind_of "$name")
  declare -F "${kind}_sql" >/dev/null || die "$name takes no SQL"
  [[ $name != adqm && $name != adg ]] || name=$name-0
  running "$name" || die "$name is not running; run: hack/sandbox start $name"
  if [[ $text == - ]]; then
    "${kind}_sql" "$name"
  else
    "${kind}_sql" "$name" <<<"$text"
  fi
}

down() {
  local name
  check_state_is_ours
  [[ -e $STATE_MARKER ]] || return 0
  for name in argocd operator operator-{1..9} kube pgbouncer adqm adg lake; do
    halt_server kill_process "$name"
  done
  # A killed PostgreSQL would leave its shared memory segment behind.
  halt_server stop_process adp
  halt_server stop_process adp-cold
  s3_remove_sockets
  release_ports
  remove_unprivileged_directories
  rm -rf "$STATE"
  say "stopped everything and removed $STATE"
}

# loopback_curl ARGUMENT...: curl without the user's configuration or proxy.
loopback_curl() { curl --disable --silent --show-error --noproxy '*' "$@"; }
