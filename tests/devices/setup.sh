#!/usr/bin/env bash
# Installs what `make test-devices` needs into the folder $1: QEMU with an Arm system, Gradle, Swift, and the
# Android tools that Debian has. It needs root on x86-64 Debian, micromamba, and about 5 GB.
# A finished step is not repeated.
set -euo pipefail
tools=$1
python=$(realpath -s "$2")
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$tools"
cd "$tools"

step() {  # step NAME: runs the function NAME to fill the folder NAME
    [ -e "$1.done" ] && return
    echo "Installing $1 in $tools"
    rm -rf --one-file-system "$1"
    "$1" > "$1.log" 2>&1 &
    wait $! || { tail -n 20 "$1.log"; exit 1; }
    touch "$1.done"
}

mirror() { apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | head -n 1; }

other_apt() {  # other_apt SUITE ARGUMENTS...: apt-get for another Debian release, without touching this system
    local state=$tools/apt-$1 key=/usr/share/keyrings/debian-archive-keyring.gpg
    mkdir -p "$state/lists/partial"
    printf '%s [signed-by=%s] %s %s main\n' deb "$key" "$(mirror)" "$1" deb-src "$key" "$(mirror)" "$1" > "$state/sources.list"
    local options=(-o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$state/lists"
        -o "Dir::Cache=$state" -o APT::Sandbox::User=root -o Acquire::Check-Valid-Until=false)
    apt-get "${options[@]}" update
    apt-get "${options[@]}" "${@:2}"
}

packages() {
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends debian-archive-keyring mmdebstrap \
        openssh-client libwrap0 adb aapt apksigner zipalign iproute2 gcc libc6-dev procps zip ca-certificates-java chromium
}

x86() {  # unpacked, not installed, so that no sshd starts on this machine
    mkdir x86 && cd x86
    apt-get download openssh-server qemu-user
    for package in *.deb; do dpkg -x "$package" .; done
    apt-get install -y --no-install-recommends libcapstone4 libnuma1 liburing2 libglib2.0-0
    id sshd || useradd --system --no-create-home --shell /usr/sbin/nologin sshd
}

conda() { micromamba create -y -p "$tools/conda" -c conda-forge qemu-execve-aarch64=10; }

gradle() { micromamba create -y -p "$tools/gradle" -c conda-forge gradle=9.2 openjdk=21; }

arm() {
    mmdebstrap --variant=extract --arch=arm64 --skip=check/qemu \
        --include=python3,python3-venv,coreutils,libstdc++6,libgl1,libglib2.0-0 bookworm arm "$(mirror)"
}

wheels() {
    local versions
    versions=$("$python" -m pip freeze | grep -iE '^(numpy|onnxruntime|av|platformdirs|typer|rich|msgspec|jinja2|psutil|ai.edge.litert|opencv-python|pooch)==')
    # shellcheck disable=SC2086
    "$python" -m pip download --dest wheels --only-binary=:all: --python-version=3.11 --platform=manylinux2014_aarch64 \
        --platform=manylinux_2_{24,26,27,28,31,34,35}_aarch64 $versions
    "$python" -m pip install --target wheels/installed --no-deps --only-binary=:all: --python-version=3.11 \
        --platform=manylinux2014_aarch64 --platform=manylinux_2_{24,26,27,28,31,34,35}_aarch64 wheels/*.whl
}

counter() { mkdir counter && gcc -O2 -shared -fPIC "$here/../../benchmarks/figures/peers/count_instructions.c" -o counter/plugin.so; }

trixie() { mmdebstrap --variant=apt --include=swiftlang,swiftlang-dev,adbd,libc6-dev,libstdc++-14-dev,binutils,git,procps trixie trixie "$(mirror)"; }

android() {  # Debian's aapt reads only an old framework's resources
    mkdir android && cd android
    other_apt bullseye download libandroid-23-java
    for package in *.deb; do dpkg -x "$package" .; done
}

ort() {  # ONNX Runtime for Swift: the C header from Debian, and the Python wheel's library
    mkdir -p ort/lib && cd ort
    other_apt trixie download libonnxruntime-dev
    dpkg -x libonnxruntime-dev_*.deb package
    cp "$(find package -name onnxruntime_c_api.h)" .
    cp "$("$python" -c 'import sysconfig; print(sysconfig.get_path("platlib"))')"/onnxruntime/capi/libonnxruntime.so.* lib/libonnxruntime.so.1
    ln -s libonnxruntime.so.1 lib/libonnxruntime.so
}

# System packages do not live in the folder, so look for one instead of trusting the mark.
command -v mmdebstrap > /dev/null || rm -f packages.done x86.done
cmp --silent "$here/../../requirements.lock" wheels.lock || rm -f wheels.done
cp "$here/../../requirements.lock" wheels.lock
for name in packages x86 conda gradle arm wheels counter trixie android ort; do step "$name"; done
