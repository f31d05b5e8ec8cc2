package dev.datamart.ingest.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.datamart.model.type.SourceValue;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * One Parquet file.
 *
 * @param partition the columns that the directories above it give, as in {@code year=2026}
 */
public record ParquetPart(Path file, Map<String, String> partition) {
    private static final String NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__";

    /** Whether the path is a directory, or a file that starts as Parquet does. */
    public static boolean isParquet(Path path) throws IOException {
        if (!Files.isRegularFile(path)) {
            return Files.isDirectory(path);
        }
        try (InputStream in = Files.newInputStream(path)) {
            return new String(in.readNBytes(5), ISO_8859_1).matches("(?s)PAR1\\p{Cntrl}");
        }
    }

    /** The file itself, or all under the directory but for markers and checksums, whose names start with _ or a point. */
    public static List<ParquetPart> all(Path path) throws IOException {
        if (Files.isDirectory(path.resolve("_temporary"))) {
            throw new IOException("the job that writes it has not finished, since _temporary is still there");
        }
        List<ParquetPart> parts = new ArrayList<>();
        try (Stream<Path> files = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                List<String> names = StreamSupport.stream(path.relativize(file).spliterator(), false)
                        .map(Path::toString)
                        .toList();
                if (names.stream().noneMatch(name -> name.startsWith("_") || name.startsWith("."))) {
                    parts.add(new ParquetPart(file, partition(names.subList(0, names.size() - 1))));
                }
            }
        }
        if (parts.isEmpty()) {
            throw new IOException("the directory has no Parquet file");
        }
        return parts;
    }

    public long rowCount() throws IOException {
        try (ParquetFileReader reader = open()) {
            return reader.getRecordCount();
        }
    }

    /** Holds one row group in memory at a time. What the reader throws passes through. */
    public void read(SourceValue.Reader rows) throws IOException {
        try (ParquetFileReader reader = open()) {
            List<Type> fields = reader.getFileMetaData().getSchema().getFields();
            Map<String, String> given = new LinkedHashMap<>(partition);
            fields.forEach(field -> given.remove(field.getName()));
            List<Boolean> wanted =
                    rows.columns(Stream.concat(fields.stream().map(Type::getName), given.keySet().stream())
                            .toList());

            @Nullable SourceValue[] row = new SourceValue[wanted.size()];
            int at = fields.size();
            for (String value : given.values()) {
                row[at++] = value.equals(NULL_PARTITION) ? null : new SourceValue.Literal(value);
            }
            List<Type> chosen = new ArrayList<>();
            List<Converter> converters = new ArrayList<>();
            for (int i = 0; i < fields.size(); i++) {
                if (wanted.get(i)) {
                    int position = i;
                    chosen.add(fields.get(i));
                    converters.add(converter(fields.get(i), value -> row[position] = value));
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
            throw new IOException("it is not a Parquet file");
        }
        ParquetReadOptions options = ParquetReadOptions.builder(new PlainParquetConfiguration())
                .withCodecFactory(new Codecs())
                .usePageChecksumVerification(true)
                .build();
        return guarded(() -> ParquetFileReader.open(new LocalInputFile(file), options));
    }

    private static Supplier<List<@Nullable SourceValue>> records(PageReadStore pages, MessageType schema, Rows rows)
            throws IOException {
        RecordReader<List<@Nullable SourceValue>> records =
                guarded(() -> new ColumnIOFactory().getColumnIO(schema).getRecordReader(pages, rows));
        return records::read;
    }

    private static Converter converter(Type field, Consumer<SourceValue> target) throws IOException {
        if (ParquetList.isList(field)) {
            return new ParquetList(field, target);
        }
        if (!ParquetList.isPlain(field)) {
            throw new IOException("column " + field.getName()
                    + " is a map, a struct or a list of more than plain values; write it as JSON text");
        }
        return new ParquetValues(field.asPrimitiveType(), target);
    }

    private static Map<String, String> partition(List<String> directories) {
        Map<String, String> values = new LinkedHashMap<>();
        directories.stream()
                .map(name -> name.split("=", 2))
                .filter(pair -> pair.length == 2)
                .forEach(pair -> values.put(pair[0], URLDecoder.decode(pair[1].replace("+", "%2B"), UTF_8)));
        return values;
    }

    private interface Reading<T> {
        T get() throws IOException;
    }

    /** The library reports a damaged file through all kinds of unchecked exceptions. */
    private static <T> T guarded(Reading<T> reading) throws IOException {
        try {
            return reading.get();
        } catch (RuntimeException e) {
            throw e.getCause() instanceof IOException known ? known : new IOException("it is damaged or cut short", e);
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
