# Sourced. Defines how the tests install Debian packages.

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "The tests need these Debian packages: $*" >&2
    exit 1
  fi
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@"
}
