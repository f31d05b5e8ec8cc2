package dev.datamart.ingest.parquet;

import dev.datamart.model.type.SourceValue;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** Hands on the values of one column, by what its type says they mean. */
final class ParquetValues extends PrimitiveConverter {
    private static final int JULIAN_DAY_OF_1970 = 2_440_588;

    private final PrimitiveType type;
    private final @Nullable LogicalTypeAnnotation meaning;
    private final Consumer<SourceValue> target;

    ParquetValues(PrimitiveType type, Consumer<SourceValue> target) {
        this.type = type;
        this.meaning = type.getLogicalTypeAnnotation();
        this.target = target;
    }

    @Override
    public void addBoolean(boolean value) {
        put(Boolean.toString(value));
    }

    @Override
    public void addFloat(float value) {
        put(Float.toString(value));
    }

    @Override
    public void addDouble(double value) {
        put(Double.toString(value));
    }

    @Override
    public void addInt(int value) {
        addLong(isUnsigned() ? Integer.toUnsignedLong(value) : value);
    }

    @Override
    public void addLong(long value) {
        if (meaning instanceof DecimalLogicalTypeAnnotation decimal) {
            put(BigDecimal.valueOf(value, decimal.getScale()).toPlainString());
        } else if (meaning instanceof DateLogicalTypeAnnotation) {
            put(LocalDate.ofEpochDay(value).toString());
        } else if (meaning instanceof TimeLogicalTypeAnnotation time) {
            put(LocalTime.ofNanoOfDay(duration(value, time.getUnit()).toNanos()).toString());
        } else if (meaning instanceof TimestampLogicalTypeAnnotation time) {
            Instant instant = Instant.EPOCH.plus(duration(value, time.getUnit()));
            put(
                    time.isAdjustedToUTC()
                            ? instant.toString()
                            : LocalDateTime.ofInstant(instant, ZoneOffset.UTC).toString());
        } else {
            put(isUnsigned() ? Long.toUnsignedString(value) : Long.toString(value));
        }
    }

    @Override
    public void addBinary(Binary value) {
        ByteBuffer bytes = value.toByteBuffer();
        if (meaning instanceof DecimalLogicalTypeAnnotation decimal) {
            put(new BigDecimal(new BigInteger(value.getBytes()), decimal.getScale()).toPlainString());
        } else if (meaning instanceof UUIDLogicalTypeAnnotation) {
            put(new UUID(bytes.getLong(), bytes.getLong()).toString());
        } else if (type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT96) {
            // Spark's timestamp: the nanoseconds of the day in UTC, and then the day.
            long nanos = bytes.order(ByteOrder.LITTLE_ENDIAN).getLong();
            put(Instant.EPOCH
                    .plus(bytes.getInt() - JULIAN_DAY_OF_1970, ChronoUnit.DAYS)
                    .plusNanos(nanos)
                    .toString());
        } else {
            target.accept(new SourceValue.Raw(value.getBytes()));
        }
    }

    private boolean isUnsigned() {
        return meaning instanceof IntLogicalTypeAnnotation integer && !integer.isSigned();
    }

    private static Duration duration(long value, LogicalTypeAnnotation.TimeUnit unit) {
        return Duration.of(value, ChronoUnit.valueOf(unit.name()));
    }

    private void put(String literal) {
        target.accept(new SourceValue.Literal(literal));
    }
}
