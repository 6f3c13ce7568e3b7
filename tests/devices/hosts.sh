#!/usr/bin/env bash
# Builds and runs the Kotlin and Swift hosts on this machine, with the tools that setup.sh installed.
#   hosts.sh TOOLS BUILD build-kotlin | build-apk | build-swift | parse-kotlin FILE... | parse-swift FILE...
#   hosts.sh TOOLS BUILD kotlin|swift COMMAND...      for instance: benchmark BUNDLE 30 0
set -euo pipefail
tools=$1 build=$2
root=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "$build"
export ORT_DISABLE_TELEMETRY=1 PATH=/usr/bin:$PATH:$tools/conda/libexec/kotlin/bin
android=$tools/android/usr/share/java/com.android.android-23.jar
stdlib=$tools/conda/libexec/kotlin/lib/kotlin-stdlib.jar
libraries=$tools/ort/onnxruntime.jar:/usr/share/java/json-android.jar:$android

# Swift lives in a Debian 13 root, which sees this checkout, the tools and /tmp in their usual places.
in_trixie() {
    unshare -mn bash -ec '
        for folder in /proc /dev /tmp "$2" "$3" "$4"; do mkdir -p "$1$folder"; mount --rbind "$folder" "$1$folder"; done
        exec chroot "$1" env -C "$4" PATH=/usr/bin:/usr/sbin HOME="$4" "${@:5}"' - "$tools/trixie" "$root" "$tools/ort" "$build" "$@"
}

case $3 in
build-kotlin)
    kotlinc -nowarn -jvm-target 1.8 -Xlambdas=class -Xsam-conversions=class -cp "$libraries" -d "$build/app.jar" \
        "$root/sdk/android/gestlet/src" "$root/demo_app/android/src"
    kotlinc -nowarn -cp "$libraries:$build/app.jar" -d "$build/driver.jar" \
        "$root/tests/devices/kotlin" "$root/sdk/android/gestlet-executorch/src" ;;
build-apk)  # without ONNX Runtime's native library, which Debian does not build for Android
    cd "$build"
    rm -rf apk && mkdir -p apk/classes apk/assets && cd apk
    (cd classes && for jar in ../../app.jar "$stdlib" "$tools/ort/onnxruntime.jar"; do jar xf "$jar"; done && rm -rf META-INF)
    java -cp "$tools/android/usr/share/java/com.android.dx.jar" com.android.dx.command.Main \
        --dex --min-sdk-version=26 --output=classes.dex classes
    cp -r "$root/sdk/gestlet/starter.gestlet" assets/
    sed 's/<manifest /<manifest package="dev.gestlet.demo" /' "$root/demo_app/android/src/main/AndroidManifest.xml" > AndroidManifest.xml
    aapt package --min-sdk-version 26 -M AndroidManifest.xml -A assets -I "$android" -F unsigned.apk
    aapt add unsigned.apk classes.dex
    zipalign 4 unsigned.apk demo.apk
    keytool -genkeypair -keystore throwaway.p12 -storepass throwaway -keyalg RSA -dname CN=test
    apksigner sign --ks throwaway.p12 --ks-pass pass:throwaway demo.apk ;;
build-swift)
    in_trixie swift build --package-path "$root" --scratch-path "$build/swift" -c release
    in_trixie swiftc -O -wmo -I swift/release/Modules "$build"/swift/release/GestletCore.build/*.o -o driver \
        -import-objc-header "$tools/ort/include/onnxruntime/core/session/onnxruntime_c_api.h" \
        -L "$tools/ort/lib" -lonnxruntime -Xlinker -rpath -Xlinker "$tools/ort/lib" \
        "$root"/tests/devices/swift/*.swift "$root"/demo_app/ios/Sources/{Benchmark,Footage}.swift ;;
parse-kotlin) kotlinc -Xrender-internal-diagnostic-names -cp "$libraries:$build/app.jar" -d "$build/unused.jar" "${@:4}" ;;
parse-swift) in_trixie swiftc -frontend -parse "${@:4}" ;;
kotlin)
    unshare -n java ${JAVA_OPTIONS:-} -Donnxruntime.native.path="$tools/ort/lib" -cp "$build/app.jar:$build/driver.jar:$stdlib:$libraries" DriverKt "${@:4}" ;;
swift) in_trixie ./driver "${@:4}" ;;
esac
