package dev.gestlet.demo

import android.widget.EditText
import dev.gestlet.GestletException
import dev.gestlet.Recognizer
import dev.gestlet.Result
import java.util.concurrent.atomic.AtomicReference
import kotlin.math.ceil

private const val COUNTDOWN_S = 3.0
private const val TAKE_S = 2.5

/** Name a gesture, show it after a countdown, and try it. What is taught is saved at once. */
class TeachActivity : CameraActivity() {
    private class Request(val label: String, val forgets: Boolean)

    /** From a button to the camera's thread, which alone uses the rest. */
    private val request = AtomicReference<Request?>()
    private var label = ""
    private var takeFromS: Double? = null
    private var message = "Name a gesture, and show it one to three times."

    override fun controls() = EditText(this).let { name ->
        name.hint = "The gesture's name"
        name.setSingleLine()
        listOf(
            name,
            button("Show it") { request.set(Request(name.text.toString(), forgets = false)) },
            button("Forget it") { request.set(Request(name.text.toString(), forgets = true)) },
        )
    }

    override fun onResult(recognizer: Recognizer, result: Result, timeS: Double): String {
        request.getAndSet(null)?.let {
            label = it.label
            takeFromS = if (it.forgets) null else timeS + COUNTDOWN_S
            if (it.forgets) change(recognizer, "Forgot $label.") { recognizer.forget(label) }
        }
        val fromS = takeFromS
        when {
            fromS == null -> result.event?.let { message = "That was ${it.label}." }
            timeS < fromS -> return "Get ready: ${ceil(fromS - timeS).toInt()}"
            timeS < fromS + TAKE_S -> return "Show it now."
            else -> change(recognizer, "Learnt $label. Try it, or show it again.") { recognizer.teach(label, TAKE_S) }
        }
        return "$message\n\n" + recognizer.taught.joinToString("\n") { "${it.label}: ${it.examples} of 3" }
    }

    private fun change(recognizer: Recognizer, done: String, work: () -> Unit) {
        takeFromS = null
        message = try {
            work()
            recognizer.save(taughtFile)
            done
        } catch (error: GestletException) {
            error.message.orEmpty()
        }
    }
}
