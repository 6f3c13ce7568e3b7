pluginManagement { repositories { mavenCentral() } }
dependencyResolutionManagement { repositories { mavenCentral() } }

rootProject.name = "gestlet-android"
include(":gestlet", ":gestlet-executorch")
