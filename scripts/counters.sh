#!/bin/sh
# counters.sh: print how much the order and payment counters grew since the last call.
exec "$(dirname "$(readlink -f "$0")")/stand" lessons counters "$@"
