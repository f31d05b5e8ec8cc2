package dev.datamart.task;

import dev.datamart.data.RowRules;
import dev.datamart.data.RowVersion;
import dev.datamart.error.BadBatchException;
import dev.datamart.model.Digest;
import dev.datamart.model.Index;
import dev.datamart.model.Shape;
import dev.datamart.model.type.Datum;
import dev.datamart.support.TemporaryFiles;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Finds two versions that have the same key, or the same values in a unique index, at the same time. It keeps a hash of those
 * values in a temporary file, and sorts one share of the hashes at a time, so the table is read once whatever its size.
 */
final class Overlaps implements AutoCloseable {
    private static final long PER_SHARE = 500_000;

    private record Span(long hash, long from, long to) {}

    private final Shape shape;
    private final boolean checksKey;
    private final FileChannel file;
    private final DataOutputStream out;
    private long spans;

    Overlaps(Shape shape, boolean checksKey) {
        this.shape = shape;
        this.checksKey = checksKey;
        try {
            file = TemporaryFiles.open();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file)));
    }

    void add(RowVersion version) {
        keySpan(version).ifPresent(this::write);
        shape.uniqueIndexes().forEach(index -> indexSpan(index, version).ifPresent(this::write));
    }

    /** Throws {@link BadBatchException} for an overlap. Takes what streams the versions again, in order to name the row. */
    void refuseAny(Consumer<Consumer<RowVersion>> reading) {
        long shares = spans / PER_SHARE + 1;
        for (long share = 0; share < shares; share++) {
            List<Span> sorted = share(share, shares);
            for (int at = 1; at < sorted.size(); at++) {
                Span later = sorted.get(at);
                if (sorted.get(at - 1).hash() == later.hash()
                        && sorted.get(at - 1).to() >= later.from()) {
                    reading.accept(version -> refuseIf(Optional.of(later), version));
                }
            }
        }
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void refuseIf(Optional<Span> overlapping, RowVersion version) {
        if (keySpan(version).equals(overlapping)) {
            throw BadBatchException.inRow(
                    shape,
                    new RowRules(shape).key(version.values()),
                    "two of the source's rows have had this key at the same time");
        }
        for (Index index : shape.uniqueIndexes()) {
            if (indexSpan(index, version).equals(overlapping)) {
                throw BadBatchException.notUnique(shape, new RowRules(shape).key(version.values()), index);
            }
        }
    }

    private void write(Span span) {
        try {
            out.writeLong(span.hash());
            out.writeLong(span.from());
            out.writeLong(span.to());
            spans++;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<Span> share(long share, long shares) {
        List<Span> found = new ArrayList<>();
        try {
            out.flush();
            DataInputStream in =
                    new DataInputStream(new BufferedInputStream(Channels.newInputStream(file.position(0))));
            for (long i = 0; i < spans; i++) {
                Span span = new Span(in.readLong(), in.readLong(), in.readLong());
                if (Math.floorMod(span.hash(), shares) == share) {
                    found.add(span);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        found.sort(Comparator.comparingLong(Span::hash).thenComparingLong(Span::from));
        return found;
    }

    private Optional<Span> keySpan(RowVersion version) {
        return checksKey ? span("", shape.primaryKey(), version) : Optional.empty();
    }

    private Optional<Span> indexSpan(Index index, RowVersion version) {
        return version.isCurrent() ? span(index.name(), index.columns(), version) : Optional.empty();
    }

    /** Returns empty for a version with a NULL, which clashes with none. */
    private Optional<Span> span(String rule, List<String> columns, RowVersion version) {
        StringBuilder text = new StringBuilder(rule);
        for (String name : columns) {
            Datum value = version.values().get(shape.columnNames().indexOf(name));
            if (value == null) {
                return Optional.empty();
            }
            text.append('\0').append(value.text(shape.column(name).orElseThrow().type()));
        }
        return Optional.of(new Span(Digest.number(text.toString()), version.from(), version.to()));
    }
}
