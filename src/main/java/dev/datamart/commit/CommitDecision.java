package dev.datamart.commit;

import static java.util.Objects.requireNonNull;

import dev.datamart.error.BadBatchException;
import dev.datamart.model.Entity;
import dev.datamart.state.CommitInfo;
import dev.datamart.state.ErasureResult;
import dev.datamart.state.Operation;
import dev.datamart.state.Operation.Phase;
import dev.datamart.state.Terms;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a commit does next. {@link #of} is a pure function, and the only place where an operation changes its phase.
 *
 * @param toRecord by table, the operations that are not cleared up, as they must be recorded before the step is taken
 * @param logged by table, those that are cleared up
 */
record CommitDecision(Map<String, Operation> toRecord, Map<String, Operation> logged, Statement step) {

    /** The work that follows the recording. */
    sealed interface Statement {
        /** The commit has more tables, and no table ends alone. Nothing is recorded until they are read too. */
        record Include(List<CommitInfo.Member> tables) implements Statement {}

        /** A snapshot table commits in the order of the cns, which is the same in all tables and so has no cycle. */
        record Await(String earlier) implements Statement {}

        record Stage() implements Statement {}

        record Apply() implements Statement {}

        record ClearUp() implements Statement {}
    }

    /** Takes the tables in the order of their locks. Throws {@link BadBatchException} if none knows the commit. */
    static CommitDecision of(List<TableFacts> tables, CommitEvent event) {
        Map<TableFacts, Operation> live = new LinkedHashMap<>();
        Map<String, Operation> logged = new LinkedHashMap<>();
        for (TableFacts table : tables) {
            table.unfinished()
                    .ifPresentOrElse(
                            operation -> live.put(table, operation),
                            () -> table.logged().ifPresent(operation -> logged.put(table.table(), operation)));
        }
        // A table that a crash kept from opening may since have given the same cn to a write of its own.
        String uid = all(live, logged)
                .max(Comparator.comparing(operation -> operation.info().others().size()))
                .orElseThrow(() -> new BadBatchException("the table's bookkeeping does not know operation "
                        + tables.get(0).cn() + "; load the rows again"))
                .uid();
        live.values().removeIf(operation -> !operation.uid().equals(uid));
        logged.values().removeIf(operation -> !operation.uid().equals(uid));

        List<CommitInfo.Member> unread =
                membersBeyond(live, tables.stream().map(TableFacts::table).toList());
        if (!unread.isEmpty()) {
            return new CommitDecision(Map.of(), Map.of(), new Statement.Include(unread));
        }
        if (latest(all(live, logged)).phase().compareTo(Phase.APPLYING) < 0) {
            beforeCommitPoint(live, event);
        }
        // Rows that a reader may have seen are never reported as failed, whatever became of another table.
        Operation leader = live.entrySet().stream()
                .filter(entry -> entry.getKey().isApplied(entry.getValue()))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElseGet(() -> latest(all(live, logged)));
        live.replaceAll((table, operation) -> following(table, operation, leader));
        if (leader.phase() != Phase.COMMITTING
                && (event instanceof CommitEvent.Applied || !isIn(live, Phase.APPLYING))) {
            live.replaceAll((table, operation) -> finished(table, operation, event));
        }
        return new CommitDecision(byTable(live), logged, step(live));
    }

    /** Returns the operation whose phase and message stand for the whole commit. */
    static Operation latest(Stream<Operation> operations) {
        return operations.max(Comparator.comparing(Operation::phase)).orElseThrow();
    }

    /** Names the table, where the commit has several. */
    static String about(Entity entity, Operation operation, String problem) {
        return operation.info().others().isEmpty()
                ? problem
                : "table " + entity.id().name() + ": " + problem;
    }

    private static void beforeCommitPoint(Map<TableFacts, Operation> live, CommitEvent event) {
        live.replaceAll((table, operation) -> answer(table, operation, event));
        if (event instanceof CommitEvent.Staged) {
            List<CommitInfo.Member> members = live.entrySet().stream()
                    .map(entry -> CommitInfo.Member.of(
                            entry.getKey().entity(),
                            entry.getValue().datasources(),
                            entry.getValue().counts()))
                    .toList();
            live.replaceAll(
                    (table, operation) -> operation.with(operation.info().among(members, table.table())));
        }
        for (CommitInfo.Member lost : membersBeyond(live, byTable(live).keySet())) {
            live.replaceAll((table, operation) -> operation.phase().isFinal()
                    ? operation
                    : operation.ended(
                            Phase.FAILED, "table " + lost.name() + " is gone, or does not know the operation"));
        }
    }

    private static Operation answer(TableFacts table, Operation operation, CommitEvent event) {
        boolean open = operation.phase() == Phase.OPEN;
        if (event instanceof CommitEvent.Requested request && open) {
            Terms terms = request.terms().get(table.table());
            return terms == null
                    ? operation.ended(Phase.FAILED, about(table.entity(), operation, "its commit was not asked for"))
                    : operation
                            .on(table.joined(operation))
                            .committing(terms)
                            .with(operation
                                    .info()
                                    .signed(request.author(), request.comment())
                                    .at(request.time()));
        }
        if (event instanceof CommitEvent.Withdrawn withdrawn && open) {
            return operation.ended(Phase.ABORTED, withdrawn.why());
        }
        if (event instanceof CommitEvent.GivenUp givenUp) {
            return operation.ended(givenUp.end(), givenUp.why());
        }
        if (event instanceof CommitEvent.Staged staged && operation.terms().dryRun()) {
            return operation
                    .applying(requireNonNull(staged.counts().get(table.table())))
                    .ended(Phase.ABORTED, Writes.DRY_RUN);
        }
        if (event instanceof CommitEvent.Staged staged) {
            return operation
                    .on(table.reached(operation))
                    .applying(requireNonNull(staged.counts().get(table.table())))
                    .with(operation.info().at(staged.time()));
        }
        return operation;
    }

    /** Brings a table that a crash left behind to the phase of the one that leads. */
    private static Operation following(TableFacts table, Operation operation, Operation leader) {
        if (operation.phase().isFinal()) {
            return operation;
        }
        if (leader.phase() == Phase.ABORTED || leader.phase() == Phase.FAILED) {
            // A dry run has counts, and any other ending has none.
            Operation.Counts counts = leader.info().others().stream()
                    .filter(member -> member.table().equals(table.table()))
                    .map(CommitInfo.Member::counts)
                    .findFirst()
                    .orElse(operation.counts());
            return operation.applying(counts).ended(leader.phase(), leader.message());
        }
        if (leader.phase() != Phase.APPLYING || operation.phase() != Phase.COMMITTING) {
            return operation;
        }
        CommitInfo.Member staged = leader.info().others().stream()
                .filter(member -> member.table().equals(table.table()))
                .findFirst()
                .orElseThrow();
        return operation
                .on(staged.datasources())
                .applying(staged.counts())
                .with(operation.info().at(leader.info().time()));
    }

    private static Operation finished(TableFacts table, Operation operation, CommitEvent event) {
        if (operation.phase().isFinal()) {
            return operation;
        }
        if (operation.phase() == Phase.APPLYING && event instanceof CommitEvent.Applied applied) {
            ErasureResult erasure = applied.erasures().get(table.table());
            return operation
                    .on(table.reached(operation))
                    .with((erasure == null ? operation.info() : operation.info().with(erasure))
                            .skipping(table.skipped(operation)))
                    .ended(Phase.COMMITTED, "");
        }
        return operation.ended(
                Phase.FAILED, about(table.entity(), operation, "it was restored to a time before the commit"));
    }

    private static Statement step(Map<TableFacts, Operation> live) {
        if (isIn(live, Phase.APPLYING)) {
            return new Statement.Apply();
        }
        if (!isIn(live, Phase.COMMITTING)) {
            return new Statement.ClearUp();
        }
        return live.keySet().stream()
                .flatMap(table -> table.previous().stream())
                .<Statement>map(earlier -> new Statement.Await(earlier.name()))
                .findFirst()
                .orElseGet(Statement.Stage::new);
    }

    private static boolean isIn(Map<TableFacts, Operation> live, Phase phase) {
        return live.values().stream().anyMatch(operation -> operation.phase() == phase);
    }

    private static List<CommitInfo.Member> membersBeyond(Map<TableFacts, Operation> live, Collection<String> tables) {
        Set<String> seen = new HashSet<>(tables);
        return live.values().stream()
                .flatMap(operation -> operation.info().others().stream())
                .filter(member -> seen.add(member.table()))
                .toList();
    }

    private static Stream<Operation> all(Map<TableFacts, Operation> live, Map<String, Operation> logged) {
        return Stream.concat(live.values().stream(), logged.values().stream());
    }

    private static Map<String, Operation> byTable(Map<TableFacts, Operation> live) {
        Map<String, Operation> byTable = new LinkedHashMap<>();
        live.forEach((table, operation) -> byTable.put(table.table(), operation));
        return byTable;
    }
}
