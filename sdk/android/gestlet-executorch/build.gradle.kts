dependencies {
    "api"(project(":gestlet"))
    // Must be the release that wrote the bundle's model.pte, or the next minor one.
    "implementation"("org.pytorch:executorch-android:1.5.1")
}
