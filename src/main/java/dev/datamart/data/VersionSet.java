package dev.datamart.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.datamart.model.Shape;
import dev.datamart.model.type.Datum;
import dev.datamart.support.TemporaryFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;

/**
 * Remembers versions by a salted hash of 128 bits. Beyond a few megabytes it lies in temporary files, which have no name and so
 * cannot be left behind, and hold no value of a row. Its methods throw {@link UncheckedIOException}.
 */
public final class VersionSet {
    private static final int SHARDS = 64;
    private static final int FIRST_SLOTS = 64;
    private static final int SLOTS_ON_HEAP = 4096;

    private final int[] key;
    private final byte[] salt = new byte[16];
    private final MessageDigest md5 = Checksum.md5();
    private final ByteBuffer number = ByteBuffer.allocate(Long.BYTES);

    /** Each is a table of pairs with open addressing, where a second half of zero marks a free slot. */
    private final LongBuffer[] shards = new LongBuffer[SHARDS];

    private final int[] sizes = new int[SHARDS];

    public VersionSet(Shape shape) {
        this.key = shape.keyPositions();
        new SecureRandom().nextBytes(salt);
        Arrays.setAll(shards, unused -> LongBuffer.allocate(2 * FIRST_SLOTS));
    }

    /** Adds a version by its key and {@code sys_from}, and returns whether it is new. */
    public boolean add(RowVersion version) {
        return add(version, version.from());
    }

    /** Adds a row's key together with some numbers, and returns whether that is new. */
    public boolean add(RowValues row, long... marks) {
        ByteBuffer hash = hash(row, marks);
        long first = hash.getLong();
        int shard = (int) (first >>> 58);
        if (sizes[shard] * 3L > shards[shard].capacity()) {
            shards[shard] = doubled(shards[shard]);
        }
        boolean added = put(shards[shard], first, hash.getLong() | 1);
        sizes[shard] += added ? 1 : 0;
        return added;
    }

    public boolean contains(RowValues row, long... marks) {
        ByteBuffer hash = hash(row, marks);
        long first = hash.getLong();
        LongBuffer table = shards[(int) (first >>> 58)];
        return table.get(slot(table, first, hash.getLong() | 1) + 1) != 0;
    }

    private ByteBuffer hash(RowValues row, long[] marks) {
        md5.update(salt);
        for (int at : key) {
            Datum value = requireNonNull(row.values().get(at));
            if (value instanceof Datum.Whole whole) {
                update(whole.value());
            } else if (value instanceof Datum.Real real) {
                update(Double.doubleToLongBits(real.value() + 0.0));
            } else {
                byte[] bytes = value instanceof Datum.Decimal decimal
                        ? decimal.value().stripTrailingZeros().toString().getBytes(UTF_8)
                        : value.asBytes();
                update(bytes.length);
                md5.update(bytes);
            }
        }
        for (long mark : marks) {
            update(mark);
        }
        return ByteBuffer.wrap(md5.digest());
    }

    private void update(long value) {
        md5.update(number.putLong(0, value).array());
    }

    private static boolean put(LongBuffer table, long first, long second) {
        int at = slot(table, first, second);
        boolean free = table.get(at + 1) == 0;
        table.put(at, first).put(at + 1, second);
        return free;
    }

    private static int slot(LongBuffer table, long first, long second) {
        int mask = table.capacity() - 2;
        int at = (int) first & mask;
        while (table.get(at + 1) != 0 && (table.get(at) != first || table.get(at + 1) != second)) {
            at = (at + 2) & mask;
        }
        return at;
    }

    private static LongBuffer doubled(LongBuffer old) {
        LongBuffer table =
                old.capacity() <= SLOTS_ON_HEAP ? LongBuffer.allocate(2 * old.capacity()) : onDisk(2L * old.capacity());
        for (int at = 0; at < old.capacity(); at += 2) {
            if (old.get(at + 1) != 0) {
                put(table, old.get(at), old.get(at + 1));
            }
        }
        return table;
    }

    private static LongBuffer onDisk(long longs) {
        try (FileChannel file = TemporaryFiles.open()) {
            // Writing the zeros takes the room now, since a full disk would otherwise end the process at a later
            // access.
            ByteBuffer zeros = ByteBuffer.allocate(2 * SLOTS_ON_HEAP * Long.BYTES);
            while (file.position() < longs * Long.BYTES) {
                file.write(zeros.clear());
            }
            return file.map(FileChannel.MapMode.READ_WRITE, 0, longs * Long.BYTES)
                    .order(ByteOrder.nativeOrder())
                    .asLongBuffer();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
