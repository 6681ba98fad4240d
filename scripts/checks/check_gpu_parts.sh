# shellcheck shell=bash
# For check_gpu.sh: runs checks in parts, each with a deadline, a whole log and a file of JSON.
# The caller sets output_dir, work and part_secs.
# shellcheck disable=SC2154

failures=()
running=""

# A check leaves one JSON object here.
figures=$work/figures.json

# Written again after each check, so that even a kill leaves the figures so far.
write_part() {
  local IFS=,
  printf '{"part":"%s","status":"%s","secs":%d,"checks":[%s]}\n' \
    "$part" "$1" $((SECONDS - part_start)) "${part_checks[*]}" >"$output_dir/$part.json"
}

# run_part NAME COMMAND...: the command makes the part's checks.
run_part() {
  part=$1 part_start=$SECONDS part_checks=() part_status=passed
  log=$output_dir/$part.log
  : >"$log"
  write_part unfinished

  local both tee_process
  exec {both}> >(tee -a -- "$log")
  tee_process=$!
  "${@:2}" >&"$both" 2>&1
  exec {both}>&-
  wait "$tee_process"
  write_part "$part_status"
}

secs_left() { echo $((part_start + part_secs - SECONDS)); }

# within SECONDS COMMAND...: for no longer than that, nor than the part has left.
within() {
  local left status
  left=$(secs_left)
  local limit=$((left < 1 ? 1 : left < $1 ? left : $1))
  # In the background, so that a signal to this script is heard at once.
  timeout --kill-after=5 "$limit" "${@:2}" &
  running=$!
  wait "$running"
  status=$?
  running=""
  if ((status == 124 || status == 137)); then
    echo "Timed out after $limit s" >&2
    timed_out=true
  fi
  return $status
}

stop_on_signal() {
  [[ -n $running ]] && kill "$running" && wait "$running"
  exit "$1"
}

# check NAME COMMAND...: a failure is noted and returned, and later checks still run.
check() {
  local start=$SECONDS status=passed found
  printf '\n== %s\n' "$1"
  : >"$figures"
  timed_out=false
  if (($(secs_left) < 1)); then
    echo "Not run, for lack of time"
    status=not_run
  elif ! "${@:2}"; then
    status=failed
    $timed_out && status=timed_out
  fi

  found=$(<"$figures")
  [[ $found == '{'*'}' ]] || found=null
  part_checks+=("{\"name\":\"$1\",\"status\":\"$status\",\"secs\":$((SECONDS - start)),\"figures\":$found}")
  write_part unfinished
  [[ $status == passed ]] && return
  part_status=failed
  failures+=("$1 (${status/_/ })")
  return 1
}

# show KEY...: prints those of the figures, wherever they stand.
show() {
  local IFS='|'
  grep -oE "\"($*)\":(\"([^\"\\\\]|\\\\.)*\"|[-0-9.e+]+)" "$figures"
  return 0
}
