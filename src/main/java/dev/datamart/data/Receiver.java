package dev.datamart.data;

import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * What a source hands its rows to. A source first has its server measure them, and throws {@link Extent#tooLarge} for one
 * beyond the limit, so that no such row is ever sent here. What the receiver throws passes through the source.
 */
public interface Receiver<T> extends Consumer<T> {
    /** Called once, before any row is fetched. It may wait for memory. */
    void expect(Extent extent);

    /** Returns it for a source that gives more than is wanted. */
    default Receiver<T> only(Predicate<T> wanted) {
        Receiver<T> target = this;
        return new Receiver<>() {
            @Override
            public void expect(Extent extent) {
                target.expect(extent);
            }

            @Override
            public void accept(T row) {
                if (wanted.test(row)) {
                    target.accept(row);
                }
            }
        };
    }

    default Receiver<T> counted(LongAdder count) {
        return only(row -> {
            count.increment();
            return true;
        });
    }

    /** For a command, which no other transfer competes with for memory. */
    static <T> Receiver<T> of(Consumer<T> reader) {
        return new Receiver<>() {
            @Override
            public void expect(Extent extent) {}

            @Override
            public void accept(T row) {
                reader.accept(row);
            }
        };
    }
}
