# shellcheck shell=bash
# "up" and "env": from a fresh checkout to sample tables with rows, and a shell that can look at them.

DATASOURCES=(adp adp-cold adqm adg lake)
SAMPLES_TIMEOUT_SECONDS=180

up() {
  local name
  need_java mvn micromamba npm python3 curl flock setsid
  open_state
  locked "$STATE/locks/build" operator_build
  for name in kube "${DATASOURCES[@]}"; do
    start_server "$name"
  done
  operator_has_current_build || halt_server stop_process operator
  start_server operator
  for name in "${DATASOURCES[@]}"; do
    datasource_manifest default "$name" | kube_apply --filename - >/dev/null
  done
  apply_samples
  fill_samples
  admin_kubectl get --namespace default datasources,logicaltables,snapshottables,proxytables,materializedviews
  suggest
}

suggest() {
  local first
  # The moment of the first load, whose rows later ones corrected.
  first=$(run_sql adp "SELECT min(time) AT TIME ZONE 'UTC' FROM bikes.trips_commits")
  cat <<TEXT

The sandbox is up. Try:

  eval "\$(hack/sandbox env)"
  psql service=adp -c 'TABLE bikes.trips'                  # the rows now
  psql service=adp -c "SELECT * FROM bikes.trips_as_of('$first+00')"   # before the corrections
  psql service=adp -c 'TABLE bikes.trips_history_adp'      # replaced versions, cooled
  psql service=adp-cold -c 'TABLE bikes.tariffs_history_adp'   # cooled to another server
  hack/sandbox sql adqm 'SELECT * FROM bikes.trips'        # the same rows on ClickHouse
  datamart load trips config/samples/rows/trips.csv        # one more commit, to three datasources
  datamart check trips                                     # do they agree?
  kubectl edit logicaltable trips                          # add a column, then look again
  hack/sandbox down

docs/tutorial.md builds a mart of your own.
TEXT
}

# datasource_manifest NAMESPACE NAME
datasource_manifest() {
  local namespace=$1 name=$2 server
  server=$(server_called "$name")
  cat <<YAML
apiVersion: v1
kind: Secret
metadata: {name: $name, namespace: $namespace}
stringData:
  username: "$(property "$server" username)"
  password: "$(property "$server" password)"
---
apiVersion: schema.datamart.dev/v1alpha1
kind: Datasource
metadata: {name: $name, namespace: $namespace}
spec:
  type: $(property "$server" type)
  endpoints: ["$(property "$server" endpoints | sed 's/,/", "/g')"]
  credentials: {secretName: $name}
  tls: {mode: Disable}
YAML
  property "$server" database | sed 's/.*/  database: &/'
  property "$server" bucket | sed 's/.*/  s3: {bucket: &}/'
  property "$server" cluster | sed 's/.*/  clickhouse: {cluster: &}/'
}

apply_samples() {
  local applied resources
  say "applying config/samples and waiting until they are Ready"
  applied=$(kube_apply --namespace default --kustomize "$ROOT/config/samples" --output name)
  mapfile -t resources <<<"$applied"
  resources+=("${DATASOURCES[@]/#/datasource.schema.datamart.dev/}")
  await_ready "${resources[@]}" && return
  admin_kubectl get --namespace default "${resources[@]}" --output \
    'jsonpath={range .items[*]}{.kind}/{.metadata.name}: {.status.conditions[?(@.type=="Ready")].message}{"\n"}{end}' >&2
  die_with_log "$STATE/operator.log" "the samples did not all turn Ready"
}

# await_ready RESOURCE...: Ready for the spec just applied, not for an earlier one.
await_ready() {
  local deadline=$((SECONDS + SAMPLES_TIMEOUT_SECONDS)) states
  while ((SECONDS < deadline)) && running operator; do
    states=$(admin_kubectl get --namespace default "$@" --output \
      'jsonpath={range .items[*]}{.metadata.generation} {.status.observedGeneration} {.status.conditions[?(@.type=="Ready")].status}{"\n"}{end}') || return
    grep -qvxE '([0-9]+) \1 True' <<<"$states" || return 0
    sleep 1
  done
  return 1
}

