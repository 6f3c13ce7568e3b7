<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android">
    <uses-permission android:name="android.permission.CAMERA" />
    <uses-feature android:name="android.hardware.camera.any" />

    <!-- What `gestlet benchmark` starts over adb. -->
    <instrumentation android:name="dev.gestlet.demo.BenchmarkInstrumentation" android:targetPackage="dev.gestlet.demo" />

    <application android:label="Gestlet" android:allowBackup="false" android:theme="@android:style/Theme.Material.NoActionBar">
        <activity android:name="dev.gestlet.demo.LiveActivity" android:exported="true" android:screenOrientation="portrait">
            <intent-filter>
                <action android:name="android.intent.action.MAIN" />
                <category android:name="android.intent.category.LAUNCHER" />
            </intent-filter>
        </activity>
        <activity android:name="dev.gestlet.demo.TeachActivity" android:exported="false" android:screenOrientation="portrait" />
        <activity android:name="dev.gestlet.demo.BenchmarkActivity" android:exported="false" android:screenOrientation="portrait" />
    </application>
</manifest>
