package dev.datamart.plan;

import dev.datamart.model.Column;
import dev.datamart.model.Entity;
import dev.datamart.model.physical.Comment;
import dev.datamart.model.physical.Structure;
import dev.datamart.model.physical.TableNames;
import java.util.List;
import java.util.stream.Stream;

/** All that differs for one entity on one node, for a dialect to turn into steps. */
public record Migration(
        Entity entity,
        Structure desired,
        Observed observed,
        List<Change> changes,
        List<Check> checks,
        Attachments attachments) {
    public Migration {
        changes = List.copyOf(changes);
        checks = List.copyOf(checks);
    }

    public Migration checking(List<Check> more) {
        return new Migration(
                entity,
                desired,
                observed,
                changes,
                Stream.concat(checks.stream(), more.stream()).toList(),
                attachments);
    }

    /** With a change that makes up for what a check has found. */
    public Migration mending(Check failed, Change remedy) {
        return new Migration(
                entity,
                desired,
                observed,
                Stream.concat(changes.stream(), Stream.of(remedy)).toList(),
                checks.stream().filter(check -> !check.equals(failed)).toList(),
                attachments);
    }

    public Migration with(Attachments found) {
        return new Migration(entity, desired, observed, changes, checks, found);
    }

    public <T extends Change> List<T> all(Class<T> kind) {
        return changes.stream().filter(kind::isInstance).map(kind::cast).toList();
    }

    public <T extends Change> List<T> all(Class<T> kind, String object) {
        return all(kind).stream()
                .filter(change -> change.object().equals(object))
                .toList();
    }

    /** Returns the comments that it changes on the table with the rows, or takes away there. */
    public List<Comment> comments() {
        String main = TableNames.main(entity);
        return Stream.concat(
                        all(Change.CommentTable.class, main).stream()
                                .map(change -> new Comment(null, change.comment())),
                        all(Change.CommentColumn.class, main).stream()
                                .map(change -> new Comment(
                                        change.column().name(), change.column().comment())))
                .toList();
    }

    /** The name that a column of the table has before the plan. */
    public String formerName(String table, String column) {
        return all(Change.RenameColumn.class, table).stream()
                .filter(rename -> rename.to().equals(column))
                .map(Change.RenameColumn::from)
                .findFirst()
                .orElse(column);
    }

    /** Whether it changes or removes values of the entity's rows. A new column that is NULL in every row does neither. */
    public boolean rewritesValues() {
        return changes.stream()
                .filter(change -> !change.object().equals(TableNames.staging(entity.table())))
                .anyMatch(change -> change instanceof Change.FillNulls
                        || change instanceof Change.DropColumn
                        || (change instanceof Change.ChangeType type
                                && !type.conversion().keepsValues())
                        || (change instanceof Change.AddColumn add
                                && entity.shape()
                                        .column(add.column().name())
                                        .map(Column::defaultValue)
                                        .isPresent()));
    }

    /** Whether it can be judged, and run, while other nodes cannot be asked. */
    public boolean standsAlone() {
        return checks.isEmpty() && changes.stream().allMatch(Change::standsAlone);
    }
}
