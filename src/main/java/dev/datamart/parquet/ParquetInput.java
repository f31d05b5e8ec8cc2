package dev.datamart.parquet;

import dev.datamart.model.Column;
import dev.datamart.model.type.ArrayText;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.LogicalType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.jspecify.annotations.Nullable;

/** Reads a file that {@link ParquetOutput} wrote, one row group at a time. */
public final class ParquetInput {
    private ParquetInput() {}

    /** Takes the columns that the file was written with, and leaves the channel open. Throws {@link UncheckedIOException}. */
    public static void read(FileChannel file, List<Column> columns, Consumer<List<@Nullable Datum>> rows) {
        ParquetReadOptions options = ParquetReadOptions.builder(new PlainParquetConfiguration())
                .withCodecFactory(new Zstd())
                .build();
        MessageColumnIO layout = new ColumnIOFactory().getColumnIO(ParquetTypes.schema(columns));
        try (ParquetFileReader reader = ParquetFileReader.open(new Source(file), options)) {
            for (PageReadStore group = reader.readNextRowGroup(); group != null; group = reader.readNextRowGroup()) {
                RecordReader<List<@Nullable Datum>> records = layout.getRecordReader(group, new Rows(columns));
                for (long i = 0; i < group.getRowCount(); i++) {
                    rows.accept(records.read());
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static GroupConverter group(List<Converter> fields, Runnable start, Runnable end) {
        return new GroupConverter() {
            @Override
            public Converter getConverter(int field) {
                return fields.get(field);
            }

            @Override
            public void start() {
                start.run();
            }

            @Override
            public void end() {
                end.run();
            }
        };
    }

    /** An element is NULL until its value comes. */
    private static Converter list(LogicalType type, Consumer<Datum> arrays) {
        List<@Nullable String> elements = new ArrayList<>();
        Converter element = ParquetTypes.reader(
                type.element(), value -> elements.set(elements.size() - 1, value.text(type.element())));
        return group(
                List.of(group(List.of(element), () -> elements.add(null), () -> {})),
                elements::clear,
                () -> arrays.accept(Datum.parse(type, ArrayText.join(type, elements, text -> text))));
    }

    private static final class Rows extends RecordMaterializer<List<@Nullable Datum>> {
        private final GroupConverter root;
        private @Nullable Datum[] row = {};

        Rows(List<Column> columns) {
            List<Converter> fields = new ArrayList<>();
            for (Column column : columns) {
                int position = fields.size();
                Consumer<Datum> cell = value -> row[position] = value;
                fields.add(
                        column.type().array() ? list(column.type(), cell) : ParquetTypes.reader(column.type(), cell));
            }
            root = group(fields, () -> row = new Datum[columns.size()], () -> {});
        }

        @Override
        public List<@Nullable Datum> getCurrentRecord() {
            return Arrays.asList(row);
        }

        @Override
        public GroupConverter getRootConverter() {
            return root;
        }
    }

    private record Source(FileChannel file) implements InputFile {
        @Override
        public long getLength() throws IOException {
            return file.size();
        }

        @Override
        public SeekableInputStream newStream() {
            return new DelegatingSeekableInputStream(CloseShieldInputStream.wrap(Channels.newInputStream(file))) {
                @Override
                public long getPos() throws IOException {
                    return file.position();
                }

                @Override
                public void seek(long position) throws IOException {
                    file.position(position);
                }
            };
        }
    }
}
