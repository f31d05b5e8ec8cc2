package dev.datamart.cli.output;

import dev.datamart.cli.console.Shutdown;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.UUID;
import org.apache.commons.io.FileUtils;

/** Writes a file so that a failure or Ctrl-C leaves the former one, or none. */
public final class WholeFile {
    /** What fills a stream, and leaves it open. */
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private WholeFile() {}

    /** A pipe or a device is written directly. */
    public static void write(Path named, Content content) throws IOException {
        if (Files.exists(named) && !Files.isRegularFile(named)) {
            try (OutputStream out = Files.newOutputStream(named)) {
                content.writeTo(out);
            }
            return;
        }
        Path target = Files.exists(named) ? named.toRealPath() : named;
        Path draft = target.resolveSibling(".datamart-" + UUID.randomUUID() + ".inprogress");
        Runnable discard = () -> FileUtils.deleteQuietly(draft.toFile());
        try (Shutdown unused = new Shutdown(discard);
                FileChannel file = FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            if (Files.exists(target) && Files.getFileAttributeView(target, PosixFileAttributeView.class) != null) {
                Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(target));
            }
            content.writeTo(Channels.newOutputStream(file));
            file.force(true);
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            discard.run();
        }
    }
}
