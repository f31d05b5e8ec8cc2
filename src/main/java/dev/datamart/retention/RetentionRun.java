package dev.datamart.retention;

import dev.datamart.converge.Holder;
import dev.datamart.converge.Holders;
import dev.datamart.converge.Job;
import dev.datamart.converge.Locks;
import dev.datamart.converge.Obstacle;
import dev.datamart.converge.Problem;
import dev.datamart.engine.Claim;
import dev.datamart.engine.Cutoff;
import dev.datamart.engine.HistoryStore;
import dev.datamart.engine.Owner;
import dev.datamart.model.Reason;
import dev.datamart.model.RetentionRule;
import dev.datamart.model.TableNames;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One run of one rule. It holds the entity's lock for one batch at a time, so commits and DDL get their turn in between. */
public final class RetentionRun {
    private static final Duration PATIENCE = Duration.ofMinutes(10);
    private static final String HOT = "";

    /** Hears of each batch, and may end the run after it. */
    public interface Observer {
        boolean goOn(Tally soFar);
    }

    /** Versions of one table that are to be cooled, or else deleted. */
    private record Task(String datasource, String table, Cutoff cutoff, boolean cools) {}

    private final Job job;
    private final RetentionRule rule;
    private final Owner me;
    private final Locks locks;
    private final Observer observer;
    private Tally tally = Tally.NONE;
    private boolean stopped;

    public RetentionRun(Job job, RetentionRule rule, String installation, Locks locks, Observer observer) {
        this.job = job;
        this.rule = rule;
        this.me = new Owner(installation, job.entity().id());
        this.locks = locks;
        this.observer = observer;
    }

    /** Throws {@link Obstacle}, after which a later run goes on where this one stopped. */
    public Tally run(Instant now) {
        for (Task task : tasks(now)) {
            OptionalLong newest = stopped ? OptionalLong.empty() : newest(task);
            if (newest.isPresent() && task.cools()) {
                cool(task.cutoff(), newest.getAsLong());
            } else if (newest.isPresent()) {
                expire(task, newest.getAsLong());
            }
        }
        long unknown = rule.legacyClosedBefore() == null
                ? ask(read(rule.datasource()), history -> history.count(job.entity(), HOT, Cutoff.UNKNOWN_AGE))
                : 0;
        return new Tally(tally.cooled(), tally.deleted(), unknown);
    }

    /** The datasources that a run would need; none if it would find nothing to move or delete. Writes nothing. */
    public Set<String> needs(Instant now) {
        List<Task> tasks = tasks(now);
        return tasks.stream().noneMatch(task -> newest(task).isPresent())
                ? Set.of()
                : tasks.stream()
                        .flatMap(task -> Stream.of(rule.datasource(), task.cools() ? rule.coolTo() : task.datasource()))
                        .collect(Collectors.toCollection(TreeSet::new));
    }

    private List<Task> tasks(Instant now) {
        Holder source = read(rule.datasource());
        String cold = coldTable(source);
        Optional<Cutoff> expiry = expiry(source, now);
        List<Task> tasks = new ArrayList<>();
        // Deleting comes first, so that nothing is cooled only to be deleted.
        expiry.ifPresent(cutoff -> tasks.add(new Task(rule.datasource(), HOT, cutoff, false)));
        if (rule.coolAfter() != null) {
            Cutoff cutoff = Cutoff.olderThan(rule.coolAfter(), rule.legacyClosedBefore(), now);
            tasks.add(new Task(rule.datasource(), HOT, settled(source, cutoff), true));
        }
        for (String datasource : source.applied().coldIn()) {
            if (expiry.isPresent() && job.sources().exists(datasource) && holds(read(datasource), cold)) {
                tasks.add(new Task(datasource, cold, expiry.get(), false));
            }
        }
        return tasks;
    }

    private OptionalLong newest(Task task) {
        return ask(read(task.datasource()), history -> history.newest(job.entity(), task.table(), task.cutoff()));
    }

    private String coldTable(Holder source) {
        return TableNames.cold(job.entity().table(), source.tenure().alias());
    }

