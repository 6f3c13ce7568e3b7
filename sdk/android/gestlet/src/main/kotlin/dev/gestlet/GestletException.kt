package dev.gestlet

/** A mistake in input or set-up. The message names the cause and the remedy. */
class GestletException(message: String, cause: Throwable? = null) : RuntimeException(message, cause)
