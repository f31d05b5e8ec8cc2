package dev.datamart.model;

import java.util.List;
import java.util.stream.Stream;

/** Existing database roles that may read, read and write, or read only the current rows. */
public record Access(List<String> readers, List<String> writers, List<String> currentReaders) {

    public static final Access NONE = new Access(List.of(), List.of());

    public Access {
        readers = union(readers, List.of());
        writers = union(writers, List.of());
        currentReaders = union(currentReaders, List.of());
    }

    public Access(List<String> readers, List<String> writers) {
        this(readers, writers, List.of());
    }

    public Access plus(Access other) {
        return new Access(
                union(readers, other.readers),
                union(writers, other.writers),
                union(currentReaders, other.currentReaders));
    }

    /** Every role that may read the history too, which writers may. */
    public List<String> withHistory() {
        return union(readers, writers);
    }

    /** Every role that may read the current rows. */
    public List<String> everyone() {
        return union(withHistory(), currentReaders);
    }

    private static List<String> union(List<String> some, List<String> more) {
        return Stream.concat(some.stream(), more.stream()).distinct().sorted().toList();
    }
}
