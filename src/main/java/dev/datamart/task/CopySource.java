package dev.datamart.task;

import dev.datamart.data.Checksum;
import dev.datamart.data.CnRange;
import dev.datamart.data.Cutoff;
import dev.datamart.data.Receiver;
import dev.datamart.data.Row;
import dev.datamart.data.RowRules;
import dev.datamart.data.RowVersion;
import dev.datamart.data.VersionSums;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Column;
import dev.datamart.model.Entity;
import dev.datamart.model.Reason;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.TableNames;
import dev.datamart.model.type.Datum;
import dev.datamart.plan.ColumnMapping;
import dev.datamart.plan.UnsupportedChangeException;
import dev.datamart.replica.ColdPlace;
import dev.datamart.replica.CommitLog;
import dev.datamart.replica.ConnectedDatasource;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.TableReplica;
import dev.datamart.replica.TableSnapshot;
import dev.datamart.replica.WholeHistory;
import dev.datamart.spi.data.HistoryStore;
import dev.datamart.state.CopyRecord;
import dev.datamart.state.Fence;
import dev.datamart.state.Operation;
import dev.datamart.state.Place;
import dev.datamart.state.TableState;
import dev.datamart.state.format.Digests;
import dev.datamart.state.format.OperationRow;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The replica that a copy reads, with its versions in the columns of the target. The methods throw {@link BlockedException}. */
public final class CopySource {
    private final TableContext context;
    private final TableReplica donor;
    private final Entity target;
    private final RowRules rules;

    /** Null if the target is the donor's own table. */
    private final @Nullable ColumnMapping mapping;

    /** Takes the context of the donor's table. */
    CopySource(TableContext context, TableReplica donor, Entity target) {
        this.context = context;
        this.donor = donor;
        this.target = target;
        this.rules = new RowRules(target.shape());
        try {
            this.mapping =
                    context.entity().id().equals(target.id()) ? null : new ColumnMapping(donor.shape(), target.shape());
        } catch (UnsupportedChangeException unfit) {
            throw refusal(unfit);
        }
    }

    /** Chooses a replica of the table in {@code copyFrom}. */
    public static CopySource ofOtherTable(TableContext source, Entity target) {
        TableReplica donor;
        try {
            TableSnapshot table = source.snapshot();
            List<TableReplica> replicas = table.inStep();
            if (table.unfinished().stream()
                    .anyMatch(operation -> operation.phase() == Operation.Phase.APPLYING
                            || operation.phase() == Operation.Phase.COMMITTED)) {
                throw new BlockedException(Problem.of(Reason.APPLYING, "a commit is under way"));
            }
            donor = fullest(replicas)
                    .orElseThrow(
                            () -> new BlockedException(Problem.of(Reason.APPLYING, "it does not have its rows yet")));
        } catch (BlockedException blocked) {
            throw new BlockedException(
                    Problem.of(
                            Reason.WAITING_FOR_SOURCE,
                            "spec.copyFrom: waiting for " + name(source) + ": " + blocked.problem()),
                    blocked);
        }
        return new CopySource(source, donor, target);
    }

    /** Returns the replica with the latest commit, and among those the first with the longest history. */
    static Optional<TableReplica> fullest(List<TableReplica> replicas) {
        return replicas.stream()
                .filter(replica -> !replica.isUnfilled())
                .min(Comparator.comparingLong(
                                (TableReplica replica) -> -replica.fence().lastCn())
                        .thenComparingLong(replica -> replica.fence().historyFrom()));
    }

    TableContext context() {
        return context;
    }

    TableReplica donor() {
        return donor;
    }

    TableReplica reread() {
        return context.replicaForTask(donor.name());
    }

    boolean isOtherTable() {
        return mapping != null;
    }

    /** Returns whether later commits can be added to a copy. Without history, a deleted row leaves no trace of its commit. */
    boolean canCatchUp() {
        return context.entity().kind().keepsHistory() && target.kind().keepsHistory();
    }

