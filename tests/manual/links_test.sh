#!/usr/bin/env bash
# Checks that every relative link and anchor in the README, the changelog and the manual resolves.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

strip_fenced_blocks() { awk '/^ *```/ { is_fenced = !is_fenced; next } !is_fenced' "$1"; }

# Prints the anchors that GitHub generates for the headings of page $1.
list_anchors() {
    strip_fenced_blocks "$1" | sed -nE '/^#+ /{s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p}'
}

list_relative_links() {
    strip_fenced_blocks "$1" | grep -oE '\]\([^) ]+\)' | sed -E 's/^\]\(|\)$//g; /^[a-z]+:/d'
}

link_count=0 broken_count=0
for page in README.md CHANGELOG.md docs/*.md; do
    while IFS= read -r link; do
        ((++link_count))
        path=${link%%#*}
        target=$page
        [[ -z $path ]] || target=$(dirname "$page")/$path
        if [[ ! -e $target ]]; then
            echo "$page: link '$link': $target does not exist"
            ((++broken_count))
        elif [[ $link == *#* ]] && ! grep -qxF -- "${link#*#}" <(list_anchors "$target"); then
            echo "$page: link '$link': $target has no such heading"
            ((++broken_count))
        fi
    done < <(list_relative_links "$page")
done

for page in docs/*.md; do
    grep -qF "]($page)" README.md && continue
    echo "README.md: no link to $page"
    ((++broken_count))
done

echo "$link_count links, $broken_count errors"
((link_count > 0 && broken_count == 0))
