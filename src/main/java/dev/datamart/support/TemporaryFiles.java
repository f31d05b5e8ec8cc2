package dev.datamart.support;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;

/** Room on the disk that no crash leaves behind. */
public final class TemporaryFiles {
    private TemporaryFiles() {}

    /** Returns an empty file that has no name. */
    public static FileChannel open() throws IOException {
        return FileChannel.open(
                Files.createTempFile("datamart", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
    }
}
