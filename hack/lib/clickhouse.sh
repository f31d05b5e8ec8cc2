# shellcheck shell=bash
# Two ClickHouse nodes, each one shard of the cluster "marts".

clickhouse_start() {
  local nodes node login
  need curl
  nodes=$(processes_of "$1")
  login=(type=ClickHouse username=datamart "password=$(password_of adqm)")
  for node in $nodes; do
    running "$node" || clickhouse_spawn "$node"
  done
  for node in $nodes; do
    await "$node" clickhouse_answers "$node"
    write_properties "$node" "${login[@]}" cluster=marts "endpoints=127.0.0.1:$(port_of "$node")"
  done
  [[ $1 != adqm ]] ||
    write_properties adqm "${login[@]}" cluster=marts "endpoints=127.0.0.1:$(port_of adqm-0),127.0.0.1:$(port_of adqm-1)"
}

clickhouse_spawn() {
  local node=$1 directory=$STATE/$1 library preload=''
  need python3
  library=$(chdb_library)
  # The operator's tables ask for fsync themselves, which no setting of the server overrides.
  durable || preload=$(eatmydata_library)
  mkdir -p "$directory/data"
  clickhouse_config "$node" >"$directory/config.xml"
  clickhouse_users >"$directory/users.xml"
  spawn "$node" TERM "$directory" env "LD_PRELOAD=$preload" python3 -I "$ROOT/hack/lib/clickhouse-server.py" "$library" \
    --config-file "$directory/config.xml" --path "$directory/data" --log-level warning \
    --listen_host 127.0.0.1 --http_port "$(port_of "$node")" --tcp_port "$(port_of "$node-native")"
}

clickhouse_config() {
  cat <<XML
<clickhouse>
  <logger><level>warning</level><console>true</console></logger>
  <timezone>UTC</timezone>
  <!-- clickhouse-local has 2, so that with many tables a mutation waits seconds for its turn. -->
  <background_schedule_pool_size>16</background_schedule_pool_size>
  <users_config>users.xml</users_config>
  <macros><shard>${1#adqm-}</shard><replica>$1</replica></macros>
  <remote_servers>
    <marts>
      $(clickhouse_shard adqm-0)
      $(clickhouse_shard adqm-1)
    </marts>
    <sealed>
      <secret>$(password_of adqm)</secret>
      $(clickhouse_shard adqm-0 | sed 's|<user>.*</password>||')
      $(clickhouse_shard adqm-1 | sed 's|<user>.*</password>||')
    </sealed>
    <single>$(clickhouse_shard adqm-0)</single>
    <mirrored><shard>$(clickhouse_replica adqm-0)$(clickhouse_replica adqm-1)</shard></mirrored>
  </remote_servers>
</clickhouse>
XML
}

clickhouse_shard() { echo "<shard>$(clickhouse_replica "$1")</shard>"; }

clickhouse_replica() {
  echo "<replica><host>127.0.0.1</host><port>$(port_of "$1-native")</port>" \
    "<user>datamart</user><password>$(password_of adqm)</password></replica>"
}

# clickhouse-local itself logs in as "default", without a password, so that user may do no more than serve.
# The password of "odd" holds what a URL, a form or SQL would have to escape. No user can be granted anything later,
# so "reader" has from the start what a table's access gives on a cluster with a secret, and "auditor" and "planner"
# what docs/reference/security.md lists for the commands. The small statements of tests cost less on one thread.
clickhouse_users() {
  cat <<XML
<clickhouse>
  <profiles>
    <default>
      $(durable || echo '<max_threads>1</max_threads>')
      <compatibility>${DATAMART_SANDBOX_CLICKHOUSE_COMPATIBILITY:-}</compatibility>
    </default>
  </profiles>
  <users>
    <default>
      <password/>
      <grants>
        <query>GRANT SYSTEM LISTEN ON *.*</query>
        <query>GRANT SELECT ON system.numbers</query>
      </grants>
    </default>
    <datamart><password>$(password_of adqm)</password></datamart>
    <odd><password>p@ s:/?#%+=&amp;'</password></odd>
    <reader>
      <password>$(password_of adqm)</password>
      <grants>
        <query>GRANT SELECT ON shown.sales</query>
        <query>GRANT SELECT ON shown.sales_as_of</query>
        <query>GRANT SELECT ON shown.sales_actual_shard</query>
        <query>GRANT SELECT ON shown.recent</query>
        <query>GRANT SELECT ON shown.recent_shard</query>
        <query>GRANT SELECT ON shown._datamart_even_sales</query>
        <query>GRANT SELECT ON shown._datamart_odd_sales</query>
        <query>GRANT SELECT ON shown.fast</query>
        <query>GRANT SELECT ON shown.fast_shard</query>
        <query>GRANT SELECT ON shown._datamart_even_fast</query>
        <query>GRANT SELECT ON shown._datamart_odd_fast</query>
        <query>GRANT SELECT ON shown.filtered</query>
        <query>GRANT SELECT ON shown._datamart_even_filtered</query>
        <query>GRANT SELECT ON shown._datamart_odd_filtered</query>
      </grants>
      <databases><shown><filtered><filter>id = 1</filter></filtered></shown></databases>
    </reader>
    <auditor>
      <password>$(password_of adqm)</password>
      <grants>
        <query>GRANT SELECT ON audited.*</query>
        <query>GRANT REMOTE, CREATE TEMPORARY TABLE ON *.*</query>
      </grants>
    </auditor>
    <planner>
      <password>$(password_of adqm)</password>
      <grants>
        <query>GRANT SELECT ON audited.*</query>
        <query>GRANT SELECT ON system.*</query>
        <query>GRANT SHOW USERS, SHOW ROLES, SHOW ROW POLICIES ON *.*</query>
      </grants>
    </planner>
  </users>
</clickhouse>
XML
}

clickhouse_answers() { clickhouse_sql "$1" --max-time 5 <<<'SELECT 1'; }

# clickhouse_sql NODE [CURL_OPTION...]: one statement, as HTTP allows. The server holds the answer back until the
# query ends, so that the status is true.
clickhouse_sql() (
  answer=$(mktemp "$STATE/answer.XXXXXX")
  trap 'rm -f "$answer"' EXIT
  status=$(loopback_curl --data-binary @- --output "$answer" --write-out '%{http_code}' "${@:2}" \
    --config <(echo "user = datamart:$(password_of adqm)") \
    "http://127.0.0.1:$(port_of "$1")/?wait_end_of_query=1&default_format=TabSeparatedRaw") || exit
  [[ $status == 200 ]] || die "$(<"$answer")"
  cat "$answer"
)
