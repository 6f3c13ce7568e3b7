package dev.gestlet.demo

import android.content.Context
import android.content.Intent
import android.content.IntentFilter
import android.os.BatteryManager
import android.os.Build
import android.os.Debug
import android.os.PowerManager
import dev.gestlet.Backend
import dev.gestlet.Onnx
import java.io.File
import org.json.JSONObject

/** This Android device. Apps may not read the CPU's temperature, so the battery's stands in. */
class Phone(private val context: Context) : Device {
    override val facts: JSONObject
        get() = JSONObject()
            .put("board", "${Build.MANUFACTURER} ${Build.MODEL}")
            .put("os", "Android ${Build.VERSION.RELEASE}")
            .put("architecture", Build.SUPPORTED_ABIS[0])
            .put("versions", JSONObject().put("onnxruntime", Onnx.version))

    /** ONNX Runtime, and ExecuTorch if the app was built with it. */
    val backends: List<Backend>
        get() = listOfNotNull(Onnx, execuTorch())

    private fun execuTorch(): Backend? = runCatching {
        val factory = Class.forName("dev.gestlet.ExecuTorch").getConstructor(File::class.java)
        factory.newInstance(context.cacheDir) as Backend
    }.getOrNull()

    override fun threadCpuS() = Debug.threadCpuTimeNanos() / 1e9

    override fun temperatureC(): Double? {
        val battery = context.registerReceiver(null, IntentFilter(Intent.ACTION_BATTERY_CHANGED))
        val tenths = battery?.getIntExtra(BatteryManager.EXTRA_TEMPERATURE, 0) ?: return null
        return tenths / 10.0
    }

    override fun throttling(): List<String>? {
        if (Build.VERSION.SDK_INT < Build.VERSION_CODES.Q) return null
        val status = context.getSystemService(PowerManager::class.java).currentThermalStatus
        return if (status == 0) emptyList() else listOf("thermal status $status")
    }
}
