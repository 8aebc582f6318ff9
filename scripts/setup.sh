# shellcheck shell=bash
# Sourced by the other scripts. Installs what cowlick needs and exports its locations.
#
# Compilers and X11 come from apt. shaderc, lavapipe and the validation layers go into the cache directory, from
# micromamba if it is there and from apt otherwise, so the machine's own graphics drivers are never replaced.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/cowlick

log() { echo "cowlick: $*" >&2; }
has_command() { command -v "$1" >/dev/null; }

install_apt_packages() {
    has_command apt-get || { log "please install the equivalent of these Debian packages: $*"; exit 1; }
    log "installing $*"
    local sudo=()
    [ "$(id -u)" = 0 ] || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq >&2 || log "some package sources could not be updated; trying the others"
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >&2
}

has_library() { /sbin/ldconfig -p | grep -F "$1" >/dev/null; }

# install_missing NAME[:PACKAGE]...: installs the packages of those commands and libraries that are missing.
install_missing() {
    local item packages=()
    for item in "$@"; do
        has_command "${item%:*}" || { [[ $item = lib* ]] && has_library "${item%:*}"; } || packages+=("${item#*:}")
    done
    [ ${#packages[@]} = 0 ] || install_apt_packages "${packages[@]}"
}

# winit loads these when a window opens.
window_libraries=(libxkbcommon-x11.so.0:libxkbcommon-x11-0 libXcursor.so.1:libxcursor1 libXi.so.6:libxi6
    libX11-xcb.so.1:libx11-xcb1)

install_test_tools() { install_missing Xvfb:xvfb xdotool openbox parallel "${window_libraries[@]}"; }

install_rust() {
    local required_version installed_version
    required_version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$root/Cargo.toml")
    PATH=$cache/rust/bin:$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    installed_version=$(rustc --version 2>/dev/null | cut -d' ' -f2) || installed_version=0
    printf '%s\n' "$required_version" "$installed_version" | sort --version-sort --check=quiet && return
    if has_command micromamba; then
        micromamba create -qy -p "$cache/rust" -c conda-forge "rust>=$required_version" >&2
    else
        log "Rust $required_version or later is needed: see https://rustup.rs"
        exit 1
    fi
    hash -r
}

install_vulkan_with_micromamba() {
    prefix=$cache/env libraries=$cache/env/lib SHADERC_LIB_DIR=$cache/shaderc
    [ ! -e "$SHADERC_LIB_DIR/libshaderc_shared.so" ] || return 0
    log "installing shaderc, lavapipe and the validation layers into $prefix"
    micromamba create -qy -p "$prefix" -c conda-forge shaderc mesa-lavapipe vulkan-validation-layers libvulkan-loader >&2
    mkdir -p "$SHADERC_LIB_DIR"
    ln -sf "$libraries/libshaderc.so" "$SHADERC_LIB_DIR/libshaderc_shared.so"
}

install_vulkan_with_apt() {
    local apt=$cache/apt
    prefix=$apt/usr libraries=$apt/usr/lib/$(cc -print-multiarch) SHADERC_LIB_DIR=$apt/shaderc
    [ ! -e "$SHADERC_LIB_DIR/libshaderc_combined.a" ] || return 0
    has_command apt-get || { log "micromamba or apt is needed to install shaderc and a Vulkan driver"; exit 1; }
    log "unpacking shaderc, Mesa and the validation layers into $apt"
    mkdir -p "$apt"/download/{lists,archives}/partial "$apt/download/sources" "$SHADERC_LIB_DIR"
    cp -r /etc/apt/sources.list.d/. "$apt/download/sources"
    local release=() options=(-qq -o "Dir::Etc::sourceparts=$apt/download/sources" -o "Dir::Cache=$apt/download"
        -o "Dir::State::lists=$apt/download/lists" -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)")
    if grep -q bookworm /etc/os-release; then
        # Debian 12's own lavapipe has no mesh shaders.
        release=(-t bookworm-backports)
        grep -rqs '^[^#]*bookworm-backports' /etc/apt/sources.list{,.d} ||
            echo "deb http://deb.debian.org/debian bookworm-backports main" >"$apt/download/sources/backports.list"
    fi
    apt-get "${options[@]}" update >&2 || log "some package sources could not be updated; trying the others"
    apt-get "${options[@]}" "${release[@]}" install --download-only --reinstall --no-install-recommends \
        mesa-vulkan-drivers libvulkan1 vulkan-validationlayers libshaderc-dev glslang-dev spirv-tools >&2
    for package in "$apt"/download/archives/*.deb; do dpkg -x "$package" "$apt"; done
    [ ! -d "$apt/lib" ] || cp -a "$apt/lib" "$prefix"
    rm -rf "${apt:?}"/{download,lib}
    sed -i 's|"/usr/lib/[^"]*/|"|' "$prefix"/share/vulkan/*/*.json

    # Debian's shaderc leaves out the glslang and SPIRV-Tools that it calls, so join them into one archive.
    (
        cd "$libraries" || exit
        {
            echo "CREATE joined"
            printf 'ADDLIB %s\n' lib{shaderc_combined,glslang,MachineIndependent,GenericCodeGen,O[GS]*,SPIRV,SPIRV-Tools{,-opt}}.a
            echo SAVE
        } | ar -M
        mv joined "$SHADERC_LIB_DIR/libshaderc_combined.a"
    )
}

# Makes the cache's drivers and layers visible beside the machine's own.
use_cached_vulkan() {
    export LD_LIBRARY_PATH=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    export VK_ADD_DRIVER_FILES=$prefix/share/vulkan/icd.d VK_ADD_LAYER_PATH=$prefix/share/vulkan/explicit_layer.d
    export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-$cache}
}

# Tests and checks run on lavapipe, unless VK_DRIVER_FILES names another driver.
use_lavapipe() {
    use_cached_vulkan
    local drivers=("$prefix"/share/vulkan/icd.d/lvp_icd*.json)
    export VK_DRIVER_FILES=${VK_DRIVER_FILES:-${drivers[0]}}
}

install_missing c++:build-essential
install_rust
if has_command micromamba; then install_vulkan_with_micromamba; else install_vulkan_with_apt; fi
export SHADERC_LIB_DIR CARGO_TARGET_DIR
CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-$root/target}")
