package dev.datamart.cli.console;

import dev.datamart.support.TemporaryFiles;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;

/** The bytes of a file, a pipe or standard input. */
public final class Input implements AutoCloseable {
    public static final String STANDARD_INPUT = "-";

    private final String name;
    private final InputStream stream;
    private final boolean regularFile;
    private volatile @Nullable FileChannel stored;

    private Input(String name, InputStream stream, boolean regularFile, @Nullable FileChannel stored) {
        this.regularFile = regularFile;
        this.name = name;
        this.stream = stream;
        this.stored = stored;
    }

    public static Input open(String name, InputStream standardInput) {
        if (name.equals(STANDARD_INPUT)) {
            boolean redirected = standardInput.equals(System.in) && Files.isRegularFile(Path.of("/dev/stdin"));
            return new Input("<stdin>", CloseShieldInputStream.wrap(standardInput), redirected, null);
        }
        try {
            Path path = Path.of(name);
            // FileInputStream, which a pipe needs, has one exception for a missing file and a forbidden one.
            path.getFileSystem().provider().checkAccess(path, AccessMode.READ);
            FileInputStream stream = new FileInputStream(name);
            boolean regular = Files.isRegularFile(path);
            return new Input(name, stream, regular, regular ? stream.getChannel() : null);
        } catch (IOException | InvalidPathException e) {
            throw CommandException.unreadable(name, e);
        }
    }

    public String name() {
        return name;
    }

    /** Whether the bytes come from a file, named or redirected, and so do not end because their writer has died. */
    public boolean isRegularFile() {
        return regularFile;
    }

    public boolean isPipe() {
        return stored == null;
    }

    /** In bytes; 0 for a pipe. */
    public long size() throws IOException {
        FileChannel file = stored;
        return file == null ? 0 : file.size();
    }

    /** From the start. A pipe can be read only once, unless it was stored. */
    public InputStream read() throws IOException {
        FileChannel file = stored;
        return CloseShieldInputStream.wrap(file == null ? stream : Channels.newInputStream(file.position(0)));
    }

    /** Copies a pipe to a temporary file, which has no name from the start and so cannot be left behind. */
    public void store() throws IOException {
        if (isPipe()) {
            FileChannel copy = TemporaryFiles.open();
            stored = copy;
            stream.transferTo(Channels.newOutputStream(copy));
        }
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(stream, stored);
    }
}
