package dev.datamart.engine;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An entity's writes that have not been cleared up. They are part of its claim, so one write changes and fences both.
 *
 * @param lastTaken the highest cn ever given out, also to an operation that was aborted
 * @param reflects for a materialized view, once it has synced
 */
public record Operations(
        List<Operation> unfinished,
        long lastTaken,
        @Nullable Reflection reflects) {
    public static final Operations NONE = new Operations(List.of(), 0, null);

    public Operations {
        unfinished = unfinished.stream()
                .sorted(Comparator.comparingLong(Operation::cn))
                .toList();
    }

    public Operations with(Operation operation) {
        return new Operations(
                Stream.concat(without(operation.cn()).unfinished.stream(), Stream.of(operation))
                        .toList(),
                Math.max(lastTaken, operation.cn()),
                reflects);
    }

    public Operations without(long cn) {
        return new Operations(
                unfinished.stream().filter(operation -> operation.cn() != cn).toList(), lastTaken, reflects);
    }

    public Operations reflecting(Reflection reflection) {
        return new Operations(unfinished, lastTaken, reflection);
    }
}
