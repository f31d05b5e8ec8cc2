package dev.datamart.engine.s3;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.model.Column;
import dev.datamart.model.type.LogicalType;
import dev.datamart.spi.Engine;
import dev.datamart.spi.connect.EngineSettings;
import dev.datamart.spi.data.ObjectStore;
import dev.datamart.support.TemporaryFiles;
import dev.datamart.testing.DuckDb;
import dev.datamart.testing.Sandbox;
import dev.datamart.testing.Server;
import dev.datamart.testing.Settings;
import dev.datamart.testing.Spec;
import dev.datamart.testing.TextVersion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** An S3 datasource for tests, whose files DuckDB reads. */
public record Lake(Engine engine) {
    private static Lake shared;

    public static Lake inMemory() {
        return over(new MemoryBucket());
    }

    static Lake over(MemoryBucket bucket) {
        return new Lake(new S3Engine(bucket, bucket, () -> {}));
    }

    /** Returns the sandbox's. */
    public static synchronized Lake shared() {
        if (shared == null) {
            shared = new Lake(new S3Driver().open(settings(Map.of())));
        }
        return shared;
    }

    static EngineSettings settings(Map<String, String> more) {
        Server server = Sandbox.shared().server("lake");
        EngineSettings plain = Settings.of(server);
        Map<String, String> options = new HashMap<>(Map.of("bucket", server.extra("bucket")));
        options.putAll(more);
        return new EngineSettings(
                plain.endpoints(), "", "", plain.login(), plain.tls(), plain.lockTimeout(), 8, options);
    }

    public ObjectStore store() {
        return engine.objects().orElseThrow();
    }

    /** Returns the keys of a cold table's files. */
    public List<String> files(String schema, String table) {
        return store().list(schema + "/" + table + "/").stream()
                .map(ObjectStore.Entry::key)
                .filter(key -> key.endsWith(".parquet"))
                .toList();
    }

    /** Reads all files in the table's directory with one glob, whether or not the manifest lists them. */
    public List<TextVersion> versions(Spec spec, String table) {
        List<Column> columns = new ArrayList<>(spec.shape().columns());
        int declared = columns.size();
        Stream.of("sys_from", "sys_to", "sys_op")
                .forEach(name -> columns.add(Column.of(name, LogicalType.parse("BIGINT"), false)));
        return read(spec.schema(), table, glob -> DuckDb.rows(glob, columns)).stream()
                .map(row -> new TextVersion(
                        row.subList(0, declared),
                        Long.parseLong(row.get(declared)),
                        Long.parseLong(row.get(declared + 1)),
                        row.get(declared + 2).equals("1")))
                .toList();
    }

    /** Runs a query on a copy of the table's files, since DuckDB has to download what it needs for S3. */
    public List<List<String>> read(String schema, String table, Function<String, List<List<String>>> query) {
        List<String> keys = files(schema, table);
        try {
            Path copy = Files.createTempDirectory("datamart-lake");
            try {
                for (String key : keys) {
                    Files.write(copy.resolve(Path.of(key).getFileName()), get(key));
                }
                return keys.isEmpty() ? List.of() : query.apply(copy + "/*.parquet");
            } finally {
                FileUtils.deleteDirectory(copy.toFile());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public byte[] get(String key) {
        try (FileChannel file = TemporaryFiles.open()) {
            assertThat(store().download(key, file)).as(key).isTrue();
            return Channels.newInputStream(file.position(0)).readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void put(String key, byte[] bytes) {
        try (FileChannel file = TemporaryFiles.open()) {
            Channels.newOutputStream(file).write(bytes);
            store().upload(key, file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
