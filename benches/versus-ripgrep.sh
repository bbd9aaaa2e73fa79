#!/usr/bin/env bash
# Times a scan against ripgrep on one tree, in alternating runs, and prints the medians.
#
#   benches/versus-ripgrep.sh TREE [SCAN OPTIONS...]
#
# RUNS=5 sets the number of runs. COLD=1 drops the page cache before each (Linux, as root).
# SEMGREP=1 adds one run of Semgrep, which takes minutes.
set -euo pipefail

tree=${1:?usage: benches/versus-ripgrep.sh TREE [SCAN OPTIONS...]}
shift
# shellcheck source=benches/build.sh
source "$(dirname "$0")/build.sh"
TIMEFORMAT=%R

# Appends a command's seconds to NAME.times. Exit code 1 only says whether it found something.
timed() {
    local name=$1 status=0
    shift
    rm -f "$scratch/$name.out"
    if [[ -n ${COLD:-} ]]; then sync && echo 3 >/proc/sys/vm/drop_caches; fi
    { time "$@" >"$scratch/$name.out" 2>"$scratch/errors" || status=$?; } 2>>"$scratch/$name.times"
    if ((status > 1)); then
        echo "$name failed with exit code $status" >&2
        tail -n 1 "$scratch/errors" "$scratch/$name.out" >&2
        exit 2
    fi
}

median() { sort -n "$scratch/$1.times" | awk '{ t[NR] = $1 } END { print t[int((NR + 1) / 2)] }'; }

scan=("$PHISWEEP" scan --format jsonl "$@" "$tree")
# One run that does not count warms the page cache and, unless --no-cache is given, phisweep's own.
timed warm-up "${scan[@]}"
for ((run = 0; run < ${RUNS:-5}; run++)); do
    timed ripgrep rg -n -i 'patient|diagnosis|dob|ssn|mrn|birthdate|medicalrecord' "$tree"
    timed phisweep "${scan[@]}"
done

awk -v theirs="$(median ripgrep)" -v lines="$(wc -l <"$scratch/ripgrep.out")" \
    -v ours="$(median phisweep)" -v findings="$(($(wc -l <"$scratch/phisweep.out") - 1))" 'BEGIN {
    printf "ripgrep %.3f s (%d lines), phisweep %.3f s (%d findings): %.2fx\n",
        theirs, lines, ours, findings, theirs / (ours > 0 ? ours : 0.001)
}'

if [[ -n ${SEMGREP:-} ]]; then
    timed semgrep semgrep scan --config "$benches/semgrep.yaml" --metrics off --disable-version-check --emacs "$tree"
    echo "Semgrep $(median semgrep) s ($(grep -c sensitive-name-to-sink "$scratch/semgrep.out") findings)"
fi
