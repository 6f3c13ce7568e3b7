pluginManagement {
    repositories {
        google()
        gradlePluginPortal()
    }
}

dependencyResolutionManagement {
    repositories {
        google()
        mavenCentral()
    }
}

rootProject.name = "gestlet-android"
include(":gestlet", ":gestlet-executorch", ":gestlet-mediapipe")
