package dev.datamart.cli.command;

import dev.datamart.cli.console.CommandException;
import dev.datamart.cli.console.Deadline;
import dev.datamart.cli.console.Progress;
import dev.datamart.cli.console.Shutdown;
import dev.datamart.data.Extent;
import dev.datamart.data.Row;
import dev.datamart.data.Sink;
import dev.datamart.data.Transfer;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.BlockedException;
import dev.datamart.ingest.BadInputException;
import dev.datamart.ingest.FileOptions;
import dev.datamart.ingest.RowLayout;
import dev.datamart.ingest.RowMeaning;
import dev.datamart.model.Shape;
import dev.datamart.replica.TableReplica;
import dev.datamart.spi.data.ProxyWriter;
import dev.datamart.spi.data.TableStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Streams a source's rows into a datasource. It reads on a thread of its own, so that a pipe that has stalled cannot keep
 * the table locked past the deadline.
 */
final class Loader implements AutoCloseable {
    private static final Duration TICK = Duration.ofMillis(200);
    private static final int TICKS_PER_POLL = 10;

    /**
     * @param sent how many rows the datasource got
     * @param lostKey whether a Replace has rejected a row whose key could not be read
     * @param columns those that every row gives; empty if that is all
     */
    record Loaded(long read, long sent, long rejected, boolean lostKey, List<String> columns) {
        static final Loaded NOTHING = new Loaded(0, 0, 0, false, List.of());
    }

    private final RowSource source;
    private final FileOptions options;
    private final RowMeaning meaning;
    private final Screening.Policy policy;
    private final LongConsumer countCheck;
    private final Deadline deadline;
    private final Progress progress;
    private final AtomicLong rows = new AtomicLong();
    private volatile List<String> ignored = List.of();
    private volatile @Nullable Screening screened;
    private volatile boolean abandoned;

    /** The check is given the number of rows at the end of the source, and throws to refuse them. */
    Loader(
            RowSource source,
            FileOptions options,
            RowMeaning meaning,
            Screening.Policy policy,
            LongConsumer countCheck,
            Deadline deadline,
            Progress progress) {
        this.source = source;
        this.options = options;
        this.meaning = meaning;
        this.policy = policy;
        this.countCheck = countCheck;
        this.deadline = deadline;
        this.progress = progress;
    }

    /** {@code requireOpen} is run now and then, and throws to give up. */
    Loaded intoOperation(TableReplica replica, long cn, Runnable requireOpen) {
        return supervised("Loading", requireOpen, () -> {
            Set<String> filled = replica.get(store -> store.staging().filledColumns(cn));
            return send(replica, filled, store -> store.staging().load(cn));
        });
    }

    /** Reads the rows as the replica would take them, and writes nothing. */
    List<Row> intoMemory(TableReplica replica) {
        List<Row> all = new ArrayList<>();
        supervised("Reading", () -> {}, () -> send(replica, Set.of(), store -> Sink.of(all::add)));
        return all;
    }

    /** Where the DBMS cannot undo, no row is written until the whole source has proved good. */
    Loaded intoProxy(TableReplica replica) {
        ProxyWriter proxy = replica.source().engine().proxy(replica.fence()).orElseThrow();
        Set<String> filled = replica.source().guard(proxy::filledColumns);
        Callable<Loaded> insert = () -> {
            policy.rejects().begin();
            return send(replica, filled, store -> proxy.insert());
        };
        if (proxy.isAtomic()) {
            return supervised("Loading", () -> {}, insert);
        }
        supervised("Checking", () -> {}, () -> {
            boolean piped = source.isPipe();
            source.store();
            confirmEnd(piped);
            policy.rejects().begin();
            return send(replica, filled, store -> proxy.check());
        });
        try {
            return supervised("Loading", () -> {}, insert);
        } catch (CommandException | BlockedException failure) {
            throw new CommandException(
                    failure.getMessage() + "; " + replica.name()
                            + " cannot undo a load, so the table may now have some of the first " + (rows.get() + 1)
                            + " rows",
                    failure);
        }
    }

