package dev.datamart.data;

import java.util.function.Consumer;

/**
 * What a source hands its rows to. A source first has its server measure them, and throws {@link Extent#tooLarge} for one
 * beyond the limit, so that no such row is ever sent here. What the receiver throws passes through the source.
 */
public interface Receiver<T> extends Consumer<T> {
    /** Called once, before any row is fetched. It may wait for memory. */
    void expect(Extent extent);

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
