package dev.datamart.data;

import dev.datamart.error.BadBatchException;
import java.util.function.Consumer;
import java.util.function.Function;

/** Takes a stream of rows by a DBMS's bulk path. One thread at a time calls it, though not always the same one. */
public interface Sink<T> extends AutoCloseable {
    /** The most that a sink keeps between two calls. A {@link Transfer} reserves this for it. */
    int BUFFER_BYTES = 4 << 20;

    /** For rows that are only looked at. */
    static <T> Sink<T> of(Consumer<T> reader) {
        return new Sink<>() {
            @Override
            public void accept(T row) {
                reader.accept(row);
            }

            @Override
            public void finish() {}

            @Override
            public void close() {}
        };
    }

    /** Throws {@link BadBatchException} for a value that this DBMS cannot hold. */
    void accept(T row);

    /** This sink, for rows that are changed on their way in. */
    default <S> Sink<S> mapping(Function<S, T> change) {
        Sink<T> target = this;
        return new Sink<>() {
            @Override
            public void accept(S row) {
                target.accept(change.apply(row));
            }

            @Override
            public void finish() {
                target.finish();
            }

            @Override
            public void close() {
                target.close();
            }
        };
    }

    /** Returns once every row is durable. */
    void finish();

    /** Without {@link #finish} before it, gives up. Never throws. */
    @Override
    void close();
}
