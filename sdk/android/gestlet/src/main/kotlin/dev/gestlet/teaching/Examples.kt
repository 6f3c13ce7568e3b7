package dev.gestlet.teaching

import android.util.Base64
import dev.gestlet.BODY_JOINTS
import dev.gestlet.Bundle
import dev.gestlet.GestletException
import dev.gestlet.HAND_JOINTS
import dev.gestlet.items
import dev.gestlet.strings
import java.io.File
import java.io.IOException
import java.nio.ByteBuffer
import java.nio.ByteOrder
import java.text.Normalizer
import org.json.JSONArray
import org.json.JSONException
import org.json.JSONObject

internal const val MAX_TICKS = 900
internal const val MAX_EXAMPLES = 1000

/** What gestures are taught on. */
internal enum class Figure(val id: String, val joints: Int) {
    HANDS("hands", 2 * HAND_JOINTS),
    BODY("body", BODY_JOINTS),
    ;

    /** In one tick of an example: x and y of each joint. */
    val values get() = 2 * joints

    companion object {
        fun of(bundle: Bundle): Figure? = when {
            bundle.isVideo || bundle.joints.last().endsWith("pinky_tip") && bundle.joints.size in HAND_SKELETONS -> HANDS
            bundle.joints.size == BODY_JOINTS && bundle.joints[0] == "spine_base" -> BODY
            else -> null
        }

        private val HAND_SKELETONS = listOf(HAND_JOINTS, 2 * HAND_JOINTS, BODY_JOINTS + 2 * HAND_JOINTS)
    }
}

/** [points] has the values of each tick, with NaN where missing. */
internal class Example(val label: String, val held: Boolean, val points: FloatArray)

internal fun checkedLabel(label: String): String {
    val cleaned = Normalizer.normalize(label, Normalizer.Form.NFC).replace(Regex("[\\s\\p{Z}\\p{Cc}]+"), " ").trim()
    if (cleaned.codePointCount(0, cleaned.length) !in 1..100 || cleaned.equals("none", ignoreCase = true)) {
        throw GestletException("A label needs 1 to 100 characters, and cannot be \"none\".")
    }
    return cleaned
}

/** The file that stores what was taught to [bundle]. docs/teaching-hosts.md defines it. */
internal class TaughtFile(private val bundle: Bundle, private val figure: Figure) {
    private val gestures = bundle.labels.drop(1)

    fun read(content: ByteArray, name: String): List<Example> = try {
        val json = JSONObject(String(content).removePrefix("\uFEFF"))
        if (json.getString("kind") != KIND) throw JSONException("it is of another kind")
        if (json.getInt("format_version") != FORMAT_VERSION) {
            throw GestletException("$name has a format version that this library does not read. Upgrade it.")
        }
        val madeFor = json.getJSONObject("made_for")
        if (madeFor.getString("figure") != figure.id || madeFor.getJSONArray("gestures").strings() != gestures) {
            throw GestletException("$name was made for another bundle than ${bundle.name}. Teach the gestures again.")
        }
        val examples = json.getJSONArray("examples")
        if (examples.length() > MAX_EXAMPLES) throw JSONException("it has over $MAX_EXAMPLES examples")
        examples.items { example(getJSONObject(it)) }
    } catch (error: JSONException) {
        throw damaged(name, error)
    } catch (error: IllegalArgumentException) {
        throw damaged(name, error)
    }

    fun write(examples: List<Example>, file: File) {
        val json = JSONObject()
            .put("kind", KIND)
            .put("format_version", FORMAT_VERSION)
            .put("tools", JSONObject().put("gestlet", "Kotlin"))
            .put("made_for", JSONObject().put("figure", figure.id).put("gestures", JSONArray(gestures)))
            .put("examples", JSONArray(examples.map(::stored)))
        if (file.exists() && (!file.isFile || KIND !in file.readText())) {
            throw GestletException("$file exists and was not written by Gestlet, so it is left alone.")
        }
        val fresh = File(file.absoluteFile.parentFile, ".${file.name}.partial")
        try {
            fresh.outputStream().use {
                it.write(json.toString().toByteArray())
                it.fd.sync()
            }
            if (!fresh.renameTo(file)) throw IOException("it cannot be replaced")
        } catch (error: IOException) {
            fresh.delete()
            throw GestletException("$file was not written: ${error.message}. Check the folder and its free space.", error)
        }
    }

    private fun example(json: JSONObject): Example {
        val bytes = Base64.decode(json.getString("points"), Base64.DEFAULT)
        val tickBytes = figure.values * Float.SIZE_BYTES
        require(bytes.size % tickBytes == 0 && bytes.size / tickBytes in 1..MAX_TICKS) { "an example is cut short" }
        val points = FloatArray(bytes.size / Float.SIZE_BYTES)
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().get(points)
        return Example(checkedLabel(json.getString("label")), json.getBoolean("held"), points)
    }

    private fun stored(example: Example): JSONObject {
        val bytes = ByteBuffer.allocate(example.points.size * Float.SIZE_BYTES).order(ByteOrder.LITTLE_ENDIAN)
        bytes.asFloatBuffer().put(example.points)
        val points = Base64.encodeToString(bytes.array(), Base64.NO_WRAP)
        return JSONObject().put("label", example.label).put("held", example.held).put("points", points)
    }

    private fun damaged(name: String, error: Exception) =
        GestletException("$name holds no taught gestures, or is damaged. Copy the file again.", error)

    private companion object {
        const val KIND = "gestlet_taught"
        const val FORMAT_VERSION = 1
    }
}
