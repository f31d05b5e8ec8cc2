package dev.datamart.plan;

import dev.datamart.model.physical.Grant;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.physical.PhysicalIndex;
import dev.datamart.model.physical.PhysicalKey;
import dev.datamart.model.physical.PhysicalTable;
import dev.datamart.model.physical.PhysicalView;
import java.util.List;

/** One difference between desired and observed structure. Columns go by their new names, except in a rename. */
public sealed interface Change {
    /** The table or view that it changes. */
    String object();

    /** The hazards that it has on every DBMS. A dialect adds its own. */
    default List<Hazard> hazards() {
        return List.of();
    }

    /**
     * Whether it is safe to make on some nodes while others cannot be asked. A rename is not: a node that missed two in a
     * row could no longer tell which column is meant.
     */
    default boolean standsAlone() {
        return !(this instanceof DropTable
                || this instanceof DropColumn
                || this instanceof RenameColumn
                || this instanceof ChangeType
                || this instanceof FillNulls
                || this instanceof Redistribute
                || this instanceof ChangeStorage);
    }

    /** A missing table, to be made with its key, indexes and comments. */
    record CreateTable(String object, PhysicalTable table) implements Change {}

    /** An owned table that is no longer asked for. */
    record DropTable(String object) implements Change {
        @Override
        public List<Hazard> hazards() {
            return List.of(new Hazard(Hazard.Kind.DELETES_DATA, object, ""));
        }
    }

    /** A missing column. Existing rows get the declared default. */
    record AddColumn(String object, PhysicalColumn column) implements Change {}

    /** A column that is not declared. */
    record DropColumn(String object, String column) implements Change {
        @Override
        public List<Hazard> hazards() {
            return List.of(new Hazard(Hazard.Kind.DELETES_DATA, object, column));
        }
    }

    /** A column that exists under the name in its {@code renamedFrom}. */
    record RenameColumn(String object, String from, String to) implements Change {}

    /** A new logical type. The physical types may be equal, and then there may be nothing to run. */
    record ChangeType(String object, PhysicalColumn from, PhysicalColumn to, Conversion conversion) implements Change {
        @Override
        public List<Hazard> hazards() {
            return conversion.widens()
                    ? List.of()
                    : List.of(new Hazard(Hazard.Kind.MAY_LOSE_PRECISION, object, to.name()));
        }
    }

    /** The column must become as nullable as it is given here. */
    record SetNullable(String object, PhysicalColumn column) implements Change {}

    /** Before the column becomes required, every version in which it is NULL gets its declared default. */
    record FillNulls(String object, PhysicalColumn column) implements Change {
        @Override
        public List<Hazard> hazards() {
            return List.of(new Hazard(Hazard.Kind.FILLS_NULLS, object, column.name()));
        }
    }

    /** The column must get the default given here, or none. Existing rows stay as they are. */
    record SetDefault(String object, PhysicalColumn column) implements Change {}

    /** The column must get the check given here, or none, in place of the former one, which may be none too. */
    record SetCheck(String object, String former, PhysicalColumn column) implements Change {}

    /** The column must get the comment given here. */
    record CommentColumn(String object, PhysicalColumn column) implements Change {}

    /** An empty comment removes the one that is there. */
    record CommentTable(String object, String comment) implements Change {}

    /** A key that someone removed. A different key is never a change: it is refused. */
    record RestoreKey(String object, PhysicalKey key) implements Change {}

    /** A missing index. Its name may be that of an index which this plan drops. */
    record AddIndex(String object, PhysicalIndex index) implements Change {}

    /** An index that the operator made, and that is invalid or no longer asked for. */
    record DropIndex(String object, PhysicalIndex index) implements Change {}

    /** Rows must be placed by other columns. */
    record Redistribute(String object, List<String> columns) implements Change {}

    /** Rows must be kept in another way. */
    record ChangeStorage(String object, String from, String to) implements Change {}

    /** A view that is missing or differs. A dialect may also have to rebuild one for a change of its table. */
    record DefineView(String object, PhysicalView view) implements Change {}

    /** An owned view that is no longer asked for. */
    record DropView(String object) implements Change {}

    /** A missing grant. */
    record AddGrant(String object, Grant grant) implements Change {}

    /** A grant that the operator made and that is no longer asked for. */
    record RevokeGrant(String object, Grant grant) implements Change {}

    /** Scaffolding of an interrupted plan. */
    record RemoveLeftover(String object, String name) implements Change {}
}
