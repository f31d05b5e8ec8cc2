# shellcheck shell=bash
# Programs from the distribution's packages, unpacked into the cache: no root, no system service, and the system's
# package lists are neither needed nor changed. The distribution's release fixes the version.

# debian_program NAME: prints the path of the program, which is in a package of the same name.
debian_program() {
  local release directory
  type -P "$1" && return
  command -v apt-get >/dev/null || die "$1 is missing: install your distribution's $1 package, so that it is on PATH"
  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  directory=$(cached "$1-$release" install_debian_package "$1")
  echo "$directory/$1"
}

install_debian_package() (
  local directory=$1 log=$2 package=$3 file missing_libraries program
  local apt=(apt-get --quiet --config-file "$directory/apt/apt.conf")
  mkdir -p "$directory"/apt/{lists/partial,archives/partial}
  cd "$directory/apt" || exit
  cat >apt.conf <<CONF
Dir::State::Lists "$directory/apt/lists";
Dir::Cache "$directory/apt";
Debug::NoLocking "true";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
CONF
  # One broken source among the system's need not matter; if it does, the next step fails.
  "${apt[@]}" update >>"$log" 2>&1 || true
  logged "$log" "apt offers no $package; install it yourself, so that it is on PATH" \
    "${apt[@]}" install --simulate --no-install-recommends "$package"
  mapfile -t missing_libraries < <(awk '/^Inst lib/ { print $2 }' "$log")
  logged "$log" "could not download $package" "${apt[@]}" download "$package" "${missing_libraries[@]}"
  for file in ./*.deb; do
    dpkg-deb --extract "$file" "$directory/root"
  done
  cd "$directory" || exit
  rm -rf apt

  program=$directory/root/usr/bin/$package
  [[ -x $program ]] || program=$directory/root/usr/sbin/$package
  printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' \
    "$(printf '%s:' "$directory"/root/{usr/,}lib/*-linux-gnu)$directory/root/usr/lib" "$program" >"$package"
  chmod +x "$package"
  logged "$log" "the unpacked $package does not run" "./$package" --version
)
