package dev.datamart.ingest;

import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A choice that a file makes once, such as the order of day and month. The first value that shows it binds the rest. */
final class Convention<T> {
    /** A value that was read with another choice than an earlier one. */
    static final class Conflict extends IllegalArgumentException {
        Conflict(String message) {
            super(message);
        }
    }

    private record Example<T>(T choice, String text, long line) {}

    private final LongSupplier line;
    private final Function<T, String> wording;
    private final String flag;
    private @Nullable Example<T> first;

    /** Takes the line that is being read, how a message words a choice, and the advice on the flag that states it. */
    Convention(LongSupplier line, Function<T, String> wording, String flag) {
        this.wording = wording;
        this.line = line;
        this.flag = flag;
    }

    boolean is(T choice) {
        return first != null && first.choice().equals(choice);
    }

    /** Returns the choice, or throws {@link Conflict} if an earlier value was read with another. */
    T keep(T choice, String text) {
        if (first == null) {
            first = new Example<>(choice, text, line.getAsLong());
        } else if (!is(choice)) {
            throw new Conflict("%s has %s, but %s on line %d was read with %s; write them alike, and %s"
                    .formatted(
                            Cells.shown(text),
                            wording.apply(choice),
                            Cells.shown(first.text()),
                            first.line(),
                            wording.apply(first.choice()),
                            flag));
        }
        return choice;
    }
}
