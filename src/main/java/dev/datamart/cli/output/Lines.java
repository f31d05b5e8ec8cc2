package dev.datamart.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.datamart.data.Sink;
import dev.datamart.model.Column;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.LogicalType;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes a line for each row. Text passes as the bytes that it came in, and only whole lines reach the stream. */
abstract class Lines implements Sink<List<@Nullable Datum>> {
    private static final int BLOCK_BYTES = 64 << 10;

    final List<Column> columns;

    private final OutputStream out;
    private byte[] block = new byte[2 * BLOCK_BYTES];
    private int size;

    Lines(List<Column> columns, OutputStream out) {
        this.columns = columns;
        this.out = out;
    }

    abstract void line(List<@Nullable Datum> row);

    @Override
    public final void accept(List<@Nullable Datum> row) {
        line(row);
        if (size >= BLOCK_BYTES) {
            finish();
        }
    }

    @Override
    public final void finish() {
        try {
            out.write(block, 0, size);
            out.flush();
            size = 0;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public final void close() {}

    /** Returns a value's canonical text in UTF-8. */
    static byte[] text(LogicalType type, Datum value) {
        return value instanceof Datum.Bytes bytes && type.kind() != LogicalType.Kind.BYTES
                ? bytes.value()
                : value.text(type).getBytes(UTF_8);
    }

    final void put(int unit) {
        makeRoom(1);
        block[size++] = (byte) unit;
    }

    final void put(byte[] bytes) {
        makeRoom(bytes.length);
        System.arraycopy(bytes, 0, block, size, bytes.length);
        size += bytes.length;
    }

    private void makeRoom(int bytes) {
        if (size + bytes > block.length) {
            block = Arrays.copyOf(block, size + bytes + Math.max(BLOCK_BYTES, size / 2));
        }
    }
}
