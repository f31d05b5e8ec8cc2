# shellcheck shell=bash
# PostgreSQL and PgBouncer refuse root, so root runs them as "nobody". That user may be unable to enter the checkout
# or the state directory, so their files then live under /var/tmp, behind a link in the state directory.

UNPRIVILEGED=(env)
((EUID != 0)) || UNPRIVILEGED=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)

unprivileged() (cd / && exec "${UNPRIVILEGED[@]}" "$@")

# unprivileged_directory NAME: prints a directory that the server's user can enter and, after hand_over, owns.
unprivileged_directory() {
  local link=$STATE/$1
  if ((EUID != 0)); then
    mkdir -p "$link"
  elif [[ ! -d $link ]]; then
    ln -sfn "$(mktemp -d /var/tmp/datamart-sandbox.XXXXXXXX)" "$link"
  fi
  realpath "$link"
}

# hand_over DIRECTORY PROGRAM
hand_over() {
  ((EUID == 0)) || return 0
  need setpriv
  chown -R nobody "$1"
  unprivileged test -x "$2" ||
    die "user nobody cannot run $2; set DATAMART_SANDBOX_CACHE to a directory that every user can read"
}

remove_unprivileged_directories() {
  local link target
  for link in "$STATE"/*; do
    target=$(readlink "$link") || continue
    [[ ! $target =~ ^/var/tmp/datamart-sandbox\.[[:alnum:]]{8}$ ]] || rm -rf "$target"
  done
}