    /** The source's columns that were passed over. */
    List<String> ignored() {
        return ignored;
    }

    /** Names the places of two different rows that have one key, if it has sent such. */
    Optional<String> conflict() {
        List<String> first = new ArrayList<>();
        Optional.ofNullable(screened)
                .ifPresent(screening -> screening.conflicts(message -> {
                    if (first.isEmpty()) {
                        first.add(message);
                    }
                }));
        return first.stream().findFirst();
    }

    @Override
    public void close() {
        Optional.ofNullable(screened).ifPresent(Screening::close);
    }

    private Loaded send(TableReplica replica, Set<String> filled, Function<TableStore, Sink<Row>> destination)
            throws IOException {
        Shape shape = replica.fence().entity().shape();
        RowLayout layout = new RowLayout(shape, meaning, filled, options);
        rows.set(0);
        close();
        try (Transfer<Row> transfer = new Transfer<>("", List.of(replica.destination(destination)), sentence -> {})) {
            Screening screening = new Screening(source, shape, !meaning.period().isEmpty(), policy, row -> {
                requireWanted();
                transfer.accept(row);
            });
            screened = screening;
            transfer.expect(Extent.UNMEASURED);
            source.read(layout, row -> {
                requireWanted();
                screening.accept(row);
                rows.lazySet(rows.get() + 1);
            });
            countCheck.accept(rows.get());
            layout.unusedRename().ifPresent(rename -> {
                throw new CommandException("--rename: " + source.name() + " has no column '" + rename.header() + "'");
            });
            confirmEnd(source.isPipe());
            screening.finish();
            transfer.finish();
            ignored = layout.ignored();
            return new Loaded(
                    rows.get(),
                    transfer.rows(),
                    screening.rejected(),
                    screening.lostKey(),
                    meaning.period().isEmpty() ? layout.given() : List.of());
        }
    }

    private void requireWanted() {
        if (abandoned) {
            throw new CommandException("interrupted");
        }
    }

    /** Ctrl-C also ends the program that feeds a pipe, which looks like the end of the file until the signal is handled here. */
    private void confirmEnd(boolean piped) {
        if (piped) {
            Deadline.pause(TICK);
        }
        if (abandoned || Shutdown.hasBegun()) {
            throw new CommandException("interrupted");
        }
    }

    private Loaded supervised(String activity, Runnable requireOpen, Callable<Loaded> work) {
        FutureTask<Loaded> task = new FutureTask<>(work);
        Thread reader = new Thread(task, "reader");
        reader.setDaemon(true);
        reader.start();
        try {
            for (long tick = 1; ; tick++) {
                try {
                    return task.get(TICK.toMillis(), TimeUnit.MILLISECONDS);
                } catch (TimeoutException unfinished) {
                    progress.show(activity, rows.get(), source.done(), source.size());
                    deadline.check("reading " + source.name());
                    if (tick % TICKS_PER_POLL == 0) {
                        requireOpen.run();
                    }
                }
            }
        } catch (ExecutionException failed) {
            // If the operation has ended, report that, not the failed write to its dropped load table.
            requireOpen.run();
            throw explained(failed);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CommandException("interrupted", e);
        } finally {
            abandoned = !task.isDone();
        }
    }

    private RuntimeException explained(ExecutionException failed) {
        Throwable cause = failed.getCause();
        if (cause instanceof BadInputException bad) {
            return new CommandException(source.place(bad.line()) + ": " + bad.problem(), bad)
                    .reportedAs("bad input in " + source.place(bad.line()));
        }
        if (cause instanceof BadBatchException refused) {
            return new CommandException(source.name() + ": " + refused.withValues(), refused)
                    .reportedAs("the intake refused a row of " + source.name());
        }
        if (cause instanceof UncheckedIOException noRoom && policy.holdsRows()) {
            return CommandException.plain(
                    "the rows cannot be sorted in the temporary directory: " + noRoom.getMessage());
        }
        if (cause instanceof IOException unreadable) {
            return CommandException.unreadable(source.name(), unreadable);
        }
        return cause instanceof RuntimeException known ? known : new IllegalStateException(cause);
    }
}
