# shellcheck shell=bash
# "up" and "env": from a fresh checkout to sample tables, and a shell that can look at them.

DATASOURCES=(adp adp-cold adqm adg)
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
    datasource_manifest "$name" | kube_apply --filename - >/dev/null
  done
  apply_samples
  print_environment >/dev/null
  admin_kubectl get datamart
  cat <<'TEXT'

The sandbox is up. Try:

  eval "$(hack/sandbox env)"
  kubectl describe logicaltable trips
  psql service=adp -c '\dt bikes.*'
  hack/sandbox sql adqm 'SHOW TABLES FROM bikes'
  kubectl edit logicaltable trips      # add a column, then look again
  hack/sandbox down
TEXT
}

datasource_manifest() {
  local name=$1 type
  type=$(property "$name" type)
  cat <<YAML
apiVersion: v1
kind: Secret
metadata: {name: $name, namespace: default}
stringData:
  username: "$(property "$name" username)"
  password: "$(property "$name" password)"
---
apiVersion: schema.datamart.dev/v1alpha1
kind: Datasource
metadata: {name: $name, namespace: default}
spec:
  type: $type
  endpoints: ["$(property "$name" endpoints | sed 's/,/", "/g')"]
  credentials: {secretName: $name}
YAML
  property "$name" database | sed 's/.*/  database: &/'
  property "$name" cluster | sed 's/.*/  clickhouse: {cluster: &}/'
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

print_environment() {
  local name program
  [[ -e $STATE/kubeconfig ]] || die "there is no sandbox in $STATE; run: hack/sandbox up"
  mkdir -p "$STATE/bin"
  for name in kubectl helm psql; do
    program=$(tool "$name")
    ln -sfn "$program" "$STATE/bin/$name"
  done
  postgres_services | write_file "$STATE/pg_service.conf"
  printf 'export KUBECONFIG=%q\n' "$STATE/kubeconfig"
  printf 'export PGSERVICEFILE=%q\n' "$STATE/pg_service.conf"
  printf "export PATH=%q:%q:\"\$PATH\"\n" "$STATE/bin" "$ROOT/bin"
}

postgres_services() {
  local name endpoint
  for name in adp adp-cold pgbouncer; do
    [[ -e $STATE/$name.properties ]] || continue
    endpoint=$(property "$name" endpoints)
    printf '%s\n' "[$name]" "host=${endpoint%:*}" "port=${endpoint#*:}" "dbname=$(property "$name" database)" \
      "user=$(property "$name" username)" "password=$(property "$name" password)"
  done
}
