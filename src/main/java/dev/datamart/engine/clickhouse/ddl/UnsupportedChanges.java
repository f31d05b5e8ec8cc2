package dev.datamart.engine.clickhouse.ddl;

import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.model.physical.PhysicalIndex;
import dev.datamart.model.type.LogicalType;
import dev.datamart.plan.Attachment;
import dev.datamart.plan.Change;
import dev.datamart.plan.Migration;
import dev.datamart.plan.UnsupportedChangeException;
import java.util.List;

/** The changes that ClickHouse cannot make safely. */
final class UnsupportedChanges {
    private UnsupportedChanges() {}

    /** Throws {@link UnsupportedChangeException} for the first of them. */
    static void check(Migration migration) {
        List<String> key = migration.entity().shape().primaryKey();
        for (Change.RenameColumn rename : migration.all(Change.RenameColumn.class)) {
            refuseIf(key.contains(rename.to()), "ClickHouse cannot rename key column " + rename.from());
            Dependents.refuseUsing(migration, rename.from(), "column " + rename.from() + " must be renamed");
        }
        for (Change.ChangeType change : migration.all(Change.ChangeType.class)) {
            checkType(migration, change, key.contains(change.to().name()));
        }
        for (Change.SetNullable set : migration.all(Change.SetNullable.class)) {
            String column = migration.formerName(set.object(), set.column().name());
            refuseIf(key.contains(column), "ClickHouse cannot change whether key column " + column + " takes NULL");
            refuseOthersIndex(migration, set.object(), column);
            migration.attachments().requireFree(set.object(), column, Attachment.Edit.RETYPE);
            if (set.column().nullable()) {
                Dependents.refuseUsing(migration, column, "column " + column + " must become nullable");
            } else {
                refuseDefaultOfOtherColumns(migration, set);
            }
        }
        for (Change.DropColumn drop : migration.all(Change.DropColumn.class)) {
            refuseOthersIndex(migration, drop.object(), drop.column());
            Dependents.refuseUsing(migration, drop.column(), "column " + drop.column() + " must be dropped");
        }
        checkPlacement(migration);
        migration.all(Change.DropView.class).forEach(drop -> Dependents.refuseAny(migration, drop.object()));
        migration.all(Change.DropTable.class).forEach(drop -> Dependents.refuseAny(migration, drop.object()));
    }

    /** The server would evaluate the default without the columns that it reads, in a mutation that never ends. */
    private static void refuseDefaultOfOtherColumns(Migration migration, Change.SetNullable set) {
        String value = set.column().defaultValue();
        List<String> columns = migration
                .observed()
                .structure()
                .table(set.object())
                .orElseThrow()
                .columnNames();
        if (value != null
                && Defaults.isForeign(value)
                && Sql.words(value).stream().anyMatch(columns::contains)) {
            throw new UnsupportedChangeException(
                    "ClickHouse cannot require " + set.object() + "."
                            + set.column().name() + " while its default reads other columns",
                    "remove that default first, and set it again afterwards");
        }
    }

    private static void checkType(Migration migration, Change.ChangeType change, boolean inKey) {
        String column = change.from().name();
        if (change.conversion().from().kind() == LogicalType.Kind.DATE
                && change.to().type().equals("Int64")) {
            throw new UnsupportedChangeException(
                    "ClickHouse keeps " + column
                            + " as a number of days, and multiplying it cannot be resumed after a crash",
                    UnsupportedChangeException.USE_NEW_COLUMN);
        }
        if (!change.from().type().equals(change.to().type())) {
            refuseIf(inKey, "ClickHouse cannot change the type of key column " + column);
            refuseOthersIndex(migration, change.object(), column);
            Dependents.refuseUsing(migration, column, "column " + column + " must change its type");
        }
    }

    private static void checkPlacement(Migration migration) {
        for (Change.RestoreKey restore : migration.all(Change.RestoreKey.class)) {
            refuseIf(true, restore.object() + " is not ordered by its key, and ClickHouse cannot reorder a table");
        }
        for (Change.ChangeStorage change : migration.all(Change.ChangeStorage.class)) {
            boolean reshards = TableEngines.sharding(change.from()).isPresent()
                    && TableEngines.sharding(change.to()).isPresent()
                    && !migration
                            .all(Change.Redistribute.class, change.object())
                            .isEmpty();
            refuseIf(
                    reshards,
                    "the rows of " + change.object()
                            + " can move to other shards only while the operator alone writes it");
            throw new UnsupportedChangeException(
                    change.object() + " has the engine " + change.from() + ", where the layout needs " + change.to(),
                    "correct spec.clickhouse of the Datasource, or "
                            + (TableEngines.isFront(change.from())
                                    ? "flush and drop that table on each node: it keeps no rows, and is made again"
                                    : UnsupportedChangeException.USE_NEW_TABLE));
        }
    }

    private static void refuseOthersIndex(Migration migration, String table, String column) {
        for (PhysicalIndex index : TableSteps.indexesOn(migration, table, column)) {
            if (!migration.observed().ownedObjects().hasIndex(table, index.name())) {
                throw new UnsupportedChangeException(
                        table + "." + column + " cannot change under index " + index.name()
                                + ", which the operator did not make",
                        "drop that index first");
            }
        }
    }

    private static void refuseIf(boolean refused, String problem) {
        if (refused) {
            throw new UnsupportedChangeException(problem, UnsupportedChangeException.USE_NEW_TABLE);
        }
    }
}
