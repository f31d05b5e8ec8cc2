package dev.datamart.cli.command;

import static java.util.Objects.requireNonNull;

import dev.datamart.cli.cluster.ClusterOptions;
import dev.datamart.cli.cluster.S3Location;
import dev.datamart.cli.console.CommandException;
import dev.datamart.cli.console.Shutdown;
import dev.datamart.ingest.InputRow;
import dev.datamart.ingest.RowLayout;
import dev.datamart.spi.data.ObjectStore;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** An object or a directory in a bucket. It is copied to a temporary directory, and read there under all the rules for local files. */
final class S3Source implements RowSource {
    /** The starts of the names, in the directories above a file, that tell of a lake table or of an unfinished job. */
    private static final List<String> MARKERS = List.of("_", ".", "metadata/", "snapshot/snapshot-", "schema/schema-");

    private final Path copy;
    private final String root;
    private final Shutdown onInterrupt;
    private final RowSource local;

    S3Source(ClusterOptions cluster, String url, Function<String, RowSource> open) {
        try {
            copy = Files.createTempDirectory("datamart-s3").toRealPath();
        } catch (IOException e) {
            throw CommandException.unreadable(url, e);
        }
        onInterrupt = new Shutdown(this::deleteCopy);
        try (S3Location location = new S3Location(cluster, url)) {
            ObjectStore store = location.store();
            root = store.url("");
            fetch(store, location.key().replaceFirst("/$", ""));
            local = withAddresses(() -> open.apply(pathOf(location.key()).toString()));
        } catch (IOException | RuntimeException failure) {
            deleteCopy();
            onInterrupt.close();
            throw failure instanceof RuntimeException known && !(known instanceof InvalidPathException)
                    ? known
                    : CommandException.unreadable(url, failure);
        }
    }

    private void fetch(ObjectStore store, String key) throws IOException {
        List<String> keys = store.list(key).stream()
                .map(ObjectStore.Entry::key)
                .filter(found -> key.isEmpty() || found.equals(key) || found.startsWith(key + "/"))
                .toList();
        if (keys.isEmpty()) {
            throw new NoSuchFileException(key);
        }
        for (String found : keys) {
            try (FileChannel file = create(found)) {
                if (file != null && !store.download(found, file)) {
                    throw new IOException(store.url(found) + " was deleted while it was read");
                }
            }
        }
        for (int end = 0; end >= 0 && !key.isEmpty(); end = key.indexOf('/', end + 1)) {
            for (String marker : MARKERS) {
                for (ObjectStore.Entry entry : store.list(key.substring(0, end == 0 ? 0 : end + 1) + marker)) {
                    if (!Files.exists(pathOf(entry.key()))) {
                        IOUtils.close(create(entry.key()));
                    }
                }
            }
        }
    }

    /** Returns null for the empty object that some programs store for a directory. */
    private @Nullable FileChannel create(String key) throws IOException {
        Path path = pathOf(key);
        Files.createDirectories(key.endsWith("/") ? path : requireNonNull(path.getParent()));
        return key.endsWith("/")
                ? null
                : FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    }

    private Path pathOf(String key) {
        Path path = copy.resolve(key).normalize();
        if (!path.startsWith(copy)) {
            throw new CommandException("cannot read " + root + key + ": its name is no path within the Datasource");
        }
        return path;
    }

    private String addressed(String text) {
        return text.replace(copy + "/", root).replace(copy.toString(), root);
    }

    private RowSource withAddresses(Supplier<RowSource> open) {
        try {
            return open.get();
        } catch (CommandException refusal) {
            throw new CommandException(addressed(String.valueOf(refusal.getMessage())), refusal)
                    .reportedAs(addressed(CommandException.withoutValues(refusal)));
        }
    }

    @Override
    public String name() {
        return addressed(local.name());
    }

    @Override
    public void read(RowLayout layout, Consumer<InputRow> rows) throws IOException {
        local.read(layout, rows);
    }

    @Override
    public boolean isInOrder() {
        return local.isInOrder();
    }

    @Override
    public String place(long row) {
        return addressed(local.place(row));
    }

    @Override
    public long done() {
        return local.done();
    }

    @Override
    public long size() {
        return local.size();
    }

    @Override
    public void close() {
        local.close();
        deleteCopy();
        onInterrupt.close();
    }

    private void deleteCopy() {
        FileUtils.deleteQuietly(copy.toFile());
    }
}
