package dev.gestlet.demo

import android.app.Activity
import android.content.Intent
import android.graphics.Typeface
import android.widget.Button
import android.widget.LinearLayout
import android.widget.ScrollView
import android.widget.TextView
import dev.gestlet.Bundle
import kotlin.concurrent.thread

/** The benchmark screen: measures the starter, and offers the JSON to share. */
class BenchmarkActivity : Activity() {
    override fun onCreate(saved: android.os.Bundle?) {
        super.onCreate(saved)
        val report = TextView(this).apply {
            typeface = Typeface.MONOSPACE
            text = "Measuring, for about a minute…"
            keepScreenOn = true
        }
        val share = Button(this).apply {
            text = "Share the JSON"
            isEnabled = false
            setOnClickListener {
                val sending = Intent(Intent.ACTION_SEND)
                    .setType("text/plain")
                    .putExtra(Intent.EXTRA_TEXT, report.text.toString())
                startActivity(Intent.createChooser(sending, null))
            }
        }
        val column = LinearLayout(this).apply {
            orientation = LinearLayout.VERTICAL
            addView(share)
            addView(report)
        }
        val page = ScrollView(this).apply {
            fitsSystemWindows = true
            addView(column)
        }
        setContentView(page)
        thread {
            val result = runCatching { measure() }
            runOnUiThread {
                report.text = result.getOrElse { it.message }
                share.isEnabled = result.isSuccess
            }
        }
    }

    private fun measure(): String {
        val phone = Phone(applicationContext)
        val benchmark = Benchmark(Bundle.builtIn("starter"), phone)
        // The defaults of `gestlet benchmark` on a device.
        return benchmark.run(phone.backends, seconds = 30.0, sustainS = 60.0).toString(1)
    }
}
