#!/usr/bin/env bash
# Trains on four workers, each a host of its own in a network namespace. Then it kills one, freezes
# one and cuts one's link. Each time the job must end with the right message, and resume to the
# weights of an unbroken run. It needs root. See docs/distributed.md.
# Usage: scripts/check_workers.sh [BUILD_FOLDER]
set -euo pipefail

root=$(realpath -- "$(dirname "$0")/..")
program=$(realpath -m -- "${1:-$root/build}/train_image_classifier")
steps=300
timeout_secs=10
network=198.18.0  # Set aside for tests. The namespaces have no route to anywhere else.
prefix=tic$$      # Of the namespaces' names.
namespaces=()

die() {
  echo "error: $*" >&2
  exit 1
}

[[ -x $program ]] || die "there is no program at $program. Build it first, with scripts/build.sh"
for tool in ip mpirun unshare; do
  command -v $tool >/dev/null || die "there is no $tool. Install iproute2, openmpi-bin and util-linux"
done

# Whatever runs in our namespaces is ours.
end_processes() {
  for namespace in "${namespaces[@]}"; do
    ip netns pids "$namespace" | xargs --no-run-if-empty kill -KILL 2>/dev/null || true
  done
}

clean_up() {
  end_processes
  for namespace in "${namespaces[@]}"; do ip netns delete "$namespace"; done
  rm -rf "$folder"
}

add_namespace() {
  ip netns add "$prefix-$1" || die "cannot make a network namespace. Run this as root"
  namespaces+=("$prefix-$1")
  ip -n "$prefix-$1" link set lo up
}

# mpirun runs on the head, whose bridge joins the hosts. Each host has a disk of its own.
make_hosts() {
  add_namespace head
  ip -n "$prefix-head" link add switch type bridge
  ip -n "$prefix-head" address add $network.254/24 dev switch
  ip -n "$prefix-head" link set switch up
  # When the workers have ended, mpirun still waits for a host that is cut off, until TCP gives up.
  # This makes that a few seconds, and not a quarter of an hour.
  ip netns exec "$prefix-head" sh -c 'echo 4 >/proc/sys/net/ipv4/tcp_retries2'
  for rank in 0 1 2 3; do
    add_namespace $rank
    ip -n "$prefix-head" link add port$rank type veth peer name eth0 netns "$prefix-$rank"
    ip -n "$prefix-head" link set port$rank master switch up
    ip -n "$prefix-$rank" address add $network.1$rank/24 dev eth0
    ip -n "$prefix-$rank" link set eth0 up
    mkdir "$folder/node-$rank"
  done

  # It stands in for ssh.
  cat >"$folder/log_in" <<END
#!/bin/sh
rank=\${1#$network.1}
shift
exec ip netns exec $prefix-\$rank unshare --uts sh -c "hostname node-\$rank; \$*"
END
  cat >"$folder/worker" <<END
#!/bin/sh
cd "$folder/\$(hostname)" && echo \$\$ >id && exec "$program" "\$@"
END
  chmod +x "$folder/log_in" "$folder/worker"
}

# train TRAIN_DIR. A job that does not end by itself is ended, and gives status 124 or 137.
train() {
  timeout --foreground --kill-after=5 300 ip netns exec "$prefix-head" mpirun --allow-run-as-root -np 4 \
    --host $network.10,$network.11,$network.12,$network.13 --bind-to none \
    --mca plm_rsh_agent "$folder/log_in" --mca plm_rsh_no_tree_spawn 1 --mca routed direct \
    --mca orte_tmpdir_base "$folder" --mca pml ob1 --mca btl tcp,self \
    --mca btl_tcp_if_include $network.0/24 --mca oob_tcp_if_include $network.0/24 \
    "$folder/worker" --train_dir="$1" --dataset_dir="$root/tests/fixtures/formats/flowers" \
    --model_name=mobilenet_v1_025 --train_image_size=32 --batch_size=4 --clone_on_cpu \
    --num_threads=1 --moving_average_decay=0.9 --learning_rate_decay_type=fixed \
    --max_number_of_steps=$steps --save_interval_steps=20 --stall_timeout_secs=$timeout_secs \
    </dev/null >"$folder/log" 2>&1
}

fail_with_log() {
  cat "$folder/log" >&2
  die "$@"
}

wait_for_log() {
  until grep -qE -- "$1" "$folder/log"; do
    kill -0 "$job" 2>/dev/null || grep -qE -- "$1" "$folder/log" ||
      fail_with_log "the job ended without logging \"$1\""
    sleep 0.05
  done
}

kill_worker() { kill -KILL "$(cat "$folder/node-$1/id")"; }
freeze_worker() { kill -STOP "$(cat "$folder/node-$1/id")"; }
cut_link() { ip -n "$prefix-head" link set "port$1" nomaster; }  # As at a switch: the host sees no change.
mend_link() { ip -n "$prefix-head" link set "port$1" master switch; }

# check MISHAP RANK MESSAGE
check() {
  local mishap=$1 rank=$2 message=$3 status=0
  : >"$folder/log"
  train "$mishap" &
  job=$!
  wait_for_log "Saved $mishap/model.ckpt-40"
  "$mishap" "$rank"
  SECONDS=0
  wait_for_log "$message"
  local named_after=$SECONDS
  wait $job || status=$?
  local ended_after=$SECONDS
  grep -E -m1 -- "$message" "$folder/log"
  ((status != 0)) || fail_with_log "the job ended with status 0"
  ((named_after <= timeout_secs)) || fail_with_log "the worker was named after $named_after s"
  ((ended_after <= 3 * timeout_secs)) || fail_with_log "mpirun ended after $ended_after s"
  for id in "$folder"/node-*/id; do
    ! grep -qs . "/proc/$(cat "$id")/cmdline" || fail_with_log "the worker of $id is still running"
  done

  end_processes
  mend_link "$rank"
  train "$mishap" || fail_with_log "the job did not resume"
  grep -q "global step 20:" "$folder/log" && fail_with_log "the job began afresh"
  cmp "$folder"/node-0/{"$mishap",unbroken}/model.ckpt-$steps.data-00000-of-00001 ||
    die "the weights are not those of the unbroken run"
  echo "$mishap: named after $named_after s, ended after $ended_after s with status $status," \
    "and resumed to the same bits"
}

folder=$(mktemp -d)
trap clean_up EXIT
export XDG_CACHE_HOME=$folder/cache
make_hosts
train unbroken || fail_with_log "the unbroken run failed"
check kill_worker 1 "rank 1 .*on node $network.11 .*signal 9"
check freeze_worker 2 "worker 2 \(node-2\) is dead, frozen or cut off"
check cut_link 3 "worker 3 \(node-3\) is dead, frozen or cut off"
echo "All three mishaps were survived."
