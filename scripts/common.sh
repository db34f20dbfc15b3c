# shellcheck shell=bash
# Shared by the scripts here and by .ci/run: installs what is missing and builds a preset.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck disable=SC2034
build_packages=(g++ cmake ninja-build ccache pkgconf libfmt-dev libcli11-dev libre2-dev nlohmann-json3-dev libgtest-dev
    libboost-context-dev)
# shellcheck disable=SC2034
test_packages=(git parallel valgrind)

say() { printf '%s\n' "$*" >&2; }

# Installs those of the named Debian packages that are missing. On other systems it only lists them.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        say "This is not Debian or Ubuntu. If the build fails, install the equivalents of: $*"
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    say "Installing with apt-get: ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Installs conda-forge packages into .deps/NAME. Fails without micromamba.
install_from_conda_forge() {
    local name=$1
    shift
    [[ ! -d $root/.deps/$name/conda-meta ]] || return 0
    if ! command -v micromamba >/dev/null; then
        say "Cannot install $* from conda-forge: micromamba is not on the PATH."
        return 1
    fi
    say "Installing from conda-forge into .deps/$name: $*"
    micromamba create --yes --quiet --prefix "$root/.deps/$name" --override-channels --channel conda-forge "$@" >&2
}

# Prints CK_BACKEND if it is set, else the best back end that this machine has.
choose_backend() {
    case ${CK_BACKEND:-auto} in
        auto) cmake -P "$root/cmake/find_gpus.cmake" ;;
        cpu | cuda | hip) echo "$CK_BACKEND" ;;
        *)
            say "CK_BACKEND is '$CK_BACKEND' but must be auto, cpu, cuda or hip"
            return 1
            ;;
    esac
}

# configure_and_build PRESET TARGET [CMAKE OPTION...]. It prints to standard error, which keeps --json - clean.
configure_and_build() {
    local preset=$1 target=$2
    shift 2
    (cd "$root" && cmake --preset "$preset" --log-level=WARNING "$@" && cmake --build --preset "$preset" --target "$target") >&2
}
