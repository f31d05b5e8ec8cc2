package dev.datamart.replica;

import dev.datamart.data.Cutoff;
import dev.datamart.data.Receiver;
import dev.datamart.data.RowVersion;
import dev.datamart.spi.data.HistoryStore;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Another datasource's cold table with one replica's history. The methods throw {@link BlockedException}. */
public record ColdPlace(TableReplica holder, String table) {
    /** Returns the datasources beside the replica's own that may have a cold table of it. */
    public static List<String> candidates(TableReplica replica) {
        return replica.applied().coldIn().stream()
                .filter(name -> !name.equals(replica.name()))
                .toList();
    }

    /** Returns empty if the datasource has no such table, or its Datasource was deleted. Throws while that cannot be told. */
    public static Optional<ColdPlace> find(TableContext context, TableReplica replica, String datasource) {
        return candidates(replica).contains(datasource)
                ? Optional.of(new ColdPlace(context.replica(datasource), replica.coldTable()))
                        .filter(place -> place.holder.fence().coldTables().contains(place.table))
                : Optional.empty();
    }

    public String name() {
        return holder.name();
    }

    /** Returns the cn from which it has all that it was sent, given the cn that those were below. */
    public long keptFrom(long sentBefore) {
        return holder.states().stream()
                .mapToLong(state -> state.cooled().keptFrom(table, sentBefore))
                .max()
                .orElseThrow();
    }

    public OptionalLong newest(Cutoff cutoff) {
        return holder.newest(table, cutoff);
    }

    public OptionalLong oldest() {
        return holder.source().guard(() -> cold().oldest(holder.fence().entity()));
    }

    /** As {@link HistoryStore.ColdTable#tidy}. */
    public void tidy() {
        holder.source().run(() -> cold().tidy(holder.fence()));
    }

    void read(Cutoff cutoff, Receiver<RowVersion> versions) {
        holder.source().run(() -> cold().read(holder.fence().entity(), cutoff, versions));
    }

    private HistoryStore.ColdTable cold() {
        return holder.source().engine().history().cold(table).orElseThrow();
    }
}
