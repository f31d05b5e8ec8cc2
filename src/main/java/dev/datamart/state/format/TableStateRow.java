package dev.datamart.state.format;

import dev.datamart.model.EntityId;
import dev.datamart.model.EntityKind;
import dev.datamart.state.Operation;
import dev.datamart.state.Owner;
import dev.datamart.state.TableState;

/** The stored form of a {@link TableState}: the columns of {@code _datamart_entities} on every DBMS, in snake case. */
public record TableStateRow(
        String tableName,
        int format,
        String installation,
        String kind,
        String namespace,
        String name,
        long epoch,
        long lastCn,
        long historyFrom,
        String state) {
    public static final String TABLE = "_datamart_entities";
    /** The latest that this release reads. A row says the earliest that can honour all it holds. */
    public static final int FORMAT = 2;

    public static TableStateRow of(TableState state) {
        EntityId resource = state.owner().resource();
        return new TableStateRow(
                state.table(),
                isBeyondFormat1(state) ? 2 : 1,
                state.owner().installation(),
                resource.kind().label(),
                resource.namespace(),
                resource.name(),
                state.epoch(),
                state.progress().lastCn(),
                state.progress().historyFrom(),
                StoredJson.write(StoredState.of(state)));
    }

    public TableState toState() {
        Owner owner = new Owner(installation, new EntityId(EntityKind.ofLabel(kind), namespace, name));
        return StoredJson.read(
                state,
                StoredState.class,
                format,
                "the row of " + TABLE + " for " + tableName,
                stored -> stored.read(tableName, owner, epoch, new TableState.Progress(lastCn, historyFrom)));
    }

    /** Format 1 would forget an erasure, and then let a restored cold table bring its rows back. */
    private static boolean isBeyondFormat1(TableState state) {
        return state.writes().lastErased() > 0
                || (state.applied() != null && !state.applied().isInFormat1())
                || state.writes().unfinished().stream().anyMatch(TableStateRow::isBeyondFormat1);
    }

    /** Format 1 would end one table of a commit alone, and take a patch that is still to be prepared for whole rows. */
    private static boolean isBeyondFormat1(Operation operation) {
        return operation.erases()
                || !operation.info().others().isEmpty()
                || (operation.isPatch() && operation.phase() == Operation.Phase.COMMITTING);
    }
}
