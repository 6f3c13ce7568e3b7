dependencies {
    "api"(project(":gestlet"))
    // The app adds this itself, and so chooses the version and accepts what it reports to Google.
    "compileOnly"("com.google.mediapipe:tasks-vision:0.10.26")
}