# Only a table that has no rows is loaded, so that a second "up" leaves the user's changes alone.
fill_samples() {
  local table cooling=()
  if is_empty adp trips_actual; then
    load_sample trips trips.csv
    load_sample trips trips-corrected.csv
    load_sample trips trips-cancelled.csv --delete
    cooling+=(trips:adp)
  fi
  if is_empty adp tariffs_actual; then
    load_sample tariffs tariffs.csv
    load_sample tariffs tariffs-raised.csv --replace
    cooling+=(tariffs:adp-cold)
  fi
  if is_empty adp stations_actual; then load_sample stations stations.csv; fi
  if is_empty adp repairs; then load_sample repairs repairs.csv; fi
  for table in "${cooling[@]}"; do
    cool_sample "${table%:*}" "${table#*:}"
  done
}

# is_empty DATASOURCE TABLE
is_empty() {
  local rows
  rows=$(run_sql "$1" "SELECT count(*) FROM bikes.$2") || die "cannot read bikes.$2 on $1"
  ((rows == 0))
}

# load_sample TABLE FILE [OPTION...]
load_sample() (
  say "datamart load $1 config/samples/rows/${*:2}"
  unset "${!KUBERNETES_@}"
  "$ROOT/bin/datamart" load "$1" "$ROOT/config/samples/rows/$2" "${@:3}" --timeout "${SAMPLES_TIMEOUT_SECONDS}s" \
    --kubeconfig "$STATE/kubeconfig" --namespace default >&2
)

# cool_sample TABLE DATASOURCE: runs its rule now, instead of at the next full minute, until that datasource has cold rows.
cool_sample() {
  local deadline=$((SECONDS + SAMPLES_TIMEOUT_SECONDS))
  say "cooling the replaced versions of $1 to $2"
  while is_empty "$2" "$1_history_adp"; do
    ((SECONDS < deadline)) || die_with_log "$STATE/operator.log" "no version of $1 was cooled"
    admin_kubectl annotate --namespace default --overwrite logicaltable "$1" \
      "schema.datamart.dev/run-retention=$(date +%s)" >/dev/null
    sleep 1
  done
}

# Creates a namespace with the Datasources of the manual, and a kubeconfig whose current namespace it is.
open_namespace() {
  local namespace=$1 name
  admin_kubectl create namespace "$namespace" --dry-run=client --output yaml | kube_apply --filename - >/dev/null
  for name in postgres archive clickhouse tarantool lake; do
    [[ ! -e $STATE/$(server_called "$name").properties ]] || { echo --- && datasource_manifest "$namespace" "$name"; }
  done | kube_apply --filename - >/dev/null
  cp "$STATE/kubeconfig" "$STATE/kubeconfig-$namespace"
  admin_kubectl --kubeconfig "$STATE/kubeconfig-$namespace" config set-context --current --namespace "$namespace" >/dev/null
}

# print_environment [NAMESPACE]
print_environment() {
  local name program
  [[ -e $STATE/kubeconfig ]] || die "there is no sandbox in $STATE; run: hack/sandbox up"
  mkdir -p "$STATE/bin"
  for name in kubectl helm psql; do
    program=$(tool "$name")
    ln -sfn "$program" "$STATE/bin/$name"
  done
  ln -sfn "$ROOT/hack/sandbox" "$STATE/bin/sandbox"
  postgres_services | write_file "$STATE/pg_service.conf"
  (($# == 0)) || open_namespace "$1"
  printf 'export KUBECONFIG=%q\n' "$STATE/kubeconfig${1:+-$1}"
  printf 'export PGSERVICEFILE=%q\n' "$STATE/pg_service.conf"
  printf "export PATH=%q:%q:\"\$PATH\"\n" "$STATE/bin" "$ROOT/bin"
}

postgres_services() {
  local service name endpoint
  for service in adp adp-cold pgbouncer postgres archive; do
    name=$(server_called "$service")
    [[ -e $STATE/$name.properties ]] || continue
    endpoint=$(property "$name" endpoints)
    printf '%s\n' "[$service]" "host=${endpoint%:*}" "port=${endpoint#*:}" "dbname=$(property "$name" database)" \
      "user=$(property "$name" username)" "password=$(property "$name" password)"
  done
}
