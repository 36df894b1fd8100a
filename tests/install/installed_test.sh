#!/usr/bin/env bash
# Installs a build, relocates it, and tests the installed program and library.
# Usage: installed_test.sh CMAKE BUILD_DIRECTORY LAUNCHER...
set -Eeuo pipefail
cmake=$1 build_directory=$2 launcher=("${@:3}")
tests_directory=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
temporary_directory=$(mktemp -d)
trap 'rm -rf "$temporary_directory"' EXIT
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
cd "$temporary_directory"
prefix=$(pwd -P)/prefix

check_matches() { grep -qE -- "$1" "$2" || { echo "expected '$1' in:"; cat "$2"; exit 1; }; }

build_project() {
    "$cmake" -S "$1" -B "$2" -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
    "$cmake" --build "$2"
}

test_program_runs_after_relocation() {
    "$prefix/bin/ballast" run "$prefix/share/ballast/configs/quickstart.yaml" \
        --set dataset.per_class=10 >summary.txt
    check_matches accuracy summary.txt
    test -f "$prefix/share/ballast/slurm/run.sbatch"
}

test_program_needs_no_compiler_directory() {
    ldd "$prefix/bin/ballast" >libraries.txt
    check_matches "libstdc.* => ($prefix/|/usr/lib|/lib|${CONDA_PREFIX:-/lib})" libraries.txt
}

test_program_loads_no_library_from_working_directory() {
    mkdir data
    echo "not a library" >data/libm.so.6
    for program in "$build_directory/bin/ballast" "$prefix/bin/ballast"; do
        (cd data && "$program" --version)
    done
}

test_completion_lists_commands_and_flags() {
    # shellcheck source=/dev/null
    source "$prefix/share/bash-completion/completions/ballast"
    COMP_WORDS=(ballast pre) COMP_CWORD=1
    _ballast
    test "${COMPREPLY[*]}" = predict
    COMP_WORDS=(ballast run a.yaml --over) COMP_CWORD=3
    _ballast
    test "${COMPREPLY[*]}" = --overwrite
}

test_serial_program_links_no_mpi() {
    build_project "$tests_directory/install/consumer" consumer
    consumer/two_fits .
    ldd consumer/two_fits >libraries.txt
    check_matches libhdf5 libraries.txt
    # A parallel build of HDF5 itself depends on MPI.
    if grep libmpi libraries.txt; then
        ldd "$(awk '/libhdf5/ { print $3; exit }' libraries.txt)" >hdf5-libraries.txt
        check_matches libmpi hdf5-libraries.txt
    fi
}

# Usage: check_rings_example SOURCE_DIRECTORY BINARY_DIRECTORY ACCURACY_PREFIX
check_rings_example() {
    build_project "$1" "$2"
    "$2/rings" >serial.txt
    check_matches "^$3: (1[7-9]|20) of 20" serial.txt
    check_matches '^p-value: 0.001$' serial.txt
    "$prefix/bin/ballast" explain rings.h5 >rules.txt
    check_matches 'H1 points' rules.txt
    mv rings.h5 serial.h5
    "${launcher[@]}" 3 "$2/rings" >distributed.txt
    cmp serial.txt distributed.txt
    differences=$(h5diff serial.h5 rings.h5)
    test -z "$differences"
}

test_example_matches_on_one_and_three_ranks() {
    check_rings_example "$prefix/share/doc/ballast/examples/library" example correct
}

test_example_of_first_release_runs_unchanged() {
    check_rings_example "$tests_directory/fixtures/format-1/library" released-example right
}

"$cmake" --install "$build_directory" --prefix "$temporary_directory/original" >/dev/null
mv original "$prefix"
for test_name in $(compgen -A function test_); do
    echo "== $test_name"
    "$test_name"
done
