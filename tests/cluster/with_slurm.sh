#!/usr/bin/env bash
# Usage: with_slurm.sh COMMAND...
# Runs a command beside a one-node Slurm with accounting. Needs root.
#
# All of it lives in namespaces of its own. The network has only loopback, the system's
# configuration is covered and not changed, and the kernel ends every daemon with this script.
set -euo pipefail

if [[ -z ${SLURM_STATE:-} ]]; then
    "$(dirname "$0")/../need_packages.sh" ip=iproute2 munged=munge \
        mariadbd=mariadb-server-core my_print_defaults=mariadb-client-core \
        sbatch=slurm-client slurmctld=slurmctld slurmd=slurmd slurmdbd=slurmdbd
    SLURM_STATE=$(mktemp -d)
    trap 'rm -rf "$SLURM_STATE"' EXIT
    SLURM_STATE=$SLURM_STATE setpriv --pdeathsig KILL \
        unshare --net --uts --pid --mount-proc --kill-child "$0" "$@"
    exit
fi

state=$SLURM_STATE
# The executor reads this, and a container may not set it.
export USER=root

await() {
    for _ in {1..120}; do
        "$@" &> /dev/null && return
        sleep 0.5
    done
    echo "Slurm did not start: '$*' keeps failing." >&2
    tail -n 20 "$state"/*.log >&2
    exit 1
}

node_is_idle() { [[ $(sinfo --noheader --partition=main --format=%T) == idle ]]; }

hostname localhost
ip link set lo up
# Slurm looks up no address on a machine whose only one is 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
for folder in /etc/slurm /run; do
    mount -t tmpfs -o mode=755 tmpfs "$folder"
done

cat > /etc/slurm/slurm.conf << END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStorageEnforce=associations
MailProg=/bin/true
NodeName=localhost NodeAddr=127.0.0.1 CPUs=1 RealMemory=16000
PartitionName=main Nodes=localhost Default=YES
PartitionName=short-jobs Nodes=localhost
END
install -m 600 /dev/stdin /etc/slurm/slurmdbd.conf << END
DbdHost=localhost
DbdAddr=127.0.0.1
SlurmUser=root
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
END

mkdir /run/munge "$state/node"
mungekey --create --keyfile="$state/munge.key"
munged --force --key-file="$state/munge.key" --log-file="$state/munge.log" --seed-file="$state/seed"

database=(--no-defaults --user=root --datadir="$state/database")
mariadb-install-db "${database[@]}" --skip-name-resolve --skip-test-db &> "$state/tables.log" ||
    { cat "$state/tables.log" >&2 && exit 1; }
mariadbd "${database[@]}" --socket="$state/database.socket" --bind-address=127.0.0.1 \
    --skip-grant-tables &> "$state/database.log" &
await test -S "$state/database.socket"

slurmdbd -D &> "$state/slurmdbd.log" &
await sacctmgr list cluster
for entry in "cluster test" "account brain-lab" "user root account=brain-lab"; do
    sacctmgr --immediate add $entry > /dev/null
done

slurmctld -D &> "$state/slurmctld.log" &
slurmd -D &> "$state/slurmd.log" &
await node_is_idle
await sbatch --test-only --account=brain-lab --wrap=true

"$@"
