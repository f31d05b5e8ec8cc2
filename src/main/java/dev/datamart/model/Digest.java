package dev.datamart.model;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Stable hashes, for plan ids, lock keys and shortened names. Changing the algorithm changes stored names. */
public final class Digest {
    private Digest() {}

    /** The first {@code length} hexadecimal digits of the text's SHA-256. */
    public static String hex(String text, int length) {
        return HexFormat.of().formatHex(sha256(text)).substring(0, length);
    }

    public static long number(String text) {
        return ByteBuffer.wrap(sha256(text)).getLong();
    }

    /** The name itself when it fits, and otherwise its start with a hash of the whole. */
    public static String shorten(String name, int limit) {
        return name.length() <= limit ? name : name.substring(0, limit - 9) + "_" + hex(name, 8);
    }

    private static byte[] sha256(String text) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
    }
}
