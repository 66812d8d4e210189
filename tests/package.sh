#!/bin/sh
# Runs a packaged `floorwalker` in an empty folder, outside the checkout, and talks to the demo.
#
#   package.sh ARCHIVE.tar.gz     what `make dist` wrote
#   package.sh GIT_URL            what `cargo install --git` builds
set -eu

folder=$(mktemp -d)
up=
trap 'if [ -n "$up" ]; then kill "$up" && wait "$up" || :; fi; rm -rf "$folder"' EXIT
trap 'exit 1' INT TERM
case $1 in
    *.tar.gz) tar -xzf "$1" -C "$folder" --strip-components 1 ;;
    *) cargo install --locked --git "$1" --root "$folder" floorwalker ;;
esac
mkdir "$folder/shop"
cd "$folder/shop"
: > banner

../bin/floorwalker up --demo --listen 127.0.0.1:0 > banner &
up=$!
waited=0
until grep -q 'curl ' banner; do
    if ! kill -0 "$up" || [ $((waited += 1)) -gt 600 ]; then
        echo "floorwalker did not start" >&2
        exit 1
    fi
    sleep 1
done
no_proxy='*' sh -c "$(grep 'curl ' banner) --silent --show-error --fail" | grep -v errorCode
../bin/floorwalker doctor
echo "$1 works."
