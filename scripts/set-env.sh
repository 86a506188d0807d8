#!/bin/sh
# set-env.sh KEY=value...: write the keys to .env and recreate the shop.
exec "$(dirname "$(readlink -f "$0")")/stand" lessons set-env "$@"
