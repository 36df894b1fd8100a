#!/usr/bin/env bash
# Runs the fenced blocks of the README and the manual on the example data.
# Usage: manual_test.sh PROGRAM LAUNCHER...    the configs, commands and console transcripts
#        manual_test.sh PROGRAM --python       the Python blocks; exits with 77 if a module is missing
#        manual_test.sh PROGRAM --flowkit      the cytometry tutorial up to FlowKit; 77 without it
set -euo pipefail
program=$1 launcher=("${@:2}")
source_dir=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
example_data=$source_dir/configs/examples/data
work_dir=$(mktemp -d)
trap 'rm -rf "$work_dir"' EXIT
cd "$work_dir"

# The prefixes of the commands and blocks that are not run, each with the reason.
declare -A skip_reasons=(
    ["./bootstrap "]="installs packages and builds; CI runs the tests with it"
    ["cmake --preset release "]="a full build, which includes this test"
    ["cmake --preset fuzz "]="a full build with Clang"
    ["tests/fuzz/run"]="requires the fuzz build, and takes minutes"
    ["cmake --install "]="covered by the test 'installed'"
    ["ballast run ~/.local/"]="covered by the test 'installed'"
    ["find_package(ballast "]="the test 'installed' builds examples/library with these calls"
    ["#include <ballast/ballast.hpp>"]="a fragment; tests/api covers these calls"
    ["int main() {"]="a fragment; the test 'installed' builds examples/library with these calls"
    ["struct Height {"]="a fragment; tests/statistics covers a custom representation"
    ["ballast fetch "]="requires the network; tests/datasets fetches from a local server"
    ["mpirun -n 2 ballast run configs/suites/"]="takes 30 minutes; the test 'program' checks the suite"
    ["cmake --build build --target "]="builds the benchmarks"
    ["pip install "]="installs packages"
    ["experiments/benchmarks/run.py "]="takes minutes, and requires the baseline libraries"
    ["PYTHONPATH=build/python "]="runs benchmarks, which take minutes to hours"
    ["experiments/benchmarks/scaling.py "]="takes minutes"
    ["experiments/benchmarks/shapes.py"]="takes minutes"
)
declare -A used_prefixes=()

is_skipped() {
    local prefix
    for prefix in "${!skip_reasons[@]}"; do
        [[ $1 == "$prefix"* ]] || continue
        used_prefixes[$prefix]=1
        echo "skipped: $1 (${skip_reasons[$prefix]})"
        return 0
    done
    return 1
}

fail_block() { echo "$block: $*" >&2; exit 1; }

# Writes each block to blocks/PAGE:LINE.LANGUAGE. LINE is zero-padded, so a glob is in page order.
extract_blocks() {
    mkdir blocks
    awk '/^ *```/ { sub(/^ *```/, ""); page = FILENAME; sub(/.*\//, "", page)
                    file = file ? "" : sprintf("blocks/%s:%04d.%s", page, FNR, $0); next }
         file { print > file }' "$source_dir"/README.md "$source_dir"/docs/*.md
}

