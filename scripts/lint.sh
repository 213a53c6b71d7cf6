#!/usr/bin/env bash
# Checks the given files, or all of the project's, against a finished build (BUILD, default build/).
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export PATH="$PWD/.env/main/bin:$PATH"
# The compiler finds the environment's headers by itself, so the compile commands do not name them.
export CPLUS_INCLUDE_PATH="$PWD/.env/main/include"

build=${BUILD:-build}
if (($#)); then files=("$@"); else mapfile -t files < <(git ls-files --cached --others --exclude-standard); fi
matching() { printf '%s\n' "${files[@]}" | { grep -E "$1" || true; }; }

matching '\.(cpp|h|cu|cuh)$' | xargs -r clang-format --dry-run --Werror
matching '\.py$' | xargs -r ruff check --quiet
matching '\.py$' | xargs -r ruff format --check --quiet
matching '^resources/.*\.py$' | xargs -r mypy --strict --ignore-missing-imports --no-error-summary --cache-dir "$build/lint/mypy"
matching '(^|/)run$|\.sh$' | xargs -r shellcheck --external-sources

# A third of clang-tidy's time would go to parsing the standard library, so that is parsed once. Sources
# differ in their optimisation options, which the check of a precompiled header would object to.
mkdir -p "$build/lint"
printf '#include <%s>\n' algorithm chrono cmath filesystem format fstream functional map memory mutex numeric \
    optional ranges set span string thread variant vector >"$build/lint/standard.h"
clang++-22 -std=gnu++20 -O2 -DNDEBUG -fPIC -fpch-instantiate-templates -x c++-header \
    "$build/lint/standard.h" -o "$build/lint/standard.pch"
matching '\.cpp$' | xargs -r -n 1 -P "$(nproc)" clang-tidy -p "$build" --quiet \
    --extra-arg={-include-pch,"$(realpath "$build/lint/standard.pch")",-Xclang,-fno-validate-pch}

# A raw string can make moc overlook the test functions after it, which then never run.
for file in $(matching '_test\.cpp$'); do
    moc=$(find "$build/tests" -name "$(basename "$file" .cpp).moc")
    sed -n '/^private slots/,$ s/^    void \(\w*\)().*/\1/p' "$file" | while read -r name; do
        grep -q "\"$name\"" "$moc" || { echo "$file: moc has not seen $name" && exit 1; }
    done
done

# The compile commands of CUDA files are nvcc's, so these get clang's own. Its CUDA header wants one of
# cuRAND's, of which nothing is used.
cuda=$(echo .env/main/targets/*-linux)
touch "$build/lint/curand_mtgp32_kernel.h"
matching '\.cu$' | xargs -r -I FILE -P "$(nproc)" clang-tidy --quiet FILE -- -std=c++20 -I. -DFLUXSCOPE_HAS_CUDA \
    --cuda-host-only --cuda-path="$cuda" -nocudalib -Wno-unknown-cuda-version \
    -isystem "$cuda/include" -isystem "$cuda/include/cccl" -isystem "$build/lint"
echo "lint: ${#files[@]} files are clean"
