// Must be the release that wrote the bundle's model.pte, or the next minor one.
val execuTorch = "org.pytorch:executorch-android:1.5.1"

// Without the Android plugin, Gradle does not look inside an AAR.
val aar = configurations.create("aar") { isTransitive = false }
val unpackClasses = tasks.register<Sync>("unpackClasses") {
    from({ zipTree(aar.singleFile) }) { include("classes.jar") }
    into(layout.buildDirectory.dir("aar"))
}

dependencies {
    aar("$execuTorch@aar")
    "api"(project(":gestlet"))
    "compileOnly"(files(layout.buildDirectory.file("aar/classes.jar")).builtBy(unpackClasses))
    "runtimeOnly"(execuTorch)
}
