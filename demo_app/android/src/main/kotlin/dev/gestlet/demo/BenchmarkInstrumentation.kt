package dev.gestlet.demo

import android.app.Activity
import android.app.Instrumentation
import android.content.pm.ApplicationInfo
import dev.gestlet.Bundle
import dev.gestlet.GestletException
import java.io.File

/** Runs the benchmark for `am instrument`, and returns its JSON under the key `gestlet`. */
class BenchmarkInstrumentation : Instrumentation() {
    private lateinit var arguments: android.os.Bundle

    override fun onCreate(arguments: android.os.Bundle) {
        this.arguments = arguments
        start()
    }

    override fun onStart() {
        val answer = android.os.Bundle()
        try {
            if (targetContext.applicationInfo.flags and ApplicationInfo.FLAG_DEBUGGABLE != 0) {
                throw GestletException("A debuggable build is too slow to time. Run `gradle installRelease`.")
            }
            val phone = Phone(targetContext)
            val benchmark = Benchmark(Bundle(File(arguments.getString("bundle")!!)), phone)
            val seconds = arguments.getString("seconds")!!.toDouble()
            val sustainS = arguments.getString("sustain")!!.toDouble()
            answer.putString("gestlet", benchmark.run(phone.backends, seconds, sustainS).toString())
        } catch (error: GestletException) {
            answer.putString("error", error.message)
        }
        finish(Activity.RESULT_OK, answer)
    }
}
