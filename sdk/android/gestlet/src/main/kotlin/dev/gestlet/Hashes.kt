package dev.gestlet

import java.security.MessageDigest

/** A bundle's text files. Their line endings mean nothing, and git's core.autocrlf changes them. */
private val TEXT_SUFFIXES = listOf(".json", ".txt")

/** Such a file is copied to change them back. The largest with several lines has 12 kB. */
private const val MAX_TEXT_BYTES = 1 shl 20

/** Whether a file has the SHA-256 [expected]. Text may have it with either kind of line ending. */
internal fun hasHash(path: String, bytes: ByteArray, expected: String): Boolean {
    if (sha256(bytes) == expected) return true
    if (TEXT_SUFFIXES.none(path::endsWith) || bytes.size > MAX_TEXT_BYTES) return false
    val lossless = Charsets.ISO_8859_1 // one character for each byte, whatever the file's encoding
    val unixText = String(bytes, lossless).replace("\r\n", "\n")
    val windowsText = unixText.replace("\n", "\r\n")
    return listOf(unixText, windowsText).any { sha256(it.toByteArray(lossless)) == expected }
}

private fun sha256(bytes: ByteArray): String {
    val digest = MessageDigest.getInstance("SHA-256").digest(bytes)
    return digest.joinToString("") { "%02x".format(it) }
}
