package dev.gestlet

/** A mistake in input or set-up. The message names the cause and the remedy. */
open class GestletException(message: String, cause: Throwable? = null) : RuntimeException(message, cause)

/** An example was not taught. [like] is the known gesture that it is too like. */
class BadExampleException(message: String, val reason: Refusal, val like: String? = null) : GestletException(message)

enum class Refusal { UNSEEN, TOO_LIKE, ORDINARY }
