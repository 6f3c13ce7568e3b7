// This plugin needs Gradle 9.1, and compiles Kotlin by itself.
plugins { id("com.android.application") version "9.0.0" }

android {
    namespace = "dev.gestlet.demo"
    compileSdk = 36
    defaultConfig {
        minSdk = 24
        targetSdk = 36
        versionCode = 1
        versionName = "0.1.0"
    }
    // A debuggable build is much slower, so the benchmark needs this one. The debug key lets anyone install it.
    buildTypes.getByName("release") { signingConfig = signingConfigs.getByName("debug") }
}

dependencies {
    implementation("dev.gestlet:gestlet:0.1.0")
    runtimeOnly("dev.gestlet:gestlet-executorch:0.1.0") // for the benchmark alone; an app needs only the line above
}
