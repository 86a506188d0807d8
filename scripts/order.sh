#!/bin/sh
# order.sh BUYER [COUNT]: place orders as a seeded buyer, and print the status and time of each.
exec "$(dirname "$(readlink -f "$0")")/stand" lessons order "$@"
