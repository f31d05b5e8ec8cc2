package dev.datamart.cli.command;

import dev.datamart.data.Row;
import dev.datamart.ingest.InputRow;
import dev.datamart.ingest.Repeats;
import dev.datamart.model.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Takes what a source gives for one table, and passes on the rows to load: not the bad ones, and one for each key if so asked. */
final class Screening implements Consumer<InputRow>, AutoCloseable {
    /**
     * What to do with rows that cannot all be loaded.
     *
     * @param keepsLast whether one row of a repeated key wins
     * @param sparesKeys whether a rejected row's key is sent as one to leave alone, as a Replace needs
     */
    record Policy(Rejects rejects, boolean keepsLast, boolean sparesKeys) {
        /** A dry run lists the conflicts, and settles them too, so that the commit can still give its counts. */
        boolean holdsRows() {
            return keepsLast || rejects.listsAll();
        }

        static Policy strict() {
            return new Policy(Rejects.refusingAll(), false, false);
        }
    }

    private final RowSource source;
    private final Policy policy;
    private final Consumer<Row> target;
    private final List<Repeats> repeats = new ArrayList<>();
    private long rejected;
    private boolean lostKey;

    Screening(RowSource source, Shape shape, boolean history, Policy policy, Consumer<Row> target) {
        this.source = source;
        this.policy = policy;
        this.target = target;
        boolean settles = policy.holdsRows();
        if (!history && settles) {
            repeats.add(new Repeats.KeepingLast(shape, target));
        }
        if (!history && !policy.keepsLast) {
            repeats.add(new Repeats.Passing(shape, settles ? row -> {} : target));
        }
    }

    @Override
    public void accept(InputRow input) {
        if (input instanceof InputRow.Change change) {
            if (repeats.isEmpty()) {
                target.accept(change.row());
            }
            for (Repeats each : repeats) {
                each.add(change);
            }
        } else if (input instanceof InputRow.Faulty faulty) {
            policy.rejects.add(source.place(faulty.fault().line()), faulty);
            rejected++;
            if (policy.sparesKeys) {
                faulty.key().ifPresent(target);
                lostKey |= faulty.key().isEmpty();
            }
        }
    }

    /** Passes on the rows that were held back. */
    void finish() {
        repeats.forEach(Repeats::finish);
        if (policy.rejects.listsAll()) {
            conflicts(policy.rejects::addFatal);
        }
        policy.rejects.save();
    }

    long rejected() {
        return rejected;
    }

    /** Returns whether a key that should be spared could not be read. */
    boolean lostKey() {
        return lostKey;
    }

    /** Gives a message for each row that differs from the first one of its key. */
    void conflicts(Consumer<String> messages) {
        repeats.forEach(each -> each.conflicts(conflict -> messages.accept(source.place(conflict.firstLine()) + " and "
                + source.place(conflict.secondLine()) + " are two different rows for " + conflict.key()
                + "; remove one, or give --on-duplicate last or max:COLUMN")));
    }

    @Override
    public void close() {
        repeats.forEach(Repeats::close);
    }
}