    /** While a shorter {@code deleteAfter} waits for approval, the longer one that has it stays in force. */
    private Optional<Cutoff> expiry(Holder source, Instant now) {
        Duration wanted = rule.deleteAfter();
        if (wanted == null) {
            return Optional.empty();
        }
        Cutoff asked = Cutoff.olderThan(wanted, rule.legacyClosedBefore(), now);
        return source.applied().deleteAfter().stream()
                .filter(consented -> consented.datasource().equals(rule.datasource()))
                .findFirst()
                .map(consented -> consented.cutoff(now))
                .map(allowed -> settled(
                        source,
                        new Cutoff(
                                Math.max(asked.from(), allowed.from()), Math.min(asked.before(), allowed.before()))));
    }

    /** An operation closes versions at its cn less one, and those of an unfinished one must stay where they are. */
    private static Cutoff settled(Holder source, Cutoff cutoff) {
        return Holders.unfinished(List.of(source)).stream()
                .findFirst()
                .map(first -> cutoff.notPast(first.cn() - 1))
                .orElse(cutoff);
    }

    private void expire(Task task, long newest) {
        if (task.datasource().equals(rule.datasource())) {
            giveUpHistory(newest);
        }
        drain(
                task.datasource(),
                task.datasource(),
                ask(
                        read(task.datasource()),
                        history -> history.expire(task.table(), task.cutoff().notPast(newest + 1))),
                rows -> tally = new Tally(tally.cooled(), tally.deleted() + rows, 0));
    }

    private void cool(Cutoff cutoff, long newest) {
        Holder source = read(rule.datasource());
        String cold = coldTable(source);
        Holder destination = read(rule.coolTo());
        if (!holds(destination, cold)) {
            throw new Obstacle(new Problem(
                    rule.coolTo(), Reason.APPLYING, "the cold table " + cold + " has not been created yet"));
        }
        if (!rule.coolTo().equals(rule.datasource())) {
            giveUpHistory(newest);
        }
        HistoryStore store = destination.source().engine().history();
        drain(
                rule.datasource(),
                rule.coolTo(),
                ask(source, history -> history.cool(cutoff.notPast(newest + 1), store, cold)),
                rows -> tally = new Tally(tally.cooled() + rows, tally.deleted(), 0));
    }

    /** Recorded before the first version goes, so that a question about the past fails rather than get half an answer. */
    private void giveUpHistory(long newestClosed) {
        try (Locks.Held unused = locks.entity(job.entity().id(), PATIENCE)) {
            read(rule.datasource())
                    .update(claim -> claim.with(new Claim.Progress(
                            claim.progress().lastCn(), Math.max(claim.progress().historyFrom(), newestClosed + 1))));
        }
    }

    private void drain(String from, String to, HistoryStore.Batches batches, LongConsumer count) {
        while (!stopped) {
            OptionalLong rows;
            try (Locks.Held unused = locks.entity(job.entity().id(), PATIENCE)) {
                Holder source = read(from);
                Holder destination = from.equals(to) ? source : read(to);
                if (!source.tenure()
                        .entity()
                        .shape()
                        .storesRowsLike(destination.tenure().entity().shape())) {
                    throw new Obstacle(new Problem(
                            to, Reason.APPLYING, "the cold table does not have the columns of " + from + " yet"));
                }
                rows = ask(
                        source, unusedHistory -> batches.next(source.tenure(), destination.tenure(), rule.batchSize()));
            }
            if (rows.isEmpty()) {
                return;
            }
            count.accept(rows.getAsLong());
            stopped = !observer.goOn(tally);
        }
    }

    private Holder read(String datasource) {
        try (Locks.Held unused = locks.entity(job.entity().id(), PATIENCE)) {
            Holder holder = Holder.read(job, me, datasource);
            if (holder.isUnfilled()) {
                throw new Obstacle(new Problem(datasource, Reason.APPLYING, "the table is being filled"));
            }
            return holder;
        }
    }

    private static boolean holds(Holder holder, String table) {
        return holder.claims().stream()
                .allMatch(claim -> claim.holdings().objects().contains(table));
    }

    private static <T> T ask(Holder holder, Function<HistoryStore, T> question) {
        return holder.source()
                .guard(() -> question.apply(holder.source().engine().history()));
    }
}
