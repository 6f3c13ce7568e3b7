// An app on the JVM that depends on the published library, as any other would. It compiles the demo app too.
plugins { kotlin("jvm") version "2.3.20" }

val root = rootDir.resolve("../../..")
val demo = sourceSets.create("demo") { kotlin.srcDir(root.resolve("demo_app/android/src/main/kotlin")) }
configurations["demoImplementation"].extendsFrom(configurations["api"])
// These two need libraries that only Android can run, so stand-ins take their place.
sourceSets["main"].kotlin.srcDirs(root.resolve("sdk/android/gestlet-executorch/src/main/kotlin"), root.resolve("sdk/android/adapters"))

val aar = configurations.create("aar")
val r8 = configurations.create("r8")

dependencies {
    api("dev.gestlet:gestlet:0.1.0") { exclude(module = "onnxruntime-android") }
    api("com.microsoft.onnxruntime:onnxruntime:1.28.0")
    api("org.robolectric:android-all:16-robolectric-13921718")
    implementation(demo.output)
    aar("com.microsoft.onnxruntime:onnxruntime-android:1.32.0@aar")
    r8("com.android.tools:r8:9.6.3")
}

val demoJar = tasks.register<Jar>("demoJar") {
    archiveFileName = "demo.jar"
    from(demo.output)
}

tasks.register<Sync>("gather") {
    into(providers.gradleProperty("into"))
    into("jars") { from(tasks.jar, demoJar, configurations.runtimeClasspath.map { it.filter(File::isFile) }) }
    into("aar") { from({ zipTree(aar.singleFile) }) }
    into("tools") { from(r8) }
}
