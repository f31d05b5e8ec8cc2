package dev.datamart.engine.clickhouse.data;

import com.clickhouse.client.api.data_formats.RowBinaryFormatSerializer;
import dev.datamart.data.Block;
import dev.datamart.data.Row;
import dev.datamart.data.RowRules;
import dev.datamart.data.RowValues;
import dev.datamart.data.Sink;
import dev.datamart.engine.clickhouse.Abilities;
import dev.datamart.engine.clickhouse.ddl.ClickHouseTypes;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.EngineException;
import dev.datamart.model.Column;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.type.Datum;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gathers rows into large blocks, and sends each as an insert of its own, so that no request waits on a slow source. */
final class BlockSink<T extends RowValues> implements Sink<T> {
    private static final int MAX_BLOCKS = 64;

    interface SystemValues<T> {
        void write(T row, RowBinaryFormatSerializer out) throws IOException;
    }

    /** Sends a block. The clause follows the table's name in the INSERT. */
    interface Insert {
        void run(String clause, InputStream block);
    }

    private final Shape shape;
    private final Abilities server;
    private final List<PhysicalColumn> columns;
    private final SystemValues<T> systemValues;
    private final List<PhysicalColumn> real;
    private final NativeInsert conversion;
    private final Insert insert;

    /** A block names its columns, so there is one for each set of omitted ones. */
    private final Map<BitSet, Block> blocks = new LinkedHashMap<>();

    private long size;

    /** @param columns the declared ones in the shape's order, then those that {@code systemValues} writes */
    BlockSink(Shards shards, List<PhysicalColumn> columns, SystemValues<T> systemValues, Insert insert) {
        this(shards, columns, new NativeInsert(shards.shape().columns()), systemValues, insert);
    }

    private BlockSink(
            Shards shards,
            List<PhysicalColumn> columns,
            NativeInsert conversion,
            SystemValues<T> systemValues,
            Insert insert) {
        this.conversion = conversion;
        this.shape = shards.shape();
        this.server = shards.abilities();
        this.real = columns;
        this.columns = columns.stream().map(conversion::sent).toList();
        this.systemValues = systemValues;
        this.insert = insert;
    }

    /** For a table that has the declared columns and then {@code sys_op}, an Int64. */
    static Sink<Row> ofBatch(Shards shards, List<PhysicalColumn> columns, Consumer<InputStream> insert) {
        PhysicalColumn sysOp = columns.get(columns.size() - 1);
        return new BlockSink<>(
                shards,
                columns,
                NativeInsert.NONE,
                (row, out) -> {
                    if (sysOp.nullable()) {
                        out.writeBool(false);
                    }
                    out.writeInt64(row.deletes() ? 1 : 0);
                },
                (clause, block) -> insert.accept(block));
    }

    @Override
    public void accept(T row) {
        BitSet omitted = new BitSet(0);
        for (int i = 0; i < row.values().size(); i++) {
            omitted.set(i, row.values().get(i) == Datum.Omitted.VALUE);
        }
        if (omitted.cardinality() == columns.size()) {
            throw new BadBatchException("a row gives no column, and ClickHouse needs one");
        }
        Block block = blocks.computeIfAbsent(omitted, unused -> new Block());
        RowBinaryFormatSerializer out = new RowBinaryFormatSerializer(block);
        int before = block.size();
        try {
            if (before == 0) {
                writeHeader(omitted, block, out);
            }
            writeDeclared(row.values(), block, out);
            systemValues.write(row, out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        size += block.size() - before;
        if (size >= BUFFER_BYTES || blocks.size() == MAX_BLOCKS) {
            finish();
        }
    }

    /** Names and types, which the server checks against the table's. */
    private void writeHeader(BitSet omitted, Block block, RowBinaryFormatSerializer out) throws IOException {
        List<PhysicalColumn> given = without(omitted, columns);
        RowBinaryFormatSerializer.writeSize(block, given.size());
        for (PhysicalColumn column : given) {
            out.writeString(column.name());
        }
        for (PhysicalColumn column : given) {
            out.writeString(ClickHouseTypes.withNullability(column));
        }
    }

    private static List<PhysicalColumn> without(BitSet omitted, List<PhysicalColumn> all) {
        return IntStream.range(0, all.size())
                .filter(i -> !omitted.get(i))
                .mapToObj(all::get)
                .toList();
    }

    private void writeDeclared(List<@Nullable Datum> declared, Block block, RowBinaryFormatSerializer out)
            throws IOException {
        for (int i = 0; i < declared.size(); i++) {
            Column column = shape.columns().get(i);
            Datum value = declared.get(i);
            if (value == Datum.Omitted.VALUE) {
                continue;
            }
            try {
                if (value != null) {
                    ValueCodec.requireInCalendar(server, column.type(), value);
                }
                ValueCodec.write(out, block, columns.get(i), column.type(), value);
            } catch (IllegalArgumentException unfit) {
                throw BadBatchException.inColumn(shape, new RowRules(shape).key(declared), column.name(), unfit);
            }
        }
    }

    @Override
    public void finish() {
        blocks.forEach((omitted, block) -> {
            String clause = conversion.clause(without(omitted, real));
            try {
                insert.run(clause, block.takeStream());
            } catch (EngineException failure) {
                throw clause.isEmpty() ? failure : NativeInsert.blamingValues(failure);
            }
        });
        blocks.clear();
        size = 0;
    }

    @Override
    public void close() {
        // Nothing is open between inserts.
    }
}
