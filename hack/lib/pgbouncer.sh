# shellcheck shell=bash
# PgBouncer in transaction mode, in front of every database of adp.

pgbouncer_start() {
  local port password
  start_server adp
  port=$(port_of pgbouncer)
  password=$(password_of adp)
  running pgbouncer || pgbouncer_spawn "$port" "$password"
  await pgbouncer pgbouncer_sql pgbouncer --command 'SELECT 1'
  write_properties pgbouncer type=PostgreSQL "endpoints=127.0.0.1:$port" database=marts \
    username=datamart "password=$password"
}

pgbouncer_spawn() {
  local program directory
  program=$(debian_program pgbouncer)
  directory=$(unprivileged_directory pgbouncer)
  echo "\"datamart\" \"$2\"" >"$directory/users.txt"
  cat >"$directory/pgbouncer.ini" <<INI
[databases]
* = host=127.0.0.1 port=$(port_of adp)

[pgbouncer]
listen_addr = 127.0.0.1
listen_port = $1
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users.txt
pool_mode = transaction
default_pool_size = 4
max_client_conn = 200
server_login_retry = 1
ignore_startup_parameters = extra_float_digits
INI
  hand_over "$directory" "$program"
  spawn pgbouncer TERM "$directory" "${UNPRIVILEGED[@]}" "$program" pgbouncer.ini
}

pgbouncer_sql() { psql_on "$(port_of pgbouncer)" "$(password_of adp)" "${@:2}"; }
