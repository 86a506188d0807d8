#!/bin/sh
# promq.sh 'QUERY': an instant Prometheus query, one line for each series.
exec "$(dirname "$(readlink -f "$0")")/stand" lessons promq -- "$@"
