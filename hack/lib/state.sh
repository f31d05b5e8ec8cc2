# shellcheck shell=bash
# The state directory, and what a server keeps in it over restarts: ports, password and properties.

STATE=$(realpath -m -- "${DATAMART_SANDBOX:-$ROOT/.sandbox}")
STATE_MARKER=$STATE/.datamart-sandbox

# "down" removes the whole directory, so one that holds anything else is never taken over.
check_state_is_ours() {
  [[ ! -e $STATE || -d $STATE && -z $(ls -A "$STATE") || -e $STATE_MARKER ]] ||
    die "$STATE is neither empty nor a sandbox; set DATAMART_SANDBOX to a new directory"
}

open_state() {
  check_state_is_ours
  mkdir -p "$STATE"
  chmod 700 "$STATE"
  touch "$STATE_MARKER"
  mkdir -p "$STATE"/{locks,pids,values}
}

# remembered KEY COMMAND...: prints what the command printed the first time.
remembered() {
  [[ -s $STATE/values/$1 ]] || locked "$STATE/locks/values" remember "$@"
  printf '%s\n' "$(<"$STATE/values/$1")"
}

remember() {
  local file=$STATE/values/$1 value
  [[ ! -s $file ]] || return 0
  value=$("${@:2}")
  write_file "$file" <<<"$value"
}

password_of() { remembered "$1.password" random_password; }

random_password() { od -An -N16 -tx1 /dev/urandom | tr -d ' \n'; }

port_of() { remembered "$1.port" reserve_port; }

# A stopped server must find its port free again. So ports lie below the range that the kernel gives to outgoing
# connections, and each is reserved in the cache by a link that dangles once its sandbox is gone.
reserve_port() {
  open_cache
  locked "$CACHE/locks/ports" reserve_free_port
}

reserve_free_port() {
  local attempt port
  for ((attempt = 0; attempt < 1000; attempt++)); do
    port=$((20000 + RANDOM % 12000))
    [[ ! -e $CACHE/ports/$port ]] || continue
    ! grep -qsE "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$port") " /proc/net/tcp /proc/net/tcp6 || continue
    ln -sfn "$STATE_MARKER" "$CACHE/ports/$port"
    echo "$port"
    return
  done
  die "found no free port between 20000 and 31999"
}

release_ports() {
  local file
  for file in "$STATE"/values/*.port; do
    file=$CACHE/ports/$(<"$file")
    [[ ! $file -ef $STATE_MARKER ]] || rm -f "$file"
  done
}

# write_properties NAME KEY=VALUE...
write_properties() {
  local name=$1
  shift
  printf '%s\n' "${@//\\/\\\\}" | write_file "$STATE/$name.properties"
}

# property NAME KEY: prints nothing for an absent key.
property() { sed -n "s/^$2=//p" "$STATE/$1.properties"; }

# Whether a server made now waits for the disk. Only a crash of the whole machine can tell.
durable() { [[ ${DATAMART_SANDBOX_FSYNC:-on} != off ]]; }
