package dev.gestlet

import android.content.res.AssetManager
import java.io.File
import java.io.IOException
import org.json.JSONArray
import org.json.JSONException
import org.json.JSONObject

internal inline fun <T> JSONArray.items(read: JSONArray.(Int) -> T): List<T> =
    List(length()) { read(it) }

internal fun JSONArray.strings(): List<String> = items { getString(it) }

private fun JSONArray.ints(): IntArray = items { getInt(it) }.toIntArray()

/**
 * A bundle's manifest, and its files, each checked by hash as it is read.
 *
 * Unknown keys are passed over at every depth, so the manifest can gain optional ones.
 */
class Bundle(val name: String, private val open: (String) -> ByteArray) {
    constructor(folder: File) : this(folder.path, { File(folder, it).readBytes() })

    constructor(assets: AssetManager, path: String) :
        this(path, { assets.open("$path/$it").use { file -> file.readBytes() } })

    private val json = parsing { readManifest() }
    private val input = parsing { json.getJSONObject("input") }
    private val timing = parsing { json.getJSONObject("timing") }

    val model: String = parsing { json.getString("model") }

    /** `none` first, then the gestures, in the order of the scores. */
    val labels: List<String> = parsing { json.getJSONArray("labels").strings() }
    val intervalS: Double = parsing { timing.getDouble("interval_s") }
    val frames: Int = parsing { timing.count("frames", MAX_FRAMES) }
    val hop: Int = parsing { timing.count("hop", frames) }
    val stateSize: Int = parsing { json.count("state_size", MAX_STATE_SIZE) }
    val trigger: TriggerSettings = parsing { TriggerSettings.from(json.getJSONObject("trigger")) }
    val isVideo: Boolean = parsing { input.getString("kind") == "video" }
    val colour: Boolean = input.optBoolean("colour")
    val hasNoneClips: Boolean = json.optBoolean("has_none_clips")
    val clipFit: String = json.optString("clip_fit", "mean")

    /** What its tracker follows. It has none if it reads video, or was trained on keypoint files. */
    val trackedHands: Int = input.optJSONObject("tracking")?.optInt("hands")?.coerceIn(0, 2) ?: 0
    val tracksBody: Boolean = input.optJSONObject("tracking")?.optBoolean("body") == true

    /** Above 0, tracked points are scaled as if the picture's longer side had this length. */
    val pictureSide: Int = input.optInt("picture_side")

    /** Whether the order of its two hands does not matter, so that one alone will do. */
    val takesAnyHands: Boolean = input.optBoolean("any_hands")

    init {
        if (input.optBoolean("flow")) {
            throw GestletException(
                "$name holds $model, which needs optical flow and runs in Python only.",
            )
        }
    }

    /** The names of all the graph's outputs, in order. An ExecuTorch file does not hold them. */
    val outputs: List<String> = parsing { readOutputs() }

    /** The side of a video model's square. */
    val size: Int = parsing { if (isVideo) input.count("size", MAX_SIZE) else 0 }
    val axes: Int = parsing { if (isVideo) 0 else input.count("axes", XYZ) }
    val joints: List<String> = parsing {
        if (isVideo) emptyList() else input.getJSONObject("skeleton").getJSONArray("joints").strings()
    }

    /** For each of a body's 25 joints, the MediaPipe points whose mean it is. Empty without a body. */
    val bodySources: List<IntArray> = parsing {
        input.optJSONArray("body_sources")?.items { getJSONArray(it).ints() }.orEmpty()
    }

    /** The shape of the graph's `step` input: bytes for video, floats for keypoints. */
    val stepShape: IntArray
        get() {
            val tickShape = when {
                !isVideo -> listOf(joints.size, axes + 1)
                colour -> listOf(size, size, RGB_CHANNELS)
                else -> listOf(size, size)
            }
            return (listOf(1, frames) + tickShape).toIntArray()
        }

    /** The manifest's entry for a format: `path`, `precision`, `made_with` and `verified`. */
    fun format(backend: String): JSONObject {
        val formats = parsing { json.getJSONObject("formats") }
        return formats.optJSONObject(backend) ?: throw GestletException(
            "$name has no $backend model. Run `gestlet export` with `--to $backend`.",
        )
    }

    fun modelFile(backend: String): ByteArray = read(parsing { format(backend).getString("path") })

    internal fun graphFile(backend: String) =
        GraphFile(name, modelFile(backend), format(backend).optString("made_with"), outputs)

    fun has(path: String): Boolean = parsing { json.getJSONObject("files").has(path) }

    fun read(path: String): ByteArray {
        if (!FILE_NAME.matches(path)) throw GestletException("$path points outside the bundle $name.")
        val bytes = readUnchecked(path)
        val expected = parsing { json.getJSONObject("files").optString(path) }
        if (!hasHash(path, bytes, expected)) {
            throw GestletException(
                "$name is damaged: $path does not match its SHA-256 in the manifest. " +
                    "Copy the bundle again.",
            )
        }
        return bytes
    }

    private fun readUnchecked(path: String): ByteArray = try {
        open(path)
    } catch (error: IOException) {
        throw GestletException("$name has no readable $path. Give the whole .gestlet folder.", error)
    }

    private fun readManifest(): JSONObject {
        val manifest = JSONObject(String(readUnchecked("manifest.json")))
        val version = manifest.getInt("format_version")
        if (version !in 1..FORMAT_VERSION) {
            throw GestletException(
                "$name has format version $version, and this library reads up to version " +
                    "$FORMAT_VERSION. Upgrade it.",
            )
        }
        return manifest
    }

    private fun readOutputs(): List<String> {
        if (!json.has("outputs")) return OUTPUTS
        val names = json.getJSONArray("outputs").strings()
        val missing = OUTPUTS - names.toSet()
        if (missing.isNotEmpty()) throw JSONException("outputs lacks ${missing.first()}")
        return names
    }

    private fun JSONObject.count(key: String, most: Int): Int {
        val count = getInt(key)
        if (count !in 1..most) throw JSONException("$key is $count")
        return count
    }

    private inline fun <T> parsing(read: () -> T): T = try {
        read()
    } catch (error: JSONException) {
        throw GestletException(
            "The manifest of $name is damaged (${error.message}). Copy the bundle again.",
            error,
        )
    }

    companion object {
        /** The bundles that ship with the library. The blank ones know no gesture, and are there to be taught. */
        val BUILT_IN = listOf("starter", "starter-hands", "blank-hands", "blank-body")

        @JvmStatic
        fun builtIn(name: String): Bundle {
            if (name !in BUILT_IN) throw GestletException("$name is not built in. Use one of $BUILT_IN.")
            return Bundle(name) { shipped("$name.gestlet/$it") }
        }

        private const val FORMAT_VERSION = 2

        /** The outputs that every model has, in the order that holds if a manifest gives none. */
        private val OUTPUTS = listOf("scores", "clip_scores", "ago_s", "next_past")

        // Python's limits. They keep a damaged manifest from taking all the memory.
        private const val MAX_FRAMES = 256
        private const val MAX_STATE_SIZE = 1 shl 26
        private const val MAX_SIZE = 1024

        /** No part of it starts with a dot, so it cannot lead out of the bundle. */
        private val FILE_NAME = Regex("""\w[\w.-]*(/\w[\w.-]*)*""")
    }
}
