package dev.datamart.operator.retention;

import static java.util.Objects.requireNonNull;

import dev.datamart.api.Annotations;
import dev.datamart.api.EntityResource;
import dev.datamart.api.LogicalTable;
import dev.datamart.api.MaterializedView;
import dev.datamart.api.status.Handled;
import dev.datamart.api.validation.Lists;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.model.RetentionRule;
import dev.datamart.operator.runtime.Metrics;
import dev.datamart.operator.table.ManagedTable;
import dev.datamart.operator.table.TableFollower;
import dev.datamart.operator.table.TableReconciled;
import dev.datamart.operator.table.Tables;
import dev.datamart.replica.DatasourceLookup;
import dev.datamart.replica.TableContext;
import dev.datamart.retention.RetentionCounts;
import dev.datamart.retention.RetentionRun;
import dev.datamart.state.AppliedSchema;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;

/** Runs a table's retention rules when they are due, one after another. */
abstract class RetentionReconciler<R extends EntityResource<?>> extends TableFollower<R, RetentionReconciler.Runs> {

    @Singleton
    @ControllerConfiguration(name = "retention")
    static final class ForLogicalTables extends RetentionReconciler<LogicalTable> {
        ForLogicalTables(Tables tables) {
            super(EntityKind.LOGICAL_TABLE, tables);
        }
    }

    @Singleton
    @ControllerConfiguration(name = "viewretention")
    static final class ForMaterializedViews extends RetentionReconciler<MaterializedView> {
        ForMaterializedViews(Tables tables) {
            super(EntityKind.MATERIALIZED_VIEW, tables);
        }
    }

    /**
     * One table's unfinished runs.
     *
     * @param unfinished each rule's run, by datasource
     * @param counted what the metrics have been told of each of those
     * @param answered each datasource whose rule has run for a value of the annotation, with that value
     * @param cooled the cooling that was in force for the last run of each
     */
    record Runs(
            Map<String, RetentionRun> unfinished,
            Map<String, RetentionCounts> counted,
            Set<List<String>> answered,
            Map<String, AppliedSchema.Cooling> cooled) {}

    @Inject
    Metrics metrics;

    private static final int SLOTS = 2;

    private final EntityKind kind;

    RetentionReconciler(EntityKind kind, Tables tables) {
        super(tables, SLOTS);
        this.kind = kind;
    }

    @Override
    protected Runs start(R table) {
        return new Runs(new HashMap<>(), new HashMap<>(), new HashSet<>(), new HashMap<>());
    }

    void onReconciled(@Observes TableReconciled event) {
        if (event.table().id().kind() == kind && hasWork(event.table())) {
            wake(event.table());
        }
    }

    @Override
    protected UpdateControl<R> follow(ManagedTable table, Runs runs) {
        if (!hasWork(table)) {
            return UpdateControl.noUpdate();
        }
        RetentionReport report = new RetentionReport(table);
        TableContext context;
        try {
            context = tables.forWriting(table, table.resource());
        } catch (BlockedException stopped) {
            // The table's next reconcile wakes this again.
            report.stopped(stopped.problem());
            tables.jobs().ifPresent(jobs -> jobs.stopRetention(table.id(), List.of()));
            return UpdateControl.noUpdate();
        }
        List<RetentionRule> rules = context.entity().retention();
        tables.jobs().ifPresent(jobs -> jobs.stopRetention(table.id(), rules));
        String asked = Handled.of(table.status()).asked(Annotations.RUN_RETENTION);
        boolean askedAnew =
                asked != null && !asked.equals(Handled.of(table.status()).runRetention());
        List<Problem> problems = new ArrayList<>();
        for (RetentionRule rule : rules) {
            List<String> request = List.of(rule.datasource(), String.valueOf(asked));
            Optional<AppliedSchema.Cooling> inForce = table.cooling(rule.datasource());
            boolean edited = inForce.filter(
                            now -> !now.equals(runs.cooled().computeIfAbsent(rule.datasource(), first -> now)))
                    .isPresent();
            if (edited
                    || !report.due(rule).isAfter(Instant.now())
                    || (askedAnew && !runs.answered().contains(request))
                    || runs.unfinished().containsKey(rule.datasource())) {
                try {
                    if (!run(table, runs, context, rule)) {
                        return at(Instant.now());
                    }
                    runs.answered().add(request);
                    inForce.ifPresent(now -> runs.cooled().put(rule.datasource(), now));
                } catch (BlockedException blocked) {
                    problems.add(blocked.problem());
                    if (blocked.problem().reason() == Reason.APPLYING) {
                        // A Job may be at work, whose task the next rule's could replace.
                        break;
                    }
                }
            }
        }
        if (!problems.isEmpty()) {
            // The table's own status says when it is not ready for a run, which is no failure of retention.
            if (problems.stream()
                    .anyMatch(problem ->
                            problem.reason() != Reason.APPLYING && problem.reason() != Reason.DATASOURCE_NOT_FOUND)) {
                metrics.ranRetention(false);
                report.failed(problems);
            }
            throw new RetryLater();
        }
        runs.answered().clear();
        runs.unfinished().clear();
        runs.counted().clear();
        report.completed(rules, asked);
        return rules.stream()
                .map(report::due)
                .min(Instant::compareTo)
                .map(this::at)
                .orElseGet(UpdateControl::noUpdate);
    }