    /** Returns the {@link RowTask.Donor#lineage}. */
    String lineage() {
        Fence fence = donor.fence();
        List<Long> marks = Stream.concat(
                        Stream.of(fence.lastErased(), fence.lastRewritten(), canCatchUp() ? 0 : fence.lastCn()),
                        donor.states().stream().map(TableState::epoch))
                .toList();
        return Digests.copyLineage(
                Place.of(donor.name(), context.entity()).toString(), donor.shape(), target.shape(), marks);
    }

    /**
     * Returns the cn from which the donor's history is to be copied. Of what it has cooled elsewhere, that leaves out what each target
     * would delete at once, or has in cold tables of its own.
     */
    long wantedFrom(TableContext targetContext, List<TableReplica> targets) {
        long horizon = donor.fence().historyFrom();
        if (horizon == 0 || !canCatchUp()) {
            return horizon;
        }
        long wanted = targets.stream()
                .mapToLong(replica -> {
                    long expired = replica.applied().deleteAfter().stream()
                            .filter(expiry -> expiry.datasource().equals(replica.name()))
                            .map(expiry -> expiry.cutoff(Instant.now()))
                            .filter(cutoff -> cutoff.before() > RowVersion.FIRST_TIMED_CN)
                            .mapToLong(Cutoff::before)
                            .findFirst()
                            .orElse(0);
                    long gone = replica.fence().sent().goneBefore();
                    return gone > expired
                                    && new WholeHistory(targetContext, replica).keptElsewhereFrom(expired)
                                            <= history(donor).keptFrom(expired)
                            ? gone
                            : expired;
                })
                .min()
                .orElseThrow();
        return history(donor).keptFrom(Math.min(wanted, horizon));
    }

    /** Returns the earliest cn, from this one on, about which the donor still has every version. */
    long keptFrom(long wanted) {
        return canCatchUp()
                ? history(reread()).keptFrom(wanted)
                : reread().fence().historyFrom();
    }

    /** Returns the datasources that a copy may read. */
    Set<String> datasources() {
        return Stream.concat(
                        Stream.of(donor.name()), canCatchUp() ? ColdPlace.candidates(donor).stream() : Stream.empty())
                .filter(context.sources()::exists)
                .collect(Collectors.toSet());
    }

    /** Streams the versions from this cn on that {@link #scan} may lack because they are cooled elsewhere, in the donor's own columns. */
    void scanCold(long from, WholeHistory.Parts parts) {
        TableReplica now = reread();
        if (canCatchUp() && from < now.fence().historyFrom()) {
            try {
                history(now).readParts(new Cutoff(lowest(from), now.fence().historyFrom()), parts);
            } catch (BadBatchException unfit) {
                throw refusal(unfit);
            }
        }
    }

    /** Older Prostore's versions can end before 0, which stands for the whole history. */
    static long lowest(long from) {
        return from <= 0 ? Long.MIN_VALUE + 1 : from;
    }

    private WholeHistory history(TableReplica replica) {
        return new WholeHistory(context, replica);
    }

    /** Estimates the versions, without reading any. */
    long size() {
        Entity entity = context.entity();
        return donor.source()
                .guard(() -> donor.source().members().stream()
                        .map(ConnectedDatasource.Member::node)
                        .mapToLong(node -> node.size(
                                        entity.schema(), TableNames.main(entity), List.of(TableNames.main(entity)))
                                .rows())
                        .sum());
    }

    /** Counts the versions that the commits after the range have closed. */
    long closedAfter(CnRange range) {
        return range.equals(CnRange.ALL)
                ? 0
                : donor.source()
                        .guard(() -> donor.source()
                                .engine()
                                .history()
                                .count(
                                        context.entity(),
                                        HistoryStore.HOT,
                                        new Cutoff(range.upTo(), RowVersion.CURRENT)));
    }

    /** Returns what a copy that ends now has reached. A retention Job may have taken history while it was read. */
    CopyRecord reached(long wantedFrom) {
        long cn = donor.fence().lastCn();
        long historyFrom = context.entity().kind().keepsHistory() || mapping == null ? keptFrom(wantedFrom) : cn;
        return new CopyRecord(name(context), cn, target.kind().keepsHistory() || mapping == null ? historyFrom : 0);
    }

