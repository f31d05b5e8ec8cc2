# shellcheck shell=bash
# Messages, prerequisites and locks. Standard output carries results only.

say() { printf 'sandbox: %s\n' "$*" >&2; }

die() {
  say "$@"
  exit 1
}

# die_with_log LOG MESSAGE
die_with_log() {
  say "$2. The end of $1:"
  tail -n 30 "$1" >&2
  exit 1
}

# logged LOG MESSAGE COMMAND...: runs one program silently, and shows its output only if it fails.
logged() {
  local log=$1 message=$2
  shift 2
  "$@" >>"$log" 2>&1 || die_with_log "$log" "$message"
}

how_to_get() {
  case $1 in
    micromamba) echo "put that single binary on PATH, as \"Micromamba Installation\" in the Mamba manual describes" ;;
    java) echo "install JDK 17 or later (Debian: apt-get install default-jdk-headless)" ;;
    mvn) echo "install Maven 3.8 or later (Debian: apt-get install maven)" ;;
    npm) echo "install Node.js with npm (Debian: apt-get install npm)" ;;
    flock | setsid | setpriv) echo "install util-linux (Debian: apt-get install util-linux)" ;;
    *) echo "install it (Debian: apt-get install $1)" ;;
  esac
}

# need PROGRAM...: names every missing one before it fails.
need() {
  local program missing=0
  for program; do
    command -v "$program" >/dev/null && continue
    say "$program is missing: $(how_to_get "$program")"
    missing=1
  done
  ((missing == 0)) || exit 1
}

# locked FILE COMMAND...: runs the command in a subshell, one at a time for each FILE.
locked() (
  need flock
  exec {lock}>>"$1"
  if ! flock --nonblock "$lock" && ! flock --wait 2 "$lock"; then
    say "waiting for another hack/sandbox that holds $1"
    flock "$lock"
  fi
  shift
  "$@"
)

# write_file FILE: replaces it with standard input in one step, so that no reader sees half of it.
write_file() {
  local draft=$1.$BASHPID
  cat >"$draft"
  mv -f "$draft" "$1"
}
