package dev.datamart.api;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads the lists that JSON leaves out when they are empty. */
final class Lists {
    private Lists() {}

    /** An immutable copy without nulls; empty for an absent list. */
    static <T> List<T> present(@Nullable List<T> values) {
        return values == null
                ? List.of()
                : values.stream().filter(Objects::nonNull).toList();
    }
}
