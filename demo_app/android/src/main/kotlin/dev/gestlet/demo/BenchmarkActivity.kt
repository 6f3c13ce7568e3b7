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
                val sending = Intent(Intent.ACTION_SEND).setType("text/plain").putExtra(Intent.EXTRA_TEXT, report.text.toString())
                startActivity(Intent.createChooser(sending, null))
            }
        }
        val column = LinearLayout(this).apply {
            orientation = LinearLayout.VERTICAL
            addView(share)
            addView(report)
        }
        setContentView(ScrollView(this).apply { fitsSystemWindows = true; addView(column) })
        thread {
            val phone = Phone(applicationContext)
            val result = runCatching { Benchmark(Bundle(assets, BUNDLE), phone).run(phone.backends, 30.0, 60.0).toString(1) }
            runOnUiThread {
                report.text = result.getOrElse { it.message }
                share.isEnabled = result.isSuccess
            }
        }
    }
}
