package dev.gestlet

import android.content.res.AssetManager
import java.io.File
import java.io.IOException
import java.security.MessageDigest
import org.json.JSONArray
import org.json.JSONException
import org.json.JSONObject

/** A mistake in input or set-up. The message names the cause and the remedy. */
class GestletException(message: String, cause: Throwable? = null) : RuntimeException(message, cause)

internal inline fun <T> JSONArray.items(read: JSONArray.(Int) -> T): List<T> = List(length()) { read(it) }

/** A bundle's manifest, and its files, each checked by hash as it is read. */
class Bundle(val name: String, private val open: (String) -> ByteArray) {
    constructor(folder: File) : this(folder.path, { File(folder, it).readBytes() })

    constructor(assets: AssetManager, path: String) : this(path, { assets.open("$path/$it").use { file -> file.readBytes() } })

    private val json = parsing { JSONObject(String(raw("manifest.json"))).also(::checkVersion) }
    private val input = parsing { json.getJSONObject("input") }
    private val timing = parsing { json.getJSONObject("timing") }

    val model: String = parsing { json.getString("model") }

    /** `none` first, then the gestures, in the order of the scores. */
    val labels: List<String> = parsing { json.getJSONArray("labels").items { getString(it) } }
    val intervalS: Double = parsing { timing.getDouble("interval_s") }
    val frames: Int = parsing { timing.count("frames", 256) }
    val hop: Int = parsing { timing.count("hop", frames) }
    val stateSize: Int = parsing { json.count("state_size", 1 shl 26) }
    val trigger: TriggerSettings = parsing { TriggerSettings.from(json.getJSONObject("trigger")) }
    val isVideo: Boolean = parsing { input.getString("kind") == "video" }

    val colour: Boolean = input.optBoolean("colour")

    init {
        if (input.optBoolean("flow")) throw GestletException("$name holds $model, which needs optical flow and runs in Python only.")
    }

    /** The side of a video model's square. */
    val size: Int = parsing { if (isVideo) input.count("size", 1024) else 0 }
    val axes: Int = parsing { if (isVideo) 0 else input.count("axes", 3) }
    val joints: List<String> = parsing {
        if (isVideo) emptyList() else input.getJSONObject("skeleton").getJSONArray("joints").items { getString(it) }
    }

    /** For each of a body's 25 joints, the MediaPipe points whose mean it is; empty without a tracked body. */
    val bodySources: List<IntArray> = parsing {
        input.optJSONArray("body_sources")?.items { getJSONArray(it).items { at -> getInt(at) }.toIntArray() }.orEmpty()
    }

    /** The shape of the graph's `step` input: bytes for video, floats for keypoints. */
    val stepShape: LongArray
        get() = (if (isVideo) listOf(1, frames, size, size, 3).take(if (colour) 5 else 4) else listOf(1, frames, joints.size, axes + 1))
            .map(Int::toLong).toLongArray()

    /** The manifest's entry for a format: `path`, `precision`, `made_with` and `verified`. */
    fun format(backend: String): JSONObject = parsing { json.getJSONObject("formats") }.optJSONObject(backend)
        ?: throw GestletException("$name has no $backend model. Run `gestlet export` with `--to $backend`.")

    fun modelFile(backend: String): ByteArray = read(parsing { format(backend).getString("path") })

    fun read(path: String): ByteArray {
        if (!Regex("""\w[\w.-]*(/\w[\w.-]*)*""").matches(path)) throw GestletException("$path points outside the bundle $name.")
        val bytes = raw(path)
        val digest = MessageDigest.getInstance("SHA-256").digest(bytes).joinToString("") { "%02x".format(it) }
        if (digest != parsing { json.getJSONObject("files").optString(path) }) {
            throw GestletException("$name is damaged: $path does not match its SHA-256 in the manifest. Copy the bundle again.")
        }
        return bytes
    }

    private fun raw(path: String): ByteArray = try {
        open(path)
    } catch (error: IOException) {
        throw GestletException("$name has no readable $path. Give the whole .gestlet folder.", error)
    }

    private fun checkVersion(manifest: JSONObject) {
        val version = manifest.getInt("format_version")
        if (version != 1) throw GestletException("$name has format version $version, and this library reads version 1. Upgrade it.")
    }

    private fun JSONObject.count(key: String, most: Int): Int =
        getInt(key).also { if (it !in 1..most) throw JSONException("$key is $it") }

    private inline fun <T> parsing(read: () -> T): T = try {
        read()
    } catch (error: JSONException) {
        throw GestletException("The manifest of $name is damaged (${error.message}). Copy the bundle again.", error)
    }
}
