<?xml version="1.0" encoding="utf-8"?>
<!-- The pinned ONNX Runtime has no telemetry. Releases from 1.29 on start it from this provider. -->
<manifest xmlns:android="http://schemas.android.com/apk/res/android" xmlns:tools="http://schemas.android.com/tools">
    <application>
        <provider android:name="ai.onnxruntime.TelemetryInitializer" tools:node="remove" />
    </application>
</manifest>
