package dev.gestlet.demo

import android.Manifest
import android.app.Activity
import android.content.pm.PackageManager
import android.graphics.SurfaceTexture
import android.graphics.Typeface
import android.media.Image
import android.view.Gravity
import android.view.TextureView
import android.view.View
import android.widget.Button
import android.widget.LinearLayout
import android.widget.TextView
import dev.gestlet.GestletException
import dev.gestlet.Options
import dev.gestlet.Recognizer
import dev.gestlet.Result
import java.io.File

const val BUNDLE = "starter-hands"

/** A screen with the front camera, some controls and a text. Its recognizer lives on the camera's thread. */
abstract class CameraActivity : Activity(), TextureView.SurfaceTextureListener {
    private lateinit var preview: TextureView
    private lateinit var status: TextView
    private var camera: FrontCamera? = null
    private var recognizer: Recognizer? = null
    private var resumed = false

    protected val taughtFile get() = File(filesDir, "taught.json")

    protected abstract fun controls(): List<View>

    /** Returns the text to show. It runs on the camera's thread. */
    protected abstract fun onResult(recognizer: Recognizer, result: Result, timeS: Double): String

    override fun onCreate(saved: android.os.Bundle?) {
        super.onCreate(saved)
        preview = TextureView(this).also { it.surfaceTextureListener = this }
        status = TextView(this).apply {
            typeface = Typeface.MONOSPACE
            text = "Gestlet needs the camera."
        }
        val height = resources.displayMetrics.heightPixels * 2 / 5
        setContentView(
            LinearLayout(this).apply {
                orientation = LinearLayout.VERTICAL
                setGravity(Gravity.CENTER_HORIZONTAL)
                fitsSystemWindows = true
                keepScreenOn = true
                addView(preview, height * 3 / 4, height)
                controls().forEach(::addView)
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
        camera?.close {
            recognizer?.close()
            recognizer = null
        }
        camera = null
        super.onPause()
    }

    protected fun button(title: String, onClick: () -> Unit) = Button(this).apply {
        text = title
        setOnClickListener { onClick() }
    }

    private fun mayFilm() = checkSelfPermission(Manifest.permission.CAMERA) == PackageManager.PERMISSION_GRANTED

    private fun start() {
        val texture = preview.surfaceTexture
        if (!resumed || texture == null || camera != null || !mayFilm()) return
        camera = FrontCamera(this, texture, { preview.display?.rotation ?: 0 }, ::onFrame, onFailure = ::show)
    }

    private fun onFrame(image: Image, rotation: Int) = try {
        // The starters name directions as a mirror shows them. A bundle of your own reads the camera as it is.
        val loaded = recognizer ?: Recognizer.load(BUNDLE, Options(mirrored = true, taught = taughtFile.takeIf(File::exists)))
        recognizer = loaded
        show(onResult(loaded, loaded.push(image, rotation), image.timestamp / 1e9))
    } catch (error: GestletException) {
        show(error.message.orEmpty())
    }

    private fun show(text: String) = runOnUiThread { status.text = text }

    override fun onSurfaceTextureAvailable(texture: SurfaceTexture, width: Int, height: Int) = start()

    override fun onSurfaceTextureSizeChanged(texture: SurfaceTexture, width: Int, height: Int) = Unit

    override fun onSurfaceTextureUpdated(texture: SurfaceTexture) = Unit

    override fun onSurfaceTextureDestroyed(texture: SurfaceTexture) = true
}
