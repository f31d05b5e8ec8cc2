# shellcheck shell=bash
# Images without a registry: buildah builds them, and containerd imports them from a file.

# The stand-in for the Dockerfile's base image holds a JVM, its libraries and a shell. It has no locale, on purpose.
stand_in_directory() { cached "node-base-sh-${CONDA_PACKAGES[java]/=/-}-$(debian_release)" install_stand_in node-base; }

install_stand_in() {
  local java
  java=$(conda_program java)
  unpack_debian_packages "$1" "$2" "libc6 libgcc-s1 libstdc++6 zlib1g catatonit dash coreutils libselinux1 libpcre2-8-0"
  mkdir -p "$1/root/opt/java"
  cp -RL "${java%/bin/java}"/lib/jvm/{bin,conf,lib} "$1/root/opt/java"
  rm -f "$1/root/opt/java/lib/src.zip"
}

# It also serves as the image that holds each pod's namespaces.
build_stand_in() {
  local directory id
  directory=$(stand_in_directory)
  id=$(build --tag stand-in --file "$ROOT/hack/node.d/stand-in.Dockerfile" "$directory/root")
  load_image "$id" pause:local
}

build_image() { build --from stand-in "$1"; }

# build OPTION... CONTEXT: prints the image's id, which depends on its content alone.
build() {
  buildah_logged build --signature-policy "$ROOT/hack/node.d/policy.json" --isolation chroot --pull-never \
    --timestamp 0 --iidfile /run/image.id "$@"
  sed 's/^sha256://' /run/image.id
}

load_image() {
  buildah_logged push --signature-policy "$ROOT/hack/node.d/policy.json" "$1" "docker-archive:/run/image.tar:$2"
  logged "$STATE/images.log" "could not import $2" runtime ctr --namespace k8s.io images import /run/image.tar
  rm /run/image.tar
}

buildah_logged() { logged "$STATE/images.log" "buildah $1 failed" runtime buildah --storage-driver vfs "$@"; }