    /** Returns the source's commits as the target's own, in pages. They tell when each version that it gets became current. */
    Stream<List<OperationRow>> log() {
        if (mapping == null) {
            return CommitLog.pages(donor);
        }
        return !target.kind().keepsHistory()
                ? Stream.empty()
                : CommitLog.pages(donor)
                        .map(page -> page.stream()
                                .map(OperationRow::toOperation)
                                .map(commit -> OperationRow.of(
                                        target.table(),
                                        commit.with(commit.info().among(List.of(), target.table()))))
                                .toList());
    }

    /** Streams the versions in the donor's own columns. */
    void scan(CnRange range, long skip, Receiver<RowVersion> versions) {
        try {
            donor.run(store -> store.versions().scan(range, skip, versions));
        } catch (BadBatchException unfit) {
            throw refusal(unfit);
        }
    }

    /** Returns a version as the target is to have it; empty if it keeps no such version. Throws {@link BadBatchException}. */
    Optional<RowVersion> convert(RowVersion version) {
        if (mapping == null) {
            return Optional.of(version);
        }
        return canCatchUp() || version.isCurrent() ? Optional.of(mapped(mapping, version)) : Optional.empty();
    }

    /** Reads every version once, and refuses the first that the target cannot hold. */
    public void check() {
        sums(lowest(keptFrom(0)));
    }

    /** Returns the sums that a whole copy has. Another table's versions are {@link #check checked} on the way. */
    VersionSums sums(long closedFrom) {
        try {
            return mapping == null ? history(reread()).sums(closedFrom) : checkedSums(mapping, closedFrom);
        } catch (BadBatchException unfit) {
            throw refusal(unfit);
        }
    }

    private VersionSums checkedSums(ColumnMapping columns, long closedFrom) {
        Shape shape = target.shape();
        Map<Boolean, Checksum> byCurrency = new HashMap<>();
        try (Overlaps overlaps = new Overlaps(shape, !columns.keepsKeysApart())) {
            read(closedFrom, version -> {
                overlaps.add(version);
                if (version.to() >= closedFrom) {
                    byCurrency.merge(version.isCurrent(), Checksum.of(shape, version), Checksum::plus);
                }
            });
            overlaps.refuseAny(versions -> read(closedFrom, versions));
        }
        return new VersionSums(
                byCurrency.getOrDefault(true, Checksum.EMPTY), byCurrency.getOrDefault(false, Checksum.EMPTY));
    }

    private void read(long from, Consumer<RowVersion> versions) {
        history(donor)
                .read(
                        Cutoff.since(canCatchUp() ? from : RowVersion.CURRENT),
                        version -> convert(version).ifPresent(versions));
    }

    private RowVersion mapped(ColumnMapping columns, RowVersion version) {
        List<@Nullable Datum> values = new ArrayList<>();
        Shape source = donor.shape();
        for (Column column : target.shape().columns()) {
            try {
                values.add(columns.value(values.size(), version.values()));
            } catch (IllegalArgumentException misfit) {
                throw BadBatchException.inColumn(
                        source, new RowRules(source).key(version.values()), column.name(), misfit);
            }
            if (values.get(values.size() - 1) == null && !column.nullable()) {
                throw BadBatchException.missing(source, new RowRules(source).key(version.values()), column.name());
            }
        }
        return new RowVersion(
                version.isCurrent() ? rules.canonical(new Row(values, false)).values() : values,
                version.from(),
                version.to(),
                version.deleted());
    }

    private static String name(TableContext table) {
        return table.entity().kind().label() + " " + table.entity().id().name();
    }

    private BlockedException refusal(RuntimeException cause) {
        return new BlockedException(
                context.entity().id().equals(target.id())
                        ? new Problem(
                                donor.name(),
                                Reason.UNSUPPORTED_CHANGE,
                                "its rows cannot be copied: " + cause.getMessage())
                        : Problem.of(
                                Reason.UNSUPPORTED_CHANGE,
                                "spec.copyFrom: " + name(context) + " cannot be copied: " + cause.getMessage()),
                cause);
    }
}
