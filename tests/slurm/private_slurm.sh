#!/usr/bin/env bash
# Runs a SLURM of three nodes that keeps everything in the folder $1. Start it in new network, mount
# and process namespaces: its bridge then leads nowhere else, and all of it ends with this script.
# Each node has namespaces and a /dev/shm of its own. The lines "kill N" and "start N" on standard
# input cut a node's power and restore it.
set -euo pipefail
script=$(realpath "$0")
cd "$1"
export SLURM_CONF=$PWD/slurm.conf
network=192.0.2 # Reserved for examples, so no real host has such an address.

if (($# == 2)); then
  hostname "node$2"
  mount -t tmpfs -o size=64m tmpfs /dev/shm
  rm -rf "tmp-node$2"/* "spool-node$2"/*pmix* # A killed step leaves these in the way of its rerun.
  touch "node$2.made"
  until ip link set eth0 up 2>/dev/null; do sleep 0.02; done
  ip link set lo up
  ip address add "$network.$2/24" dev eth0
  slurmd -D >/dev/null 2>&1 &
  wait # As the namespace's first process, this shell also buries orphans.
  exit
fi

nodes=()
start_node() {
  rm -f "node$1.made"
  unshare --net --uts --pid --fork --mount-proc --kill-child "$script" "$PWD" "$1" </dev/null &
  nodes[$1]=$!
  until [[ -e node$1.made ]]; do
    kill -0 $!
    sleep 0.02
  done
  # A node that comes back must have the hardware address that the others remember.
  ip link add "cable$!" master bridge up type veth peer name eth0 address "02:00:00:00:00:0$1" netns $!
}

printf '%s\n' "127.0.0.1 localhost" "$network."{"1 node1","2 node2","3 node3"} \
  "$network.10 $(hostname -s)" >hosts
printf '%s: files\n' passwd group hosts >nsswitch.conf
mount --bind hosts /etc/hosts
mount --bind nsswitch.conf /etc/nsswitch.conf
ip link set lo up
ip link add bridge address 02:00:00:00:00:10 up type bridge
ip address add "$network.10/24" dev bridge

mkdir state {spool,tmp}-node{1,2,3}
cat >slurm.conf <<EOF
ClusterName=private
SlurmctldHost=$(hostname -s)($network.10)
SlurmUser=root
SlurmdUser=root
AuthInfo=socket=$PWD/munge.sock
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool-%n
TmpFS=$PWD/tmp-%n
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/%n.pid
SlurmctldLogFile=$PWD/slurmctld.log
SlurmdLogFile=$PWD/%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
KillWait=2
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
NodeName=node[1-3] NodeAddr=$network.[1-3] CPUs=2 RealMemory=4000
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP GraceTime=300
PartitionName=urgent Nodes=ALL MaxTime=INFINITE State=UP PriorityTier=2
EOF

mungekey --create --keyfile munge.key
munged --force --key-file "$PWD/munge.key" --socket "$PWD/munge.sock" \
  --pid-file "$PWD/munged.pid" --log-file "$PWD/munged.log" --seed-file "$PWD/munged.seed"
slurmctld -c
for node in 1 2 3; do start_node $node; done
touch started

# This goes on until the tests close the pipe.
while read -r order node; do
  if [[ $order == kill ]]; then kill -KILL "${nodes[node]}"; else start_node "$node"; fi
done
