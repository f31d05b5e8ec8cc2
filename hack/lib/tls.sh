# shellcheck shell=bash
# Throwaway certificates. Keys are RSA in PKCS#8 PEM, which every client here reads.

# make_certificate DIRECTORY NAME COMMON_NAME OPENSSL_OPTION...: writes NAME.crt and NAME.key.
make_certificate() {
  local directory=$1 name=$2 subject=$3 openssl
  shift 3
  openssl=$(tool openssl)
  mkdir -p "$directory"
  logged "$directory/openssl.log" "could not make the certificate $name" \
    "$openssl" req -x509 -config /dev/null -newkey rsa:2048 -noenc -days 3650 -subj "/CN=$subject" \
    -keyout "$directory/$name.key" -out "$directory/$name.crt" "$@"
}

# make_authority DIRECTORY
make_authority() {
  make_certificate "$1" ca "datamart sandbox CA" \
    -addext basicConstraints=critical,CA:TRUE -addext keyUsage=critical,keyCertSign
}

# issue_certificate DIRECTORY NAME COMMON_NAME EXTENSION: one that the directory's authority signs.
issue_certificate() {
  make_certificate "$1" "$2" "$3" -CA "$1/ca.crt" -CAkey "$1/ca.key" -addext basicConstraints=CA:FALSE -addext "$4"
}
