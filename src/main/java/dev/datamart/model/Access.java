package dev.datamart.model;

import java.util.List;
import java.util.stream.Stream;

/** Existing database roles that may read, or read and write. */
public record Access(List<String> readers, List<String> writers) {
    public static final Access NONE = new Access(List.of(), List.of());

    public Access {
        readers = readers.stream().distinct().sorted().toList();
        writers = writers.stream().distinct().sorted().toList();
    }

    public Access plus(Access other) {
        return new Access(
                Stream.concat(readers.stream(), other.readers.stream()).toList(),
                Stream.concat(writers.stream(), other.writers.stream()).toList());
    }

    /** Every role that may read, which writers may too. */
    public List<String> everyone() {
        return Stream.concat(readers.stream(), writers.stream())
                .distinct()
                .sorted()
                .toList();
    }
}
