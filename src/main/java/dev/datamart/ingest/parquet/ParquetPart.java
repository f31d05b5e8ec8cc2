package dev.datamart.ingest.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import dev.datamart.ingest.BinaryFormats;
import dev.datamart.ingest.SourceField;
import dev.datamart.model.Column;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.SourceValue;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.crypto.ParquetCryptoRuntimeException;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.LogicalTypeAnnotation.VariantLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * One Parquet file.
 *
 * @param partition the columns that the directories above it give, as in {@code year=2026}
 */
public record ParquetPart(Path file, List<PartitionName> partition) {
    /** Whether the path is a directory, or a file that starts as Parquet does. */
    public static boolean isParquet(Path path) throws IOException {
        if (!Files.isRegularFile(path)) {
            return Files.isDirectory(path);
        }
        try (InputStream in = Files.newInputStream(path)) {
            return new String(in.readNBytes(5), ISO_8859_1).matches("(?s)PAR1\\p{Cntrl}");
        }
    }

    public long rowCount() throws IOException {
        try (ParquetFileReader reader = open()) {
            return reader.getRecordCount();
        }
    }

    /** Returns its own fields, and then those that its directories must give. */
    public List<SourceField> fields(boolean onlyReadable) throws IOException {
        try (ParquetFileReader reader = open()) {
            return Stream.concat(
                            reader.getFileMetaData().getSchema().getFields().stream()
                                    .filter(field ->
                                            !onlyReadable || ParquetList.isList(field) || ParquetList.isPlain(field))
                                    .map(field -> new SourceField(
                                            field.getName(),
                                            Optional.of(Column.of(field.getName(), ParquetTypes.of(field), true)))),
                            partition.stream()
                                    .filter(PartitionName::required)
                                    .map(name -> new SourceField(name.column(), Optional.empty())))
                    .toList();
        }
    }

    /** Holds one row group in memory at a time. What the reader throws passes through. */
    public void read(SourceValue.Reader rows) throws IOException {
        try (ParquetFileReader reader = open()) {
            FileMetaData footer = reader.getFileMetaData();
            List<Type> fields = footer.getSchema().getFields();
            WriterCalendar calendar = WriterCalendar.of(footer.getKeyValueMetaData());
            List<PartitionName> given = partitionColumns(fields, rows);
            List<Boolean> wanted = rows.columns(Stream.concat(
                            fields.stream().map(Type::getName), given.stream().map(PartitionName::column))
                    .toList());

            @Nullable SourceValue[] row = new SourceValue[wanted.size()];
            int at = fields.size();
            for (PartitionName name : given) {
                row[at++] = name.value(requireNonNullElse(footer.getCreatedBy(), ""));
            }
            List<Type> chosen = new ArrayList<>();
            List<Converter> converters = new ArrayList<>();
            for (int i = 0; i < fields.size(); i++) {
                if (wanted.get(i)) {
                    int position = i;
                    chosen.add(fields.get(i));
                    boolean intoBytes = rows.typeOf(fields.get(i).getName())
                            .filter(type -> type.scalar() == LogicalType.Kind.BYTES)
                            .isPresent();
                    converters.add(converter(fields.get(i), intoBytes, calendar, value -> row[position] = value));
                }
            }
            MessageType schema = new MessageType("row", chosen);
            reader.setRequestedSchema(schema);
            Rows materializer = new Rows(converters, row, fields.size());
            for (int group = 0; group < reader.getRowGroups().size(); group++) {
                long count = reader.getRowGroups().get(group).getRowCount();
                int index = group;
                Supplier<List<@Nullable SourceValue>> next = count == 0 || chosen.isEmpty()
                        ? materializer::getCurrentRecord
                        : records(guarded(() -> reader.readRowGroup(index)), schema, materializer);
                for (long i = 0; i < count; i++) {
                    rows.row(guarded(next::get));
                }
            }
        }
    }

