pluginManagement {
    repositories {
        google()
        mavenCentral()
    }
}

dependencyResolutionManagement {
    repositories {
        mavenLocal { content { includeGroup("dev.gestlet") } } // filled by `gradle publishToMavenLocal` in sdk/android
        google()
        mavenCentral()
    }
}

rootProject.name = "gestlet-demo"
