pluginManagement { repositories { mavenCentral() } }
dependencyResolutionManagement {
    repositories {
        mavenLocal { content { includeGroup("dev.gestlet") } }
        mavenCentral()
    }
}

rootProject.name = "driver"
