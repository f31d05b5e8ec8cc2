package dev.datamart.parquet;

import static java.util.Objects.requireNonNull;

import dev.datamart.model.Column;
import dev.datamart.model.type.Datum;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.apache.commons.io.output.CountingOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.io.api.RecordConsumer;
import org.jspecify.annotations.Nullable;

/** Writes one file to a stream, which it leaves open. It holds one row group, and throws {@link UncheckedIOException}. */
public final class ParquetOutput {
    private static final int PAGE_BYTES = 256 << 10;

    /** The library measures its buffers this seldom at most, so a run of large rows cannot fill the heap unseen. */
    private static final int ROWS_BETWEEN_CHECKS = 32;

    private final ParquetWriter<List<@Nullable Datum>> writer;

    public ParquetOutput(List<Column> columns, long rowGroupBytes, OutputStream out) {
        try {
            writer = new Builder(out, columns)
                    .withConf(new PlainParquetConfiguration())
                    .withCodecFactory(new Zstd())
                    .withCompressionCodec(CompressionCodecName.ZSTD)
                    .withWriterVersion(ParquetProperties.WriterVersion.PARQUET_2_0)
                    .withRowGroupSize(rowGroupBytes)
                    .withPageSize(PAGE_BYTES)
                    .withDictionaryPageSize(Math.min(PAGE_BYTES, (int) (rowGroupBytes / columns.size())))
                    .withMinRowCountForPageSizeCheck(1)
                    .withMaxRowCountForPageSizeCheck(ROWS_BETWEEN_CHECKS)
                    .withSizeStatisticsEnabled(false)
                    .withStatisticsTruncateLength(64)
                    .build();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void write(List<@Nullable Datum> row) {
        try {
            writer.write(row);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Writes the footer. Without it, no reader takes the bytes for a file. */
    public void finish() {
        try {
            writer.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static final class Builder extends ParquetWriter.Builder<List<@Nullable Datum>, Builder> {
        private final List<Column> columns;

        Builder(OutputStream out, List<Column> columns) {
            super(new Target(out));
            this.columns = columns;
        }

        @Override
        protected Builder self() {
            return this;
        }

        @Override
        protected Rows getWriteSupport(ParquetConfiguration unused) {
            return new Rows(columns);
        }

        @Override
        @SuppressWarnings("deprecation") // The library still requires it.
        protected Rows getWriteSupport(Configuration unused) {
            return new Rows(columns);
        }
    }

    private static final class Rows extends WriteSupport<List<@Nullable Datum>> {
        private final List<Column> columns;
        private @Nullable RecordConsumer consumer;

        Rows(List<Column> columns) {
            this.columns = columns;
        }

        @Override
        public WriteContext init(ParquetConfiguration unused) {
            return new WriteContext(ParquetTypes.schema(columns), Map.of());
        }

        @Override
        @SuppressWarnings("deprecation") // The library still requires it.
        public WriteContext init(Configuration unused) {
            return init(new PlainParquetConfiguration());
        }

        @Override
        public void prepareForWrite(RecordConsumer next) {
            consumer = next;
        }

        @Override
        public void write(List<@Nullable Datum> row) {
            RecordConsumer out = requireNonNull(consumer);
            out.startMessage();
            for (int i = 0; i < columns.size(); i++) {
                Column column = columns.get(i);
                Datum value = row.get(i);
                if (value != null) {
                    out.startField(column.name(), i);
                    ParquetTypes.write(column.type(), value, out);
                    out.endField(column.name(), i);
                }
            }
            out.endMessage();
        }
    }

    private record Target(OutputStream out) implements OutputFile {
        @Override
        public PositionOutputStream create(long blockSize) {
            CountingOutputStream counted =
                    new CountingOutputStream(new BufferedOutputStream(CloseShieldOutputStream.wrap(out), 64 << 10));
            return new DelegatingPositionOutputStream(counted) {
                @Override
                public long getPos() {
                    return counted.getByteCount();
                }
            };
        }

        @Override
        public PositionOutputStream createOrOverwrite(long blockSize) {
            return create(blockSize);
        }

        @Override
        public boolean supportsBlockSize() {
            return false;
        }

        @Override
        public long defaultBlockSize() {
            return 0;
        }
    }
}
