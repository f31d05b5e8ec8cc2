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

/**
 * A count and an order-free hash of versions, equal on every DBMS for equal rows.
 *
 * <p>{@code sum} adds, modulo 2^64, the first 8 bytes (big-endian) of the MD5 of each version's text. That text is, for
 * each declared column and then {@code sys_from}: the value, which is empty for NULL, and a semicolon. Any value but a number,
 * a time or a boolean starts with its length in UTF-8 bytes and a colon. For a closed version {@code sys_to} and {@code sys_op} follow alike. Values are spelt as {@link #spelling} says.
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

    /** Whether a value of the type is preceded by its length. */
    public static boolean isCounted(LogicalType type) {
        return !type.isNumber() && !type.isTime() && type.kind() != LogicalType.Kind.BOOLEAN;
    }

    public Checksum plus(Checksum other) {
        return new Checksum(rows + other.rows, sum + other.sum);
    }

    public static Checksum of(Shape shape, RowVersion version) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < shape.columns().size(); i++) {
            Datum value = version.values().get(i);
            LogicalType type = shape.columns().get(i).type();
            if (value != null) {
                String spelt = spelling(type, value);
                text.append(isCounted(type) ? spelt.getBytes(StandardCharsets.UTF_8).length + ":" : "")
                        .append(spelt);
            }
            text.append(';');
        }
        text.append(version.from()).append(';');
        if (!version.isCurrent()) {
            text.append(version.to()).append(version.deleted() ? ";1;" : ";0;");
        }
        byte[] hash = md5().digest(text.toString().getBytes(StandardCharsets.UTF_8));
        return new Checksum(1, ByteBuffer.wrap(hash).getLong());
    }

    static MessageDigest md5() {
        try {
            return MessageDigest.getInstance("MD5");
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
}
