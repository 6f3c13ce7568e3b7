plugins {
    id("com.android.application") version "8.13.0"
    id("org.jetbrains.kotlin.android") version "2.3.20"
}

val copyStarter by tasks.registering(Sync::class) {
    from("../../sdk/gestlet/starter.gestlet") { exclude("model.mlpackage/**") }
    into(layout.buildDirectory.dir("starter/starter.gestlet"))
}

android {
    namespace = "dev.gestlet.demo"
    compileSdk = 35
    defaultConfig {
        minSdk = 24
        targetSdk = 35
        versionCode = 1
        versionName = "0.1.0"
    }
    compileOptions {
        sourceCompatibility = JavaVersion.VERSION_17
        targetCompatibility = JavaVersion.VERSION_17
    }
    sourceSets["main"].assets.srcDir(layout.buildDirectory.dir("starter"))
}

kotlin.compilerOptions.jvmTarget.set(org.jetbrains.kotlin.gradle.dsl.JvmTarget.JVM_17)
tasks.named("preBuild") { dependsOn(copyStarter) }

dependencies {
    implementation("dev.gestlet:gestlet:0.1.0")
    runtimeOnly("dev.gestlet:gestlet-executorch:0.1.0") // for the benchmark alone; an app needs only the line above
}
