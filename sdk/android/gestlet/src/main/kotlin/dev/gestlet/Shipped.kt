package dev.gestlet

import java.io.FileNotFoundException
import org.json.JSONException
import org.json.JSONObject

/** A file that the library's JAR holds. Its path is the one that it has in the Python package. */
internal fun shipped(path: String): ByteArray {
    val stream = Bundle::class.java.getResourceAsStream("/dev/gestlet/shipped/$path")
    return (stream ?: throw FileNotFoundException(path)).use { it.readBytes() }
}

/** The graphs of a tracker or of the matcher in one format, with their index. */
internal class GraphFolder(private val path: String, private val read: (String) -> ByteArray = ::shipped) {
    private val index = parsing { JSONObject(String(read("$path/graphs.json"))) }

    /** The side of the square of pixels that a tracker's graph takes. */
    fun size(name: String): Int = parsing { index.getJSONObject(name).getInt("size").coerceIn(1, MAX_SIZE) }

    fun file(name: String, outputs: List<String>): GraphFile = parsing {
        val entry = index.getJSONObject(name)
        val file = "$path/${entry.getString("path")}"
        GraphFile(file, read(file), entry.getString("made_with"), outputs)
    }

    private inline fun <T> parsing(work: () -> T): T = try {
        work()
    } catch (error: JSONException) {
        throw GestletException("The graphs in $path are damaged (${error.message}). Copy the bundle again.", error)
    } catch (error: FileNotFoundException) {
        throw GestletException("The app lacks ${error.message}. Add Gestlet's module for that runtime.", error)
    }

    private companion object {
        const val MAX_SIZE = 1024
    }
}
