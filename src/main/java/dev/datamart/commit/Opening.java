package dev.datamart.commit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.toSet;

import dev.datamart.data.Cutoff;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.BlockedException;
import dev.datamart.error.EngineException;
import dev.datamart.error.Problem;
import dev.datamart.model.EntityKind;
import dev.datamart.model.Reason;
import dev.datamart.replica.TableReplica;
import dev.datamart.replica.TableSnapshot;
import dev.datamart.spi.data.StagingArea;
import dev.datamart.state.CommitInfo;
import dev.datamart.state.Operation;
import dev.datamart.state.Operation.Phase;
import dev.datamart.state.Terms;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Opens the operations of one write in all of its tables, or in none. */
final class Opening {

    private final List<TableSnapshot> tables;
    private final String uid;
    private final Clock clock;

    Opening(List<TableSnapshot> tables, String uid, Clock clock) {
        this.tables = tables;
        this.uid = uid;
        this.clock = clock;
    }

    /** Takes and gives a value for each table's name. */
    Map<String, Writes.Opened> open(String name, Map<String, Writes.Load> loads) {
        for (TableSnapshot table : tables) {
            if (table.inStep().stream().anyMatch(TableReplica::isUnfilled)) {
                throw TableSnapshot.beingFilled();
            }
        }
        List<Participant> participants = earlierAttempt().orElseGet(() -> begin(name, loads));
        participants.forEach(Participant::record);
        Map<String, Writes.Opened> opened = new HashMap<>();
        for (Participant participant : participants) {
            try {
                String table = participant.entity().table();
                opened.put(
                        table,
                        makeLoadTable(
                                participant, requireNonNull(loads.get(table)).types()));
            } catch (BadBatchException refused) {
                // Left open, it would hold up every later write and column change.
                String why = CommitDecision.about(
                        participant.entity(), participant.operation(), String.valueOf(refused.getMessage()));
                giveUp(participant.operation().cn(), Phase.FAILED, why);
                throw new BadBatchException(why, refused);
            }
        }
        return opened;
    }

    /** An attempt that has ended, or that a crash left open in only some of the tables, is cleared away. */
    private Optional<List<Participant>> earlierAttempt() {
        List<Participant> found = tables.stream()
                .flatMap(table -> Writes.unfinished(table).stream()
                        .filter(known -> known.uid().equals(uid))
                        .map(known -> new Participant(table, known)))
                .toList();
        Set<Phase> phases = found.stream().map(each -> each.operation().phase()).collect(toSet());
        Set<Long> cns = found.stream().map(each -> each.operation().cn()).collect(toSet());
        if (phases.contains(Phase.COMMITTING) || phases.contains(Phase.APPLYING)) {
            throw new BlockedException(
                    Problem.of(Reason.WAITING_FOR_WRITE, "an earlier attempt at this operation is ending"));
        }
        if (found.size() == tables.size() && cns.size() == 1 && phases.equals(Set.of(Phase.OPEN))) {
            return Optional.of(found);
        }
        cns.forEach(cn -> giveUp(cn, Phase.ABORTED, "Aborted because its opening was cut short"));
        return Optional.empty();
    }

    private void giveUp(long cn, Phase end, String why) {
        new Commit(tables, cn, Optional::empty, clock).run(new CommitEvent.GivenUp(end, why));
    }

    private List<Participant> begin(String name, Map<String, Writes.Load> loads) {
        // It is above every cn that was ever given out, whatever the clock says.
        long cn = tables.stream()
                .flatMap(table -> table.participants().stream())
                .flatMap(replica -> replica.states().stream())
                .mapToLong(state -> state.highestCn() + 1)
                .reduce(Cutoff.micros(clock.instant()), Math::max);
        List<CommitInfo.Member> members = tables.stream()
                .map(table -> CommitInfo.Member.of(table.entity(), datasources(table), Operation.Counts.NONE))
                .toList();
        List<Participant> participants = new ArrayList<>();
        for (TableSnapshot table : tables) {
            if (table.entity().kind() != EntityKind.SNAPSHOT_TABLE
                    && !table.unfinished().isEmpty()) {
                throw Writes.waitingFor(table.unfinished().get(0).name());
            }
            Writes.Load load = requireNonNull(loads.get(table.entity().table()));
            participants.add(new Participant(
                    table,
                    new Operation(
                            cn,
                            uid,
                            name,
                            load.mode(),
                            intake(table, requireNonNullElseGet(load.intake(), () -> defaultIntake(table)))
                                    .name(),
                            datasources(table),
                            Phase.OPEN,
                            Terms.NONE,
                            Operation.Counts.NONE,
                            "",
                            CommitInfo.NONE.among(members, table.entity().table()))));
        }
        return participants;
    }

    /** Loaded rows are only in the intake, so it should be one that the commit waits for. */
    private static String defaultIntake(TableSnapshot table) {
        List<String> names = datasources(table);
        return names.stream().filter(table.entity()::requires).findFirst().orElse(names.get(0));
    }

    private static List<String> datasources(TableSnapshot table) {
        return table.inStep().stream().map(TableReplica::name).toList();
    }

    private Writes.Opened makeLoadTable(Participant participant, StagingArea.LoadTypes types) {
        Operation operation = participant.operation();
        TableReplica intake = intake(participant.table(), operation.intake());
        if (operation.loadsHistory()) {
            new HistoryLoad(participant).check(intake);
        }
        TableReplica loaded = operation.loadsHistory() ? HistoryLoad.widened(intake) : intake;
        String loadTable = loaded.get(store -> store.staging().open(operation, types));
        intake.fence().access().writers().forEach(role -> intake.run(store -> grant(store.staging(), operation, role)));
        return new Writes.Opened(operation, loadTable, loaded.shape());
    }

    /** A missing role is passed over. The table's status names it, since its grants on the table have failed too. */
    private static void grant(StagingArea staging, Operation operation, String role) {
        try {
            staging.grant(operation.cn(), role);
        } catch (EngineException failure) {
            if (failure.kind() != EngineException.Kind.REJECTED) {
                throw failure;
            }
        }
    }

    private TableReplica intake(TableSnapshot table, String name) {
        String subject = tables.size() == 1
                ? "spec.intake: the table"
                : "spec.tables: " + table.entity().id().name();
        if (table.isAway(name)) {
            throw new BadBatchException(subject + " is skipped on " + name + " for now; name one of "
                    + String.join(", ", datasources(table)));
        }
        return table.filled(name)
                .orElseThrow(() -> new BadBatchException(
                        subject + " is not on " + name + "; name one of " + String.join(", ", datasources(table))));
    }
}