    private ParquetFileReader open() throws IOException {
        if (!isParquet(file)) {
            try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
                throw new IOException(BinaryFormats.describe(in)
                        .orElse("it is not a Parquet file, and a directory may hold no other kind"));
            }
        }
        ParquetReadOptions options = ParquetReadOptions.builder(new PlainParquetConfiguration())
                .withCodecFactory(new Codecs())
                .usePageChecksumVerification(true)
                .build();
        return guarded(() -> ParquetFileReader.open(new ChannelFile(file), options));
    }

    private static Supplier<List<@Nullable SourceValue>> records(PageReadStore pages, MessageType schema, Rows rows)
            throws IOException {
        RecordReader<List<@Nullable SourceValue>> records =
                guarded(() -> new ColumnIOFactory().getColumnIO(schema).getRecordReader(pages, rows));
        return records::read;
    }

    /** The file's own column outranks a directory's, and a nearer directory a farther one. */
    private List<PartitionName> partitionColumns(List<Type> fields, SourceValue.Reader rows) {
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        fields.forEach(field -> taken.add(field.getName()));
        List<PartitionName> given = new ArrayList<>();
        for (PartitionName name : partition) {
            if ((name.required() || rows.typeOf(name.column()).isPresent()) && taken.add(name.column())) {
                given.add(name);
            }
        }
        return given;
    }

    private static Converter converter(
            Type field, boolean intoBytes, WriterCalendar calendar, Consumer<SourceValue> target) throws IOException {
        boolean list = ParquetList.isList(field);
        if (!list && !ParquetList.isPlain(field)) {
            throw new IOException("column " + field.getName()
                    + (field.getLogicalTypeAnnotation() instanceof VariantLogicalTypeAnnotation
                            ? " is a VARIANT"
                            : " is a map, a struct or a list of more than plain values")
                    + "; write it as JSON text");
        }
        PrimitiveType type = list ? ParquetList.element(field) : field.asPrimitiveType();
        if (!intoBytes && !ParquetValues.isUnderstood(type)) {
            throw new IOException(
                    "column " + field.getName() + " has the type " + type.getLogicalTypeAnnotation()
                            + ", which is not decoded; write it as text or a number, or declare the column as BYTES to keep its encoding");
        }
        return list ? new ParquetList(field, calendar, target) : new ParquetValues(type, calendar, target);
    }

    private interface Reading<T> {
        T get() throws IOException;
    }

    /** The library reports a damaged file through all kinds of exceptions, whose messages name its own classes. */
    private static <T> T guarded(Reading<T> reading) throws IOException {
        try {
            return reading.get();
        } catch (ParquetCryptoRuntimeException e) {
            throw new IOException("it has encrypted columns; write it without encryption", e);
        } catch (FileSystemException unreadable) {
            throw unreadable;
        } catch (IOException | RuntimeException e) {
            Codecs.UnreadCodecException codec = ExceptionUtils.throwableOfType(e, Codecs.UnreadCodecException.class);
            throw codec != null ? codec : new IOException("it is damaged or cut short", e);
        }
    }

    /** Gives the same row each time, with the values of the record that was read last. */
    private static final class Rows extends RecordMaterializer<List<@Nullable SourceValue>> {
        private final List<Converter> converters;
        private final @Nullable SourceValue[] row;
        private final int fields;

        Rows(List<Converter> converters, @Nullable SourceValue[] row, int fields) {
            this.converters = converters;
            this.row = row;
            this.fields = fields;
        }

        @Override
        public List<@Nullable SourceValue> getCurrentRecord() {
            return Arrays.asList(row);
        }

        @Override
        public GroupConverter getRootConverter() {
            return new GroupConverter() {
                @Override
                public Converter getConverter(int field) {
                    return converters.get(field);
                }

                @Override
                public void start() {
                    Arrays.fill(row, 0, fields, null);
                }

                @Override
                public void end() {}
            };
        }
    }
}
