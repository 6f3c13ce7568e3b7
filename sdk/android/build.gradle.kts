// Plain JARs, which need no Android plugin: `gradle publishToMavenLocal`.
import org.jetbrains.kotlin.gradle.dsl.JvmTarget
import org.jetbrains.kotlin.gradle.dsl.KotlinJvmProjectExtension
import org.jetbrains.kotlin.gradle.dsl.KotlinVersion

plugins { kotlin("jvm") version "2.3.20" apply false }

subprojects {
    apply(plugin = "org.jetbrains.kotlin.jvm")
    apply(plugin = "maven-publish")
    group = "dev.gestlet"
    version = "0.1.0"

    // What an app built with Kotlin 2.0 or later can read.
    extensions.configure<KotlinJvmProjectExtension> {
        coreLibrariesVersion = "2.0.21"
        compilerOptions.languageVersion.set(KotlinVersion.fromVersion("2.0"))
        compilerOptions.apiVersion.set(KotlinVersion.fromVersion("2.0"))
        compilerOptions.jvmTarget.set(JvmTarget.JVM_1_8)
    }
    tasks.withType<JavaCompile> { options.release.set(8) }
    extensions.configure<JavaPluginExtension> {
        disableAutoTargetJvm()
        withSourcesJar()
    }
    extensions.configure<PublishingExtension> {
        publications.create<MavenPublication>("library") {
            from(components["java"])
            pom.licenses { license { name.set("Apache-2.0") } }
        }
    }
    // Without Gradle's own metadata, an Android build and a Maven build read the same POM.
    tasks.withType<GenerateModuleMetadata> { enabled = false }

    // Each module brings the starters, the hand tracker and the matcher in its runtime's format.
    val format = if (name == "gestlet") "onnx" else "executorch"
    val python = rootDir.resolve("../gestlet")
    tasks.named<ProcessResources>("processResources") {
        into("dev/gestlet/shipped") {
            from(python) {
                if (format == "onnx") {
                    include("*.gestlet/*.json", "*.gestlet/*.txt", "*.gestlet/*.onnx", "tracking/NOTICE.txt")
                } else {
                    include("*.gestlet/*.pte")
                }
                include("tracking/hand_graphs/$format/*", "teaching/matcher_graphs/$format/*")
                includeEmptyDirs = false
            }
        }
    }
}
