package dev.datamart.engine.s3;

import static java.util.Objects.requireNonNull;

import dev.datamart.data.RowVersion;
import dev.datamart.data.Sink;
import dev.datamart.error.EngineException;
import dev.datamart.model.Column;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.SystemColumns;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.LogicalType;
import dev.datamart.parquet.ParquetInput;
import dev.datamart.parquet.ParquetOutput;
import dev.datamart.spi.data.ObjectStore;
import dev.datamart.support.TemporaryFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** A segment's content on this machine's disk, in a file that has no name. */
final class SegmentFile implements AutoCloseable {
    private static final List<Column> SYSTEM = List.of(
            Column.of(SystemColumns.SYS_FROM, LogicalType.of(LogicalType.Kind.BIGINT), false),
            Column.of(SystemColumns.SYS_TO, LogicalType.of(LogicalType.Kind.BIGINT), false),
            Column.of(SystemColumns.SYS_OP, LogicalType.of(LogicalType.Kind.INT32), false));

    /** The store lacks a file, which is no loss if another has taken its place. */
    static final class Missing extends RuntimeException {
        private final String url;

        Missing(String url) {
            this.url = url;
        }

        EngineException asLoss() {
            return new EngineException(
                    EngineException.Kind.REJECTED, "the cold file " + url + " is missing; restore it");
        }
    }

    private final FileChannel file;
    private final List<Column> columns;

    SegmentFile(Shape layout) {
        this.columns = Stream.concat(layout.columns().stream(), SYSTEM.stream()).toList();
        try {
            this.file = TemporaryFiles.open();
        } catch (IOException e) {
            throw onDisk(e);
        }
    }

    /** Fetches a file, and throws unless it is as it was written. Throws {@link Missing} too. */
    static SegmentFile fetch(ObjectStore store, String key, String sha256, Shape layout) {
        SegmentFile fetched = new SegmentFile(layout);
        try {
            if (!store.download(key, fetched.file)) {
                throw new Missing(store.url(key));
            }
            if (!fetched.sha256().equals(sha256)) {
                throw new EngineException(
                        EngineException.Kind.REJECTED,
                        "the cold file " + store.url(key)
                                + " is not as it was written; restore it, or delete it and see the table's status");
            }
            return fetched;
        } catch (RuntimeException failure) {
            fetched.close();
            throw failure;
        }
    }

    ParquetOutput output() {
        return new ParquetOutput(columns, Sink.BUFFER_BYTES, Channels.newOutputStream(file));
    }

    static List<@Nullable Datum> fields(RowVersion version) {
        List<@Nullable Datum> fields = new ArrayList<>(version.values().size() + SYSTEM.size());
        fields.addAll(version.values());
        fields.add(new Datum.Whole(version.from()));
        fields.add(new Datum.Whole(version.to()));
        fields.add(new Datum.Whole(version.deleted() ? 1 : 0));
        return fields;
    }

    void read(Consumer<RowVersion> versions) {
        int declared = columns.size() - SYSTEM.size();
        ParquetInput.read(
                file,
                columns,
                fields -> versions.accept(new RowVersion(
                        fields.subList(0, declared),
                        requireNonNull(fields.get(declared)).asLong(),
                        requireNonNull(fields.get(declared + 1)).asLong(),
                        requireNonNull(fields.get(declared + 2)).asLong() == 1)));
    }

    /** Returns the file's size. */
    long upload(ObjectStore store, String key) {
        store.upload(key, file);
        try {
            return file.size();
        } catch (IOException e) {
            throw onDisk(e);
        }
    }

    String sha256() {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            Channels.newInputStream(file.position(0))
                    .transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
            return HexFormat.of().formatHex(digest.digest());
        } catch (IOException e) {
            throw onDisk(e);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java has SHA-256", e);
        }
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(file);
    }

    static EngineException onDisk(IOException failure) {
        return new EngineException(
                EngineException.Kind.UNAVAILABLE, "a temporary file cannot be used: " + failure.getMessage(), failure);
    }
}
