#!/bin/sh
# run.sh LABEL SCENARIO=product|checkout|mix|login|orders RATE=10 DURATION=60s: generate load with k6.
exec "$(dirname "$(readlink -f "$0")")/stand" lessons run "$@"
