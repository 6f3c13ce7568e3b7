// The last release without telemetry. Later ones ask for the INTERNET permission, and report from a provider.
val onnxRuntime = "1.28.0"

dependencies {
    "compileOnly"("org.robolectric:android-all:16-robolectric-13921718")
    "compileOnly"("com.microsoft.onnxruntime:onnxruntime:$onnxRuntime") // the AAR's classes, as a JAR
    "runtimeOnly"("com.microsoft.onnxruntime:onnxruntime-android:$onnxRuntime")
}
