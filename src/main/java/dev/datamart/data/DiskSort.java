package dev.datamart.data;

import dev.datamart.support.TemporaryFiles;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sorts records by their bytes, in bounded memory. What does not fit goes to a temporary file, which has no name and so cannot be
 * left behind. Nothing is sorted until it is asked for. Its methods throw {@link UncheckedIOException}.
 */
public final class DiskSort implements AutoCloseable {
    static final int RUN_BYTES = 16 << 20;
    private static final int RECORD_OVERHEAD = 32;
    private static final int FAN_IN = 64;
    private static final int BUFFER_BYTES = 32 << 10;

    /** Records that lie one after another in the file. */
    private record Run(long start, long records) {}

    private final long runBytes;
    private final List<byte[]> held = new ArrayList<>();
    private final List<Run> runs = new ArrayList<>();
    private final List<Run> unsorted = new ArrayList<>();
    private @Nullable FileChannel file;
    private long heldBytes;

    public DiskSort() {
        this(RUN_BYTES);
    }

    public DiskSort(long runBytes) {
        this.runBytes = runBytes;
    }

    public void add(byte[] record) {
        held.add(record);
        heldBytes += record.length + RECORD_OVERHEAD;
        if (heldBytes >= runBytes) {
            spill();
        }
    }

    /** Gives all records in order. It can be repeated. */
    public void forEach(Consumer<byte[]> records) {
        if (file == null) {
            held.sort(Arrays::compareUnsigned);
            held.forEach(records);
            return;
        }
        spill();
        unsorted.forEach(this::sortInPlace);
        runs.addAll(unsorted);
        unsorted.clear();
        while (runs.size() > FAN_IN) {
            List<Run> some = List.copyOf(runs.subList(0, FAN_IN));
            runs.subList(0, FAN_IN).clear();
            runs.add(write(end(), some.stream().mapToLong(Run::records).sum(), out -> merge(some, out)));
        }
        merge(runs, records);
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void spill() {
        unsorted.add(write(end(), held.size(), held::forEach));
        held.clear();
        heldBytes = 0;
    }

    private void sortInPlace(Run run) {
        List<byte[]> records = new ArrayList<>();
        merge(List.of(run), records::add);
        records.sort(Arrays::compareUnsigned);
        write(run.start, run.records, records::forEach);
    }

    private long end() {
        try {
            return file().size();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Run write(long start, long count, Consumer<Consumer<byte[]>> records) {
        try {
            DataOutputStream out = new DataOutputStream(
                    new BufferedOutputStream(Channels.newOutputStream(file().position(start)), BUFFER_BYTES));
            records.accept(record -> {
                try {
                    out.writeInt(record.length);
                    out.write(record);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
            out.flush();
            return new Run(start, count);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void merge(List<Run> some, Consumer<byte[]> records) {
        PriorityQueue<RunReader> heads =
                new PriorityQueue<>(Comparator.comparing(reader -> reader.head, Arrays::compareUnsigned));
        some.stream().map(RunReader::new).filter(RunReader::advance).forEach(heads::add);
        while (!heads.isEmpty()) {
            RunReader least = heads.remove();
            records.accept(least.head);
            if (least.advance()) {
                heads.add(least);
            }
        }
    }

    private FileChannel file() throws IOException {
        if (file == null) {
            file = TemporaryFiles.open();
        }
        return file;
    }

    /** Reads at a position of its own, so that all runs share the one file. */
    private final class RunReader extends InputStream {
        private final DataInputStream in = new DataInputStream(new BufferedInputStream(this, BUFFER_BYTES));
        private long position;
        private long left;
        private byte[] head = {};

        RunReader(Run run) {
            this.position = run.start;
            this.left = run.records;
        }

        boolean advance() {
            if (left == 0) {
                return false;
            }
            left--;
            try {
                head = new byte[in.readInt()];
                in.readFully(head);
                return true;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            int count = file().read(ByteBuffer.wrap(bytes, offset, Math.min(length, BUFFER_BYTES)), position);
            position += Math.max(count, 0);
            return count;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }
    }
}
