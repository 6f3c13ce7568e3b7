extensions.configure<com.android.build.api.dsl.LibraryExtension> {
    defaultConfig.consumerProguardFiles("consumer-rules.pro")
}

dependencies {
    // Meets the 16 KB page rule, and predates the telemetry and INTERNET permission of 1.29.
    "implementation"("com.microsoft.onnxruntime:onnxruntime-android:1.27.0")
}
