#!/usr/bin/env bash
# Builds and runs the Kotlin, Swift and web hosts on this machine, with the tools that setup.sh installed.
#   hosts.sh TOOLS BUILD build-kotlin | build-apk | build-swift | build-web | parse-swift FILE...
#   hosts.sh TOOLS BUILD kotlin|swift|web COMMAND...      for instance: benchmark BUNDLE 30 0
set -euo pipefail
tools=$1 build=$2
root=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "$build"
export ORT_DISABLE_TELEMETRY=1 JAVA_HOME=$tools/gradle/lib/jvm GRADLE_USER_HOME=$tools/gradle-home
export PATH=$JAVA_HOME/bin:$PATH

gradle() {  # gradle PROJECT TASK...: what is published goes to a Maven repository of this build's own
    # The JDK of the tools trusts the certificates that this system trusts.
    "$tools/gradle/bin/gradle" --quiet --no-daemon -Djavax.net.ssl.trustStore=/etc/ssl/certs/java/cacerts \
        -Dorg.gradle.jvmargs="-Xmx2g -XX:TieredStopAtLevel=1" \
        -Pkotlin.compiler.execution.strategy=in-process -Dmaven.repo.local="$build/maven" -p "$@"
}

# Swift lives in a Debian 13 root, which sees this checkout, the tools and /tmp in their usual places.
in_trixie() {
    unshare -mn bash -ec '
        for folder in /proc /dev /tmp "$2" "$3" "$4"; do mkdir -p "$1$folder"; mount --rbind "$folder" "$1$folder"; done
        exec chroot "$1" env -C "$4" PATH=/usr/bin:/usr/sbin HOME="$4" "${@:5}"' - "$tools/trixie" "$root" "$tools/ort" "$build" "$@"
}

case $3 in
build-kotlin)
    gradle "$root/sdk/android" :gestlet:publishToMavenLocal
    gradle "$root/tests/devices/kotlin" -Pinto="$build/kotlin" gather ;;
build-apk)  # with the real classes of ONNX Runtime's AAR, and without its native libraries
    cd "$build"
    rm -rf apk && mkdir apk && cd apk
    java -cp ../kotlin/tools/r8-*.jar com.android.tools.r8.D8 --min-api 24 --release --lib ../kotlin/jars/android-all-*.jar \
        --output . ../kotlin/jars/{gestlet-0*,kotlin-stdlib-*,demo}.jar ../kotlin/aar/classes.jar
    sed 's/<manifest /<manifest package="dev.gestlet.demo" /' "$root/demo_app/android/src/main/AndroidManifest.xml" > AndroidManifest.xml
    aapt package --min-sdk-version 24 -M AndroidManifest.xml -I "$tools/android/usr/share/java/com.android.android-23.jar" -F unsigned.apk
    aapt add unsigned.apk classes.dex
    zipalign 4 unsigned.apk demo.apk
    keytool -genkeypair -keystore throwaway.p12 -storepass throwaway -keyalg RSA -dname CN=test
    apksigner sign --ks throwaway.p12 --ks-pass pass:throwaway demo.apk ;;
build-swift)
    in_trixie swift build --package-path "$root" --scratch-path "$build/swift" -c release
    in_trixie swiftc -O -wmo -I swift/release/Modules "$build"/swift/release/GestletCore.build/*.o -o driver \
        -import-objc-header "$tools/ort/onnxruntime_c_api.h" \
        -L "$tools/ort/lib" -lonnxruntime -Xlinker -rpath -Xlinker "$tools/ort/lib" \
        "$root"/tests/devices/swift/*.swift "$root"/demo_app/ios/Sources/{Benchmark,Footage}.swift ;;
build-web) make --no-print-directory -C "$root" sdk/web/dist/index.js ;;
parse-swift) in_trixie swiftc -frontend -parse "${@:4}" ;;
kotlin)
    read -ra options <<< "${JAVA_OPTIONS:-}"
    unshare -n java "${options[@]}" -cp "$build/kotlin/jars/*" DriverKt "${@:4}" ;;
swift) in_trixie env SHIPPED="$root/sdk/gestlet" ./driver "${@:4}" ;;
web) unshare -n node "$root/tests/devices/web/driver.mjs" "${@:4}" ;;
esac
