package dev.datamart.engine.clickhouse.ddl;

import static java.util.Objects.requireNonNull;

import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.physical.PhysicalTable;
import dev.datamart.plan.Change;
import dev.datamart.plan.Hazard;
import dev.datamart.plan.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The statements that take an existing column, already under its new name, to its desired type and default. */
public record ColumnEdit(String database, PhysicalTable table, PhysicalColumn from, PhysicalColumn to) {
    public static String declaration(PhysicalColumn column, @Nullable String defaultValue) {
        return Sql.name(column.name()) + " " + ClickHouseTypes.withNullability(column)
                + (defaultValue == null ? "" : " DEFAULT " + Defaults.sql(column.type(), defaultValue));
    }

    /** Declares a column of a view, with its comment. */
    static String described(PhysicalColumn column) {
        return declaration(column, null)
                + (column.comment().isEmpty() ? "" : " COMMENT " + Sql.literal(column.comment()));
    }

    boolean retypes() {
        return !from.type().equals(to.type()) || from.nullable() != to.nullable();
    }

    List<Statement> steps(List<Change.ChangeType> typeChanges, List<Change.FillNulls> fills) {
        if (!retypes() && Objects.equals(from.defaultValue(), to.defaultValue())) {
            return List.of();
        }
        String column = Sql.name(to.name());
        boolean hasRows = !TableEngines.isFront(table.storage());
        List<Statement> steps = new ArrayList<>();
        List<Hazard> hazards = new ArrayList<>();
        if (hasRows && !table.key().columns().contains(to.name())) {
            steps.add(storeEverywhere());
        }
        if (hasRows && retypes()) {
            hazards.add(new Hazard(Hazard.Kind.REWRITES_TABLE, table.name(), to.name()));
        }
        for (Change.ChangeType change : typeChanges) {
            if (hasRows && change.to().name().equals(to.name()) && !from.type().equals(to.type())) {
                hazards.addAll(change.hazards());
                int scale = change.conversion().to().scale();
                if (scale < change.conversion().from().scale()) {
                    // The cast would cut the digits off. Rounding twice does no harm.
                    steps.add(alter("UPDATE %1$s = round(%1$s, %2$d) WHERE 1".formatted(column, scale))
                            .with(hazards));
                }
            }
        }
        for (Change.FillNulls fill : fills) {
            if (fill.column().name().equals(to.name())) {
                String value = Defaults.sql(to.type(), requireNonNull(to.defaultValue()));
                steps.add(alter("UPDATE %1$s = %2$s WHERE isNull(%1$s)".formatted(column, value))
                        .with(fill.hazards()));
            }
        }
        Statement removeDefault = alter("MODIFY COLUMN " + column + " REMOVE DEFAULT");
        if (from.defaultValue() != null && to.defaultValue() == null) {
            steps.add(removeDefault);
        }
        if (hasRows && from.nullable() && !to.nullable() && to.defaultValue() == null) {
            steps.add(alter("MODIFY COLUMN " + declaration(to, Defaults.placeholder(to.type())))
                    .with(hazards));
            steps.add(removeDefault);
        } else if (retypes() || to.defaultValue() != null) {
            steps.add(
                    alter("MODIFY COLUMN " + declaration(to, to.defaultValue())).with(hazards));
        }
        return steps;
    }

    /**
     * A part from before the column was added does not store it, and shows whatever its default is when it is read. So
     * those parts get their values before the default can change. Doing it here, and not after ADD COLUMN, leaves a
     * crash nothing to forget, and covers columns that others added.
     */
    private Statement storeEverywhere() {
        return alter(
                ("UPDATE %1$s = %1$s WHERE _part NOT IN (SELECT name FROM system.parts_columns WHERE database = %2$s"
                                + " AND table = %3$s AND column = %4$s) SETTINGS allow_nondeterministic_mutations = 1")
                        .formatted(
                                Sql.name(to.name()),
                                Sql.literal(database),
                                Sql.literal(table.name()),
                                Sql.literal(to.name())));
    }

    private Statement alter(String action) {
        return Statement.of("ALTER TABLE " + Sql.name(database, table.name()) + " " + action)
                .doing(new Statement.Alters(table.name()));
    }
}