# Creates the files that the pages refer to.
create_input_files() {
    local dataset number
    cp -r "$source_dir"/{configs,slurm} .
    sed -i 's/per_class: 200/per_class: 4, points: 40/' configs/quickstart.yaml
    cp slurm/site.yaml .
    cp -r "$example_data/clouds" my-data
    cp -r "$example_data/clouds/ring" new-data
    cp -r "$example_data"/{diagrams,images} .
    mkdir -p aml/fcs graphs data build/bin mocks
    ln -s "$program" build/bin/ballast
    ln -s ../graphs data/graphs
    for dataset in MUTAG COX2 DHFR PROTEINS IMDB-BINARY IMDB-MULTI COLLAB; do
        cp -r "$example_data/graphs" "graphs/$dataset"
    done
    echo FileNumber,Subject,Tube,label >aml/labels.csv
    for number in {10..21}; do
        cp "$example_data/cytometry/s$((number / 2 - 4))_$((number % 2 + 1)).fcs" "aml/fcs/00$number.fcs"
        echo "$number,$((number / 2)),$((4 + number % 2)),$((number / 16))" >>aml/labels.csv
    done
    # Mock the SLURM commands, so that no real cluster is contacted.
    printf '#!/bin/sh\n' | tee mocks/squeue mocks/scontrol >mocks/sbatch
    chmod +x mocks/*
    export PATH=$work_dir/build/bin:$work_dir/mocks:$PATH
}

# The example datasets are too small for ten folds.
two_fold_options=(--set evaluation.folds=2 --set evaluation.select_folds=2 --set evaluation.repeats=1)

# The next three functions replace the commands of the same names in the blocks.
ballast() {
    if [[ $1 == submit ]]; then
        "$program" "$@" --dry-run
    else
        "$program" "$@"
    fi
}

mpirun() {
    [[ $1 == -n ]] && "${launcher[@]}" 2 "${@:3}"
}

# Runs the job script synchronously. A job array gets a single element.
sbatch() {
    local array_variables=()
    while [[ $1 == --* ]]; do
        [[ $1 != --array=* ]] || array_variables=(SLURM_ARRAY_TASK_{ID=0,MIN=0,COUNT=1})
        shift
    done
    env "${array_variables[@]}" bash "$@" >&2 && echo 1
}

run_commands() {
    local line
    while IFS= read -r line <&3; do
        is_skipped "$line" || eval "$line" >log 2>&1 || fail_block "$line: $(<log)"
    done 3<"$block"
}

# Runs the lines of a console block that start with "$ ", and compares their output with the other
# lines, in which "..." matches any text. It may change the working directory.
check_transcript() {
    local line pattern="" actual log=$work_dir/log
    : >"$log"
    while IFS= read -r line <&3; do
        if [[ $line == '$ '* ]]; then
            eval "${line#\$ }" >>"$log" 2>&1 || fail_block "$line: $(<"$log")"
        elif [[ $line == ... ]]; then
            pattern+='*'
        else
            line=${line//[/\\[}
            pattern+=${line//.../*}$'\n'
        fi
    done 3<"$work_dir/$block"
    actual=$(<"$log")$'\n'
    # shellcheck disable=SC2053  # the right side is a glob pattern
    [[ $actual == $pattern ]] || fail_block $'the actual output differs:\n'"$actual"
}

# Runs the Python blocks of each page as one script. Returns 77 if $PYTHON lacks a module.
run_python_blocks() {
    local python=${PYTHON:-python3} page module exit_status=0
    for page in "$source_dir"/README.md "$source_dir"/docs/*.md; do
        block=blocks/${page##*/}
        compgen -G "$block:*.python" >/dev/null || continue
        cat "$block":*.python >page.py
        for module in h5py ballast; do
            grep -q "^import $module" page.py || continue
            "$python" -c "import $module" 2>/dev/null && continue
            echo "skipped: $block ($python cannot import $module)"
            exit_status=77
            continue 2
        done
        MPLBACKEND=Agg "$python" page.py || fail_block "a Python block failed"
        echo "done: ${block#*/}"
    done
    return "$exit_status"
}

# Completes the config fragment $1 and checks it. A suite's members are relative to configs/suites.
check_config() {
    local file=config.yaml options=() dataset="{type: files, path: my-data}"
    if grep -q '^suite:' <<<"$1"; then file=configs/suites/manual.yaml; fi
    if grep -q 'representation' <<<"$1"; then dataset="{type: files, path: diagrams}"; fi
    echo "$1" >"$file"
    grep -qE '^(suite|dataset):' "$file" || echo "dataset: $dataset" >>"$file"
    grep -qE '^(suite|experiment|evaluation):' "$file" ||
        echo "evaluation: {type: cross_validation, folds: 2}" >>"$file"
    if grep -qE '^suite:|folds: 10' "$file"; then options=("${two_fold_options[@]}"); fi
    "$program" check "$file" --data-dir data "${options[@]}" >log 2>&1 ||
        { ((LACKS_LIBRARIES)) && grep 'which this build lacks' log; } || fail_block "$(<log)"
}

# A block of several `model` lines holds one config per line.
check_config_block() {
    local line
    if grep -qv '^model:' "$block"; then
        check_config "$(<"$block")"
    else
        while IFS= read -r line <&3; do check_config "$line"; done 3<"$block"
    fi
}

extract_blocks
create_input_files
if [[ ${launcher[0]} == --flowkit ]]; then
    "${PYTHON:-python3}" -c "import flowkit" 2>/dev/null || { echo "skipped: no FlowKit"; exit 77; }
    for block in blocks/cytometry.md:*.console; do check_transcript; done
    cat blocks/cytometry.md:*.py | "${PYTHON:-python3}"
    exit
fi
"$program" run configs/quickstart.yaml >log 2>&1
"$program" init my-data >my.yaml
"$program" run my.yaml --out results/my >log 2>&1

if [[ ${launcher[0]} == --python ]]; then
    "$program" train my.yaml --out fitted >log 2>&1
    run_python_blocks
    exit
fi

cp my.yaml CONFIG
cp -r results/my results/a
cp -r results/my results/paper
cp -r results/configs-quickstart results/b

for block in blocks/*; do
    case $block in
        *.sh) run_commands ;;
        *.yaml) check_config_block ;;
        *.console | *.python) continue ;;  # run separately
        *.py | *.text) continue ;;  # fragments and sample output
        *) is_skipped "$(head -n 1 "$block")" || fail_block "no check for this language" ;;
    esac
    echo "done: ${block#*/}"
done
for block in blocks/*.console; do
    check_transcript
    echo "done: ${block#*/}"
done
for prefix in "${!skip_reasons[@]}"; do
    [[ -v used_prefixes[$prefix] ]] ||
        { echo "no page contains '$prefix'; remove it from skip_reasons"; exit 1; }
done
