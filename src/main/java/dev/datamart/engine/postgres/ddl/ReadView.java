package dev.datamart.engine.postgres.ddl;

import static java.util.stream.Collectors.joining;

import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.model.physical.Comment;
import dev.datamart.model.physical.Helper;
import dev.datamart.model.physical.PhysicalView;
import dev.datamart.model.physical.SystemColumns;
import dev.datamart.model.physical.TableNames;
import dev.datamart.plan.Attachment;
import dev.datamart.plan.Change;
import dev.datamart.plan.Dependent;
import dev.datamart.plan.Migration;
import dev.datamart.plan.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The steps that keep the view {@code t} over {@code t_actual} in step with its table. */
public final class ReadView {
    private final Migration migration;
    private final PhysicalView desired;
    private final Optional<PhysicalView> existing;
    private final String schema;
    private final String name;
    private final String table;

    ReadView(Migration migration, PhysicalView desired) {
        this.migration = migration;
        this.desired = desired;
        this.schema = migration.entity().schema();
        this.name = desired.name();
        this.table = TableNames.actual(name);
        this.existing = migration.observed().structure().view(name);
    }

    /** The view's being a security barrier, as a helper. It is never taken away, since a person may have asked for it. */
    public static Helper barrier(String view, List<String> statements) {
        return Helper.madeElsewhere(view, "barrier of " + view, statements);
    }

    public static List<String> comments(String schema, String view, List<Comment> comments) {
        String qualified = Sql.name(schema, view);
        return comments.stream()
                .map(comment -> "COMMENT ON %s IS %s"
                        .formatted(
                                comment.column() == null
                                        ? "VIEW " + qualified
                                        : "COLUMN " + qualified + "." + Sql.name(comment.column()),
                                comment.text().isEmpty() ? "NULL" : Sql.literal(comment.text())))
                .toList();
    }

    /** Views are compared by the columns that they read, and by what {@code catalog.sql} finds in their trees, because printing a view's text waits for a lock on its table. */
    public static String definition(Collection<String> qualifiedColumns) {
        return qualifiedColumns.stream().distinct().sorted().collect(joining(" "));
    }

    static String definition(String view, List<String> columns) {
        return definition(Stream.concat(columns.stream(), Stream.of(SystemColumns.SYS_TO))
                .map(column -> TableNames.actual(view) + "." + column)
                .toList());
    }

    /**
     * What must run before the table changes. Readers lock the view and then its table, so a change takes the view's lock
     * first too, or the two could deadlock.
     */
    List<Statement> before() {
        if (existing.isEmpty()) {
            return List.of();
        }
        if (needsRebuild()) {
            for (String column : existing.get().columns()) {
                if (successor(column).isEmpty()) {
                    PostgresDialect.DEPENDENTS.refuse(
                            migration,
                            dependent -> dependent.object().equals(name)
                                    && dependent.columns().contains(column),
                            name + "." + column
                                    + (newName(column).isEmpty() ? " must be dropped" : " must change its type"));
                }
            }
            if (isEdited()) {
                // Nothing says that its columns have the types that the new view will have.
                PostgresDialect.DEPENDENTS.refuseAny(migration, name, "view " + name + " must be rebuilt");
            }
            migration.attachments().requireFree(name, "", Attachment.Edit.REDEFINE);
            return retired()
                    .map(RetiredView::before)
                    .orElseGet(() -> List.of(Statement.of("DROP VIEW " + Sql.name(schema, name))));
        }
        List<Statement> steps = new ArrayList<>();
        for (Change.RenameColumn rename : migration.all(Change.RenameColumn.class, table)) {
            steps.add(Statement.of("ALTER TABLE %s RENAME COLUMN %s TO %s"
                    .formatted(Sql.name(schema, name), Sql.name(rename.from()), Sql.name(rename.to()))));
        }
        if (steps.isEmpty() && !migration.all(Change.AddColumn.class, table).isEmpty()) {
            steps.add(define("CREATE OR REPLACE", existing.get().columns()));
        }
        return steps;
    }

    List<Statement> after() {
        List<Statement> steps = new ArrayList<>(redefinition());
        if (!steps.isEmpty()) {
            steps.addAll(Restorations.after(migration, name, Attachment.Edit.REDEFINE, this::newName));
        }
        retired().ifPresent(view -> steps.addAll(view.after(this::successor)));
        comments(schema, name, descriptions()).forEach(text -> steps.add(Statement.of(text)));
        return steps;
    }

    /** A view that is there keeps the rest, or gets them by a {@link Comment#correction}. */
    private List<Comment> descriptions() {
        List<Comment> declared = Comment.of(migration.entity().shape());
        return existing.isEmpty()
                ? declared
                : migration.comments().stream()
                        .filter(changed -> changed.text().isEmpty() || declared.contains(changed))
                        .toList();
    }

    /** Returns what becomes of a view that must be rebuilt, if anything is built on it. */
    private Optional<RetiredView> retired() {
        List<Dependent> dependents = migration.observed().dependents().stream()
                .filter(dependent -> dependent.object().equals(name))
                .toList();
        return existing.filter(view -> needsRebuild() && !dependents.isEmpty())
                .map(view -> RetiredView.of(schema, name, view.columns(), dependents));
    }

    private List<Statement> redefinition() {
        if (isMadeAnew()) {
            List<Statement> steps = new ArrayList<>(List.of(define("CREATE", desired.columns())));
            migration.observed().structure().grants().stream()
                    .filter(grant -> grant.object().equals(name))
                    .flatMap(grant -> Grants.restore(schema, grant, this::newName).stream())
                    .forEach(steps::add);
            return steps;
        }
        List<String> columns = columnsAfter();
        return columns.size() > existing.orElseThrow().columns().size()
                ? List.of(define("CREATE OR REPLACE", columns))
                : List.of();
    }

    boolean isMadeAnew() {
        return existing.isEmpty() || needsRebuild();
    }

    /** New columns go last, which the server can do without dropping the view or what is built on it. */
    List<String> columnsAfter() {
        Stream<String> kept = isMadeAnew()
                ? Stream.empty()
                : existing.orElseThrow().columns().stream().flatMap(column -> newName(column).stream());
        return Stream.concat(kept, desired.columns().stream()).distinct().toList();
    }

    private boolean needsRebuild() {
        return isEdited()
                || existing.orElseThrow().columns().stream()
                        .anyMatch(column -> successor(column).isEmpty());
    }

    private boolean isEdited() {
        PhysicalView view = existing.orElseThrow();
        return !view.definition().equals(definition(name, view.columns()));
    }

    /** Returns the new name of a column that stays and keeps its type. */
    private Optional<String> successor(String column) {
        return newName(column)
                .filter(any -> migration.all(Change.ChangeType.class, table).stream()
                        .noneMatch(change -> change.from().name().equals(column)
                                && !change.from().type().equals(change.to().type())));
    }

    private Optional<String> newName(String column) {
        return desired.columns().stream()
                .filter(wanted -> migration.formerName(table, wanted).equals(column))
                .findFirst();
    }

    private Statement define(String verb, List<String> columns) {
        return Statement.of("%s VIEW %s AS SELECT %s FROM %s WHERE sys_to IS NULL"
                .formatted(verb, Sql.name(schema, name), Sql.names(columns), Sql.name(schema, table)));
    }
}
