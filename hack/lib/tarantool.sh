# shellcheck shell=bash
# Tarantool: adg-0 is writable, and adg-1 is its read-only replica.

tarantool_start() {
  local snapshots=("$STATE"/adg-1/*.snap)
  # A new replica copies the writable instance; later it starts without it.
  [[ $1 == adg-1 && ${#snapshots[@]} -gt 0 ]] || tarantool_start_instance adg-0
  [[ $1 == adg-0 ]] || tarantool_start_instance adg-1 "127.0.0.1:$(port_of adg-0)"
  [[ $1 != adg ]] || tarantool_properties adg "127.0.0.1:$(port_of adg-0),127.0.0.1:$(port_of adg-1)"
}

# tarantool_start_instance NAME [ADDRESS_TO_REPLICATE]
tarantool_start_instance() {
  local name=$1 program address
  program=$(debian_program tarantool)
  address=127.0.0.1:$(port_of "$name")
  if ! running "$name"; then
    mkdir -p "$STATE/$name"
    SANDBOX_PASSWORD=$(password_of adg) \
      spawn "$name" TERM "$STATE/$name" "$program" "$ROOT/hack/lib/tarantool-server.lua" "$address" "${@:2}"
  fi
  await "$name" tarantool_answers "$name"
  tarantool_properties "$name" "$address"
}

tarantool_properties() {
  write_properties "$1" type=Tarantool "endpoints=$2" username=datamart "password=$(password_of adg)"
}

tarantool_answers() { tarantool_sql "$1" <<<"assert(box.info.status == 'running', box.info.status)"; }

tarantool_sql() {
  local program
  program=$(debian_program tarantool)
  SANDBOX_PASSWORD=$(password_of adg) "$program" "$ROOT/hack/lib/tarantool-client.lua" "127.0.0.1:$(port_of "$1")"
}
