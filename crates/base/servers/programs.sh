#!/bin/sh
# Finds and installs the servers: nats-server, redis-server and postgres.
#
#   programs.sh locate SERVER [VERSION]   prints the directory that holds it, preferring VERSION
#   programs.sh command SERVER...         prints the command that installs them
#   programs.sh install [SERVER...]       installs those that are missing (default: all three)
set -eu

PATH="$PATH:/usr/bin:/bin"
if [ "$(id -u)" = 0 ]; then sudo=''; else sudo='sudo'; fi
policy=/usr/sbin/policy-rc.d
no_cluster=/etc/postgresql-common/createcluster.d/floorwalker.conf

# Where to look, best first. Debian and Homebrew keep each PostgreSQL version off the PATH.
places() {
    for version in "$1" '*'; do
        # shellcheck disable=SC2086
        printf '%s\n' /usr/lib/postgresql/$version/bin /opt/homebrew/opt/postgresql@$version/bin \
            /usr/local/opt/postgresql@$version/bin | sort -r
        echo "$PATH" | tr : '\n'
    done
    printf '%s\n' /usr/sbin /usr/local/sbin /usr/local/bin /opt/homebrew/bin
}

locate() {
    places "${2:-none}" | while read -r place; do
        if [ -x "$place/$1" ]; then echo "$place"; fi
    done | sed -n 1p | grep .
}

install_command() {
    if [ "$(uname)" = Darwin ]; then
        echo "brew install $*" | sed 's/redis-server/redis/; s/postgres/postgresql@17/'
    else
        echo "${sudo:+$sudo }apt-get install -y --no-install-recommends $*" | sed 's/postgres/postgresql/'
    fi
}

# Debian would start each server, enable it at boot and create a PostgreSQL cluster.
install_without_daemons() {
    $sudo apt-get update -qq
    if [ -e $policy ]; then $sudo mv $policy $policy.floorwalker; fi
    trap restore_policy EXIT
    trap 'exit 1' HUP INT TERM
    printf '#!/bin/sh\nexit 101\n' | $sudo tee $policy >/dev/null
    $sudo chmod 755 $policy
    $sudo mkdir -p "${no_cluster%/*}"
    echo 'create_main_cluster = false' | $sudo tee $no_cluster >/dev/null
    # shellcheck disable=SC2046
    $sudo env DEBIAN_FRONTEND=noninteractive $(sudo='' install_command "$@")
    for server; do
        $sudo rm -f "/etc/systemd/system/multi-user.target.wants/$server.service"
        if [ -e "/etc/init.d/$server" ]; then $sudo /usr/sbin/update-rc.d "$server" disable; fi
    done
}

restore_policy() {
    $sudo rm -f $policy $no_cluster
    if [ -e $policy.floorwalker ]; then $sudo mv $policy.floorwalker $policy; fi
}

install_missing() {
    if [ $# = 0 ]; then set -- nats-server redis-server postgres; fi
    for server; do
        shift
        locate "$server" >/dev/null || set -- "$@" "$server"
    done
    if [ $# = 0 ]; then
        return
    elif [ "$(uname)" = Darwin ]; then
        eval "$(install_command "$@")"
    elif command -v apt-get >/dev/null; then
        install_without_daemons "$@"
    else
        echo "This system has no apt. Install with its own package manager: $*" >&2
        exit 1
    fi
}

action=${1:-}
case $action in
    locate) shift && locate "$@" ;;
    command) shift && install_command "$@" ;;
    install) shift && install_missing "$@" ;;
    *) echo 'usage: programs.sh locate|command|install SERVER...' >&2 && exit 2 ;;
esac
