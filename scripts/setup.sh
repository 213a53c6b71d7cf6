# shellcheck shell=bash
# The set-up steps of ./run, which defines $root. They print to standard error only, because standard
# output belongs to the command.
: "${root:?}"
export PATH="$root/.env/main/bin:$PATH"

# Prints the path of micromamba, mamba or conda, fetching micromamba if there is none.
package_manager() {
    local own="$root/.env/micromamba" platform=linux-64
    type -P micromamba || type -P mamba || type -P conda || {
        if [[ ! -x $own ]]; then
            [[ $(uname -m) == aarch64 ]] && platform=linux-aarch64
            mkdir -p "$root/.env"
            curl -fsSL -o "$own.part" \
                "https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-$platform" &&
                chmod +x "$own.part" && mv "$own.part" "$own" || return
        fi
        echo "$own"
    }
}

# install_environment NAME FILE: makes .env/NAME match FILE.
install_environment() {
    local prefix="$root/.env/$1" manager packages
    cmp -s "$2" "$prefix/installed.yml" && return
    manager=$(package_manager)
    mapfile -t packages < <(sed -n 's/^  - \([^ #]*\).*/\1/p' "$2")
    echo "Installing the packages of ${2#"$root/"} into .env/$1" >&2
    rm -rf "$prefix"
    "$manager" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}" >&2
    cp "$2" "$prefix/installed.yml"
}

# Xvfb, Mesa's software OpenGL, the programs that read back our pages and PDF files, and Slurm, whose
# conda-forge build does not start.
install_system_packages() {
    local packages=(xvfb xauth libgl1-mesa-dri libglx-mesa0 libegl-mesa0 chromium poppler-utils
        munge slurmctld slurmd slurm-client) as_root=()
    if ! type -P apt-get >/dev/null; then
        type -P xvfb-run chromium pdftotext munge sbatch >/dev/null && return
        echo "The tests need xvfb-run, Mesa's OpenGL, chromium, pdftotext, MUNGE and Slurm: install them." >&2
        return 1
    fi
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "${packages[@]}" 2>/dev/null | grep -cx installed) == "${#packages[@]}" ]] && return
    [[ $EUID == 0 ]] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}" >&2
}

with_private_display() {
    env -u WAYLAND_DISPLAY xvfb-run --auto-servernum --server-args='-screen 0 1600x1000x24 -nolisten tcp' "$@"
}

# build TARGET...
build() {
    [[ -f $root/build/build.ninja ]] || cmake -S "$root" --preset default --log-level=WARNING >&2
    cmake --build "$root/build" --parallel "$(nproc)" --target "$@" | sed '/no work to do\|Re-checking globbed/d' >&2
}

install_servers() {
    install_environment servers "$root/tests/remote/environment.yml"
    install_environment spark "$root/tests/cluster/environment.yml"
    # Started by root, as in a container, sshd needs an account and an empty folder to drop its rights into.
    [[ $EUID == 0 ]] || return 0
    mkdir -p /var/empty
    getent passwd sshd >/dev/null || useradd --system --no-create-home --shell /usr/sbin/nologin sshd
}
