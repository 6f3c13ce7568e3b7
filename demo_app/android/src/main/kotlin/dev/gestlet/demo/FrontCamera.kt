package dev.gestlet.demo

import android.annotation.SuppressLint
import android.content.Context
import android.graphics.ImageFormat
import android.graphics.SurfaceTexture
import android.hardware.camera2.CameraCaptureSession
import android.hardware.camera2.CameraCharacteristics
import android.hardware.camera2.CameraDevice
import android.hardware.camera2.CameraManager
import android.media.Image
import android.media.ImageReader
import android.os.Handler
import android.os.HandlerThread
import android.view.Surface

/** Shows the front camera on [preview], and hands its newest frame to [onFrame], all on one thread of its own. */
@SuppressLint("MissingPermission")
class FrontCamera(
    context: Context,
    preview: SurfaceTexture,
    displayQuarterTurns: () -> Int,
    onFrame: (image: Image, rotation: Int) -> Unit,
    onFailure: (message: String) -> Unit,
) {
    private val thread = HandlerThread("camera").apply { start() }
    private val handler = Handler(thread.looper)
    private val reader = ImageReader.newInstance(WIDTH, HEIGHT, ImageFormat.YUV_420_888, BUFFERS)
    private var device: CameraDevice? = null
    private var closed = false

    init {
        val manager = context.getSystemService(Context.CAMERA_SERVICE) as CameraManager
        val id = manager.cameraIdList.firstOrNull { facesUser(manager, it) } ?: manager.cameraIdList.first()
        val sensorDegrees = manager.getCameraCharacteristics(id).get(CameraCharacteristics.SENSOR_ORIENTATION) ?: 0
        // A tablet or a foldable may turn the screen whatever the app asks for. A front camera turns the other way.
        val degreesPerQuarter = if (facesUser(manager, id)) 90 else 270
        val imageListener = ImageReader.OnImageAvailableListener {
            val rotation = (sensorDegrees + degreesPerQuarter * displayQuarterTurns()) % 360
            if (!closed) reader.acquireLatestImage()?.use { image -> onFrame(image, rotation) }
        }
        reader.setOnImageAvailableListener(imageListener, handler)
        preview.setDefaultBufferSize(WIDTH, HEIGHT)
        val surfaces = listOf(Surface(preview), reader.surface)
        val configured = object : CameraCaptureSession.StateCallback() {
            override fun onConfigured(session: CameraCaptureSession) {
                val request = device?.createCaptureRequest(CameraDevice.TEMPLATE_PREVIEW) ?: return
                surfaces.forEach(request::addTarget)
                session.setRepeatingRequest(request.build(), null, handler)
            }

            override fun onConfigureFailed(session: CameraCaptureSession) = onFailure("The camera cannot give $WIDTH×$HEIGHT frames.")
        }
        val opened = object : CameraDevice.StateCallback() {
            override fun onOpened(camera: CameraDevice) {
                if (closed) return camera.close()
                device = camera
                @Suppress("DEPRECATION") // its successor needs Android 9
                camera.createCaptureSession(surfaces, configured, handler)
            }

            override fun onDisconnected(camera: CameraDevice) = onError(camera, 0)

            override fun onError(camera: CameraDevice, error: Int) {
                camera.close()
                device = null
                onFailure("The camera stopped (error $error). Is another app using it?")
            }
        }
        manager.openCamera(id, opened, handler)
    }

    /** Runs [afterwards] on the camera's thread, once no more frames can come. */
    fun close(afterwards: () -> Unit) {
        handler.post {
            closed = true
            device?.close()
            device = null
            reader.close()
            afterwards()
        }
        handler.postDelayed({ thread.quitSafely() }, LINGER_MS)
    }

    private fun facesUser(manager: CameraManager, id: String): Boolean {
        val facing = manager.getCameraCharacteristics(id).get(CameraCharacteristics.LENS_FACING)
        return facing == CameraCharacteristics.LENS_FACING_FRONT
    }

    private companion object {
        // More pixels would go unread.
        const val WIDTH = 640
        const val HEIGHT = 480

        /** The fewest with which `acquireLatestImage` can skip a stale frame. */
        const val BUFFERS = 2

        /** A camera that is still opening must be able to report in. */
        const val LINGER_MS = 5000L
    }
}
