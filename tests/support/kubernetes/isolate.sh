#!/bin/sh
# isolate.sh DIRECTORY NODE_NAME NODE_ADDRESS SERVICE_NETWORK
#
# Configures the new namespaces in which node.py starts it, then runs until its stdin is closed.
set -eu
[ $$ = 1 ] || { echo "isolate.sh must be PID 1 of a new namespace, got PID $$" >&2; exit 1; }
directory=$1 node_name=$2 node_address=$3 service_network=$4

# Several paths of kubelet, containerd and CNI under these directories are not configurable.
for path in /run /var/lib /var/log; do
    mkdir -p "$directory$path"
    mount --bind "$directory$path" "$path"
done

# kubelet requires these values, which are global. It reads them from files of ours instead.
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    name=${setting%=*}
    echo "${setting#*=}" >"/run/${name##*/}"
    mount --bind "/run/${name##*/}" "/proc/sys/$name"
done
mount --make-rshared /

hostname "$node_name"
ip link set lo up
# Without its own MAC address, a bridge takes that of a pod, and changes it when the pod ends.
ip link add cni0 address 02:00:00:00:00:01 type bridge
ip address add "$node_address/24" dev cni0
ip link set cni0 up
ip route add "$service_network" dev cni0

echo ready
exec catatonit -- cat # as PID 1, it reaps orphaned processes
