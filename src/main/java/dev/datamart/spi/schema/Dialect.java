package dev.datamart.spi.schema;

import dev.datamart.model.Design;
import dev.datamart.model.Entity;
import dev.datamart.model.physical.Grant;
import dev.datamart.model.physical.Helper;
import dev.datamart.model.physical.PhysicalTable;
import dev.datamart.model.physical.Placement;
import dev.datamart.model.physical.Structure;
import dev.datamart.plan.Check;
import dev.datamart.plan.Migration;
import dev.datamart.plan.Statement;
import dev.datamart.plan.StoredTypes;
import dev.datamart.spi.Node;
import java.util.List;

/** What one DBMS makes of an entity. Pure: it reaches no server, and equal input gives equal output. */
public interface Dialect extends StoredTypes {
    /**
     * The tables, views and grants that the entity should have.
     *
     * @param existing what is there; where the layout accepts several forms, it takes the one that exists
     * @throws dev.datamart.model.InvalidSpecException when this DBMS cannot hold the entity
     */
    Structure layout(Entity entity, Placement placement, Structure existing);

    /**
     * The steps that make the changes. After a crash behind any of them, a new comparison must lead to the same end.
     *
     * @throws dev.datamart.plan.UnsupportedChangeException when this DBMS cannot make one safely
     */
    List<Statement> steps(Migration migration);

    /**
     * What the entity should have beside its layout. They are made once the layout is in place.
     *
     * @param present that layout as it really is, with the grants that could be made
     * @param made the grants that the operator owns
     */
    default List<Helper> helpers(Entity entity, Placement placement, Structure present, List<Grant> made) {
        return List.of();
    }

    /** What this DBMS asks of the rows beyond the migration's own checks, such as a change only an empty table takes. */
    default List<Check> checks(Migration migration) {
        return List.of();
    }

    /** The repeatable statements that make a schema and its bookkeeping. {@link Node#lock} runs them when needed. */
    List<Statement> prepareSchema(String schema);

    /** Whether a step may hold several statements, separated by semicolons. */
    default boolean joinsStatements() {
        return false;
    }

    /** What a script needs before statements in the form of {@link #inScript}; empty for most. */
    default String scriptStart() {
        return "";
    }

    /** A statement that lays out a new schema or entity, as the DBMS's own client takes it in a script. */
    default String inScript(Statement statement) {
        return statement.text() + ";";
    }

    /** The part of a design that decides where this DBMS puts rows, so that only a copy can change it. */
    default Design fixed(Design design) {
        return Design.NONE;
    }

    /** False where the DBMS gives these tables a new design without a copy, whatever {@link #fixed} says. */
    default boolean hasFixedDesign(Entity entity, Structure existing) {
        return true;
    }

    /** Whether a new {@code distributedBy} needs a copy too. */
    default boolean redistributesByCopy() {
        return false;
    }

    /** Whether it can hold cold tables. */
    default boolean cools() {
        return false;
    }

    /** Whether its views fail by themselves while the table has no rows to show. Otherwise they are made only once it has. */
    default boolean guardsViews() {
        return false;
    }

    /** False for a table that can keep no rows, such as one that only passes them on to others. */
    default boolean holdsRows(PhysicalTable table) {
        return true;
    }
}
