package dev.gestlet.demo

import android.content.Intent
import dev.gestlet.Recognizer
import dev.gestlet.Result

// What fits below the preview on a small phone.
private const val EVENTS_SHOWN = 5
private const val SCORES_SHOWN = 4
private const val LABEL_COLUMNS = 12
private const val BAR_COLUMNS = 16

/** The camera, the best scores, the pose that is held and the last events. */
class LiveActivity : CameraActivity() {
    private var events = listOf<String>()

    override fun controls() = listOf(
        button("Teach a gesture") { startActivity(Intent(this, TeachActivity::class.java)) },
        button("Benchmark") { startActivity(Intent(this, BenchmarkActivity::class.java)) },
    )

    override fun onResult(recognizer: Recognizer, result: Result, timeS: Double): String {
        result.event?.let { events = (listOf(it.label) + events).take(EVENTS_SHOWN) }
        val best = result.labels.indices.drop(1).sortedByDescending { result.scores[it] }.take(SCORES_SHOWN)
        val bars = best.sorted().joinToString("\n") {
            result.labels[it].padEnd(LABEL_COLUMNS) + "█".repeat((result.scores[it] * BAR_COLUMNS).toInt())
        }
        val title = result.held?.let { "Holding ${it.label}." } ?: "Show a pose, swipe, or draw a circle."
        return "$title\n\n$bars\n\nLast: ${events.joinToString()}"
    }
}
