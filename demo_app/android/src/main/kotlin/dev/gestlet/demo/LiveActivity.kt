package dev.gestlet.demo

import android.Manifest
import android.app.Activity
import android.content.Intent
import android.content.pm.PackageManager
import android.graphics.SurfaceTexture
import android.graphics.Typeface
import android.media.Image
import android.view.Gravity
import android.view.TextureView
import android.widget.Button
import android.widget.LinearLayout
import android.widget.TextView
import dev.gestlet.Options
import dev.gestlet.Recognizer
import dev.gestlet.Result

const val BUNDLE = "starter.gestlet"

// What fits below the preview on a small phone.
private const val EVENTS_SHOWN = 5
private const val LABEL_COLUMNS = 8
private const val BAR_COLUMNS = 20

/** The camera, live scores and the last events. */
class LiveActivity : Activity(), TextureView.SurfaceTextureListener {
    private lateinit var preview: TextureView
    private lateinit var status: TextView
    private var stop: (() -> Unit)? = null
    private var resumed = false

    override fun onCreate(saved: android.os.Bundle?) {
        super.onCreate(saved)
        preview = TextureView(this).also { it.surfaceTextureListener = this }
        status = TextView(this).apply {
            typeface = Typeface.MONOSPACE
            text = "Gestlet needs the camera."
        }
        val benchmark = Button(this).apply {
            text = "Benchmark"
            setOnClickListener { startActivity(Intent(context, BenchmarkActivity::class.java)) }
        }
        val height = resources.displayMetrics.heightPixels / 2
        setContentView(
            LinearLayout(this).apply {
                orientation = LinearLayout.VERTICAL
                setGravity(Gravity.CENTER_HORIZONTAL)
                fitsSystemWindows = true
                keepScreenOn = true
                addView(preview, height * 3 / 4, height)
                addView(benchmark)
                addView(status)
            },
        )
        if (!mayFilm()) requestPermissions(arrayOf(Manifest.permission.CAMERA), 0)
    }

    override fun onResume() {
        super.onResume()
        resumed = true
        start()
    }

    override fun onPause() {
        resumed = false
        stop?.invoke()
        stop = null
        super.onPause()
    }

    private fun mayFilm() = checkSelfPermission(Manifest.permission.CAMERA) == PackageManager.PERMISSION_GRANTED

    private fun start() {
        val texture = preview.surfaceTexture
        if (!resumed || texture == null || stop != null || !mayFilm()) return
        // The starter names directions as a mirror shows them. A bundle of your own reads the camera as it is.
        val recognizer = Recognizer.load(assets, BUNDLE, Options(mirrored = BUNDLE == "starter.gestlet"))
        var events = listOf<String>()
        fun show(text: String) = runOnUiThread { status.text = text }
        fun onFrame(image: Image, rotation: Int) {
            val result = recognizer.push(image, rotation)
            result.event?.let { events = (listOf(it.label) + events).take(EVENTS_SHOWN) }
            val bars = scoreBars(result)
            show("Swipe a hand, or draw a circle.\n\n$bars\n\nLast: ${events.joinToString()}")
        }
        val camera = FrontCamera(this, texture, ::onFrame, onFailure = ::show)
        stop = { camera.close(recognizer::close) }
    }

    /** A line for each gesture. `none`, which comes first, is left out. */
    private fun scoreBars(result: Result) = (1 until result.labels.size).joinToString("\n") { gesture ->
        val bar = "█".repeat((result.scores[gesture] * BAR_COLUMNS).toInt())
        result.labels[gesture].padEnd(LABEL_COLUMNS) + bar
    }

    override fun onSurfaceTextureAvailable(texture: SurfaceTexture, width: Int, height: Int) = start()

    override fun onSurfaceTextureSizeChanged(texture: SurfaceTexture, width: Int, height: Int) = Unit

    override fun onSurfaceTextureUpdated(texture: SurfaceTexture) = Unit

    override fun onSurfaceTextureDestroyed(texture: SurfaceTexture) = true
}
