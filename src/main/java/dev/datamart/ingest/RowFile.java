package dev.datamart.ingest;

import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;

/**
 * The rows of a CSV, TSV or JSON Lines file, plain or gzip, one at a time. A mistake that leaves the next row's start in doubt
 * is a {@link BadInputException}, after which no row of the file may be kept.
 */
public final class RowFile implements Closeable {
    /** What may mean NULL in delimited text unless it is in quotes. */
    public static final Set<String> NULL_WORDS = Set.of("\\N", "NULL", "null");

    /** A longer text need not be looked up among them. */
    public static final int LONGEST_NULL_WORD =
            NULL_WORDS.stream().mapToInt(String::length).max().orElseThrow();

    /** The most characters in one value. It holds the largest row that the operator takes, spelt in hexadecimal. */
    static final int MAX_VALUE = 36_000_000;

    static final String TOO_LONG =
            "a value is longer than the limit of " + MAX_VALUE / 1_000_000 + " million characters";

    /** How far the header and the format are looked for, in characters. */
    private static final int HEAD = 1 << 18;

    private static final int BUFFER_BYTES = 1 << 16;
    private static final Pattern JSON_START = Pattern.compile("\\s*+(\\{|\\[\\s*+[{\\]])");

    private final BoundedInputStream bytes;
    private final boolean gzip;
    private final StrictReader decoded;
    private final Reader text;
    private final Rows rows;

    /**
     * Reads as far as the header.
     *
     * @throws IOException also for a gzip stream that is damaged or cut short, here or in {@link #next}
     */
    public RowFile(InputStream in, RowLayout layout, FileOptions options) throws IOException {
        bytes = BoundedInputStream.builder().setInputStream(in).get();
        InputStream raw = new BufferedInputStream(bytes, BUFFER_BYTES);
        gzip = BinaryFormats.isGzip(raw);
        InputStream unpacked = gzip ? unpacked(raw) : raw;
        BinaryFormats.refuse(unpacked, options.encoding);
        decoded = StrictReader.open(
                unpacked, options.encoding, "give the file's encoding, such as --encoding windows-1251");
        text = new BufferedReader(decoded);
        String head = head(text);
        if (head.isBlank()) {
            // An export that failed must not pass for a table without rows.
            throw new BadInputException(1, "the file is empty");
        }
        if (head.startsWith("\0") || head.startsWith("\0", 1)) {
            throw new BadInputException(
                    1,
                    "this is not " + options.encoding + " text; if it is UTF-16, give --encoding utf-16le or utf-16be");
        }
        boolean json = options.format == null
                ? JSON_START.matcher(head).lookingAt()
                : options.format == FileOptions.Format.JSONL;
        rows = json
                ? new JsonRows(text, layout, options)
                : new DelimitedRows(text, Header.find(head, layout, options), layout, options);
    }

    /** Empty at the end of the file. */
    public Optional<InputRow> next() throws IOException {
        return rows.next();
    }

    /** The line on which the last row began. */
    public long line() {
        return rows.line();
    }

    /** Whether the stream has a trailer that is checked, so that it cannot be cut short unnoticed. */
    public boolean checksItsEnd() {
        return gzip;
    }

    /**
     * Refuses a last row that may be the stump of a longer one. It is called after the last row. A JSON row needs no
     * line break, since its closing brace shows that it is whole.
     */
    public void requireWholeLastRow() {
        if (rows instanceof DelimitedRows && decoded.isInsideLine()) {
            throw new BadInputException(
                    decoded.line(),
                    "the pipe ends in the middle of this line, so its writer may have died;"
                            + " have the writer end its last line with a line break, or write gzip");
        }
    }

    /** For gzip, these are the compressed bytes. */
    public long bytesRead() {
        return bytes.getCount();
    }

    @Override
    public void close() throws IOException {
        text.close();
    }

    /** Not the JDK's gzip, which silently ends after one member of several when a pipe is momentarily empty. */
    private static InputStream unpacked(InputStream raw) throws IOException {
        return new BufferedInputStream(
                GzipCompressorInputStream.builder()
                        .setInputStream(raw)
                        .setDecompressConcatenated(true)
                        .get(),
                BUFFER_BYTES);
    }

    private static String head(Reader text) throws IOException {
        text.mark(HEAD + 1);
        char[] head = new char[HEAD];
        int length = IOUtils.read(text, head);
        text.reset();
        return new String(head, 0, length);
    }
}
