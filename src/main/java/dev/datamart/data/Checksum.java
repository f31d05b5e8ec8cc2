package dev.datamart.data;

import dev.datamart.model.Shape;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.JsonSpelling;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.Values;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A count and an order-free hash of versions, equal on every DBMS for equal rows.
 *
 * <p>{@code sum} adds, modulo 2^64, the first 8 bytes (big-endian) of the MD5 of each version's text. That text is, for
 * each declared column and then {@code sys_from}: {@code N;} for NULL, or else the length in UTF-8 bytes, a colon and the
 * value. For a closed version {@code sys_to} and {@code sys_op} follow alike. Values are spelt as {@link #spelling} says.
 */
public record Checksum(long rows, long sum) {
    public static final Checksum EMPTY = new Checksum(0, 0);

    /** Whether a DBMS can be expected to spell every value itself. Otherwise versions are streamed and hashed here. */
    public static boolean isPortable(Shape shape) {
        Set<LogicalType.Kind> awkward = EnumSet.of(
                LogicalType.Kind.ARRAY, LogicalType.Kind.FLOAT, LogicalType.Kind.DOUBLE, LogicalType.Kind.JSON);
        return shape.columns().stream()
                .noneMatch(column -> awkward.contains(column.type().kind())
                        || !column.nativeTypes().isEmpty());
    }

    public Checksum plus(Checksum other) {
        return new Checksum(rows + other.rows, sum + other.sum);
    }

    public static Checksum of(Shape shape, RowVersion version) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < shape.columns().size(); i++) {
            Datum value = version.values().get(i);
            append(text, value == null ? null : spelling(shape.columns().get(i).type(), value));
        }
        append(text, Long.toString(version.from()));
        if (!version.isCurrent()) {
            append(text, Long.toString(version.to()));
            append(text, version.deleted() ? "1" : "0");
        }
        try {
            byte[] hash =
                    MessageDigest.getInstance("MD5").digest(text.toString().getBytes(StandardCharsets.UTF_8));
            return new Checksum(1, ByteBuffer.wrap(hash).getLong());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("MD5 is the one hash that all the DBMS share", e);
        }
    }

    /** Booleans as 1 and 0, times as {@link Values#toEpoch}, decimals without their point, bytes as bare hexadecimal. */
    private static String spelling(LogicalType type, Datum value) {
        return switch (type.kind()) {
            case BOOLEAN, SMALLINT, INT32, BIGINT, DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> Long.toString(value.asLong());
            case DECIMAL -> value.asDecimal().unscaledValue().toString();
            case BYTES -> HexFormat.of().formatHex(value.asBytes());
            case JSON -> new String(JsonSpelling.of(value.asBytes(), Integer.MAX_VALUE), StandardCharsets.UTF_8);
            case FLOAT, DOUBLE, VARCHAR, UUID, ARRAY -> value.text(type);
        };
    }

    private static void append(StringBuilder text, @Nullable String value) {
        text.append(value == null ? "N;" : value.getBytes(StandardCharsets.UTF_8).length + ":" + value);
    }
}
