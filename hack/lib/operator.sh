# shellcheck shell=bash
# The operator, under its ServiceAccount and from a copy of the build, so that a rebuild does not disturb it.

BUILD=$ROOT/target/quarkus-app
JAVA=${JAVA_HOME:+$JAVA_HOME/bin/}java

need_java() {
  [[ -z ${JAVA_HOME:-} || -x $JAVA ]] || die "JAVA_HOME is $JAVA_HOME, which has no bin/java; unset it or name a JDK"
  need "$JAVA" "$@"
}

# Maven's output differs from run to run, so an unchanged checkout is not built again.
operator_build() (
  cd "$ROOT" || exit
  [[ ! -e $BUILD/quarkus-run.jar || -n $(find pom.xml src/main -newer "$BUILD/quarkus-run.jar" -print -quit) ]] || return 0
  need_java mvn
  say "building the operator (the first build also downloads its libraries)"
  logged "$STATE/build.log" "the build failed" mvn --batch-mode -q -DskipTests -Pfast package
)

operator_has_current_build() { diff --recursive --brief "$BUILD" "$STATE/operator/app" >/dev/null 2>&1; }

operator_start() {
  local port
  need_java curl
  start_server kube
  port=$(port_of operator)
  if ! running operator; then
    [[ -e $BUILD/quarkus-run.jar ]] || operator_build
    operator_install
    operator_spawn "$port"
  fi
  await operator loopback_curl --fail --max-time 5 "http://127.0.0.1:$port/q/health/ready"
}

# No kubelet runs, so the Deployment is only validated; its ServiceAccount and roles are what count.
operator_install() {
  say "applying config/"
  kube_apply --kustomize "$ROOT/config" >/dev/null
  await kube-apiserver admin_kubectl wait --for condition=Established customresourcedefinitions --all
}

operator_spawn() {
  local directory=$STATE/operator token
  rm -rf "$directory/app"
  mkdir -p "$directory"
  cp -R "$BUILD" "$directory/app"
  token=$(admin_kubectl create token datamart-operator --namespace datamart-system --duration 8760h)
  write_kubeconfig "$directory/kubeconfig" datamart-operator "$token" datamart-system
  # The Kubernetes client prefers these variables to a kubeconfig, and they would name another cluster.
  unset "${!KUBERNETES_@}"
  KUBECONFIG=$directory/kubeconfig DATAMART_NAMESPACE=datamart-system QUARKUS_HTTP_HOST=127.0.0.1 QUARKUS_HTTP_PORT=$1 \
    spawn operator TERM "$directory" "$JAVA" -Xmx256m -XX:+UseSerialGC -jar app/quarkus-run.jar
  write_properties operator "port=$1" "pid=$(pid_of operator)"
}
