# shellcheck shell=bash
# SeaweedFS as an S3 server, with the bucket "marts".

s3_start() {
  local port password
  port=$(port_of lake)
  password=$(password_of lake)
  running lake || s3_spawn "$port" "$password"
  await lake s3_takes_writes "http://127.0.0.1:$port/marts" "$password"
  write_properties lake type=S3 "endpoints=127.0.0.1:$port" bucket=marts username=datamart "password=$password"
}

s3_spawn() {
  local program part ports=()
  program=$(conda_program weed)
  mkdir -p "$STATE/lake"
  cat >"$STATE/lake/identities.json" <<JSON
{"identities": [{"name": "datamart", "credentials": [{"accessKey": "datamart", "secretKey": "$2"}], "actions": ["Admin"]}]}
JSON
  for part in master volume filer; do
    ports+=("-$part.port=$(port_of "lake-$part")" "-$part.port.grpc=$(port_of "lake-$part-grpc")")
  done
  spawn lake TERM "$STATE/lake" "$program" -logtostderr server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 "${ports[@]}" \
    -master.telemetry=false -master.volumeSizeLimitMB=1024 -volume.max=100 -volume.preStopSeconds=0 -volume.minFreeSpace=0 \
    -filer.localSocket=filer.sock -s3 -s3.config=identities.json -s3.localSocket=s3.sock \
    "-s3.port=$1" "-s3.port.grpc=$(port_of lake-grpc)" -s3.port.iceberg=0
}

# s3_takes_writes BUCKET_URL PASSWORD: it answers before its volumes are ready.
s3_takes_writes() {
  local request=(loopback_curl --max-time 10 --aws-sigv4 aws:amz:us-east-1:s3 --user "datamart:$2"
    --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD')
  "${request[@]}" --request PUT "$1" &&
    "${request[@]}" --fail --request PUT --data ready "$1/ready" &&
    "${request[@]}" --fail --request DELETE "$1/ready"
}

# It puts these into /tmp whatever it is told, and leaves them when it is killed.
s3_remove_sockets() {
  local file
  for file in "$STATE"/values/lake*-grpc.port; do
    rm -f /tmp/seaweedfs-*-grpc-"$(<"$file")".sock
  done
}