    /** Returns false if the run was cut short because the rule or the table has changed. */
    private boolean run(ManagedTable table, Runs runs, TableContext context, RetentionRule rule) {
        RetentionReport report = new RetentionReport(table);
        String datasource = rule.datasource();
        RetentionRun run = runs.unfinished()
                .compute(
                        datasource,
                        (name, earlier) -> earlier != null && earlier.rule().equals(rule)
                                ? earlier
                                : new RetentionRun(rule, Instant.now()));
        AtomicReference<Instant> reported = new AtomicReference<>(run.began());
        RetentionCounts counts = run.run(context, soFar -> {
            count(runs, datasource, soFar);
            if (Instant.now().isAfter(requireNonNull(reported.get()).plusSeconds(5))) {
                reported.set(Instant.now());
                report.running(rule, soFar);
            }
            return stillWanted(table, rule);
        });
        count(runs, datasource, counts);
        if (!stillWanted(table, rule)) {
            return false;
        }
        report.ran(rule, run.began(), counts);
        runs.unfinished().remove(datasource);
        runs.counted().remove(datasource);
        metrics.ranRetention(true);
        if (counts.cooled() + counts.deleted() + counts.restored() + counts.moved() > 0) {
            // The table's reconcile measures how much history is where.
            tables.wake(table);
        }
        return true;
    }

    /** A task that is taken up again may start from a lower count than was heard, and a counter must not go down. */
    private void count(Runs runs, String datasource, RetentionCounts soFar) {
        RetentionCounts before = runs.counted().getOrDefault(datasource, RetentionCounts.NONE);
        RetentionCounts now = new RetentionCounts(
                Math.max(before.cooled(), soFar.cooled()),
                Math.max(before.deleted(), soFar.deleted()),
                Math.max(before.restored(), soFar.restored()),
                Math.max(before.moved(), soFar.moved()),
                0);
        metrics.aged(now, before);
        runs.counted().put(datasource, now);
    }

    private boolean stillWanted(ManagedTable table, RetentionRule rule) {
        try {
            return tables.forWriting(table, table.resource())
                    .entity()
                    .retention()
                    .contains(rule);
        } catch (BlockedException stopped) {
            return false;
        }
    }

    /** Whether the table has a rule, or had one and still says so in its status. */
    private boolean hasWork(ManagedTable table) {
        DatasourceLookup datasources = tables.namespace(table.id().namespace()).datasources();
        return !Lists.present(table.resource().getSpec().retention()).isEmpty()
                || (table.resource().policy().management() == Policy.Management.FULL
                        && Lists.present(table.resource().getSpec().datasources()).stream()
                                .anyMatch(name -> datasources.defaultRule(name).isPresent()))
                || table.status().condition(RetentionReport.CONDITION).isPresent();
    }
}
