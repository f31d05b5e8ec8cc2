package dev.datamart.engine.clickhouse.ddl;

import static java.util.stream.Collectors.joining;

import dev.datamart.engine.clickhouse.Topology;
import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.model.Column;
import dev.datamart.model.Entity;
import dev.datamart.model.physical.Comment;
import dev.datamart.model.physical.PhysicalColumn;
import dev.datamart.model.physical.PhysicalTable;
import dev.datamart.model.physical.PhysicalView;
import dev.datamart.model.physical.Structure;
import dev.datamart.model.physical.TableNames;
import dev.datamart.model.type.Dbms;
import dev.datamart.model.type.LogicalType;
import dev.datamart.plan.Attachment;
import dev.datamart.plan.Change;
import dev.datamart.plan.Migration;
import dev.datamart.plan.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** A view that readers use: committed versions of {@code t_actual}, with real date and time types. */
public final class ReadView {
    /** Which of an entity's views it is. */
    enum Role {
        /** {@code t}, over {@code t_actual}. */
        CURRENT,
        /** {@code t_as_of}. */
        AS_OF,
        /** {@code t_shard}: the current rows of one shard, for readers whom the other shards must not show their past. */
        SHARD,
        /** {@code t}, over the {@code t_shard} of every shard. */
        GATHERED
    }

    private static final String OUTPUTS = " AS _cn SELECT ";

    /** A date or timestamp in its real type, also from a computed column of format 2. */
    private static final String DATED = ClickHouseDesign.TWIN + "\\w+|(?:addDays|fromUnixTimestamp64Micro)\\(.*?";

    private static final Pattern CALENDAR = Pattern.compile("(?<=SELECT |, )(?:" + DATED + ") AS (\\w+)");
    private static final Pattern CONVERSION = Pattern.compile(
            "(?<=SELECT |, )(?:" + DATED + "|(?:toTime64|substring|arrayMap|JSONExtract)\\(.*?) AS (\\w+)");

    private final Topology topology;
    private final String database;
    private final Entity entity;
    private final boolean hasTimeType;
    private final Role role;
    private final String view;

    /** What the view makes of a stored column. */
    private record Output(String expression, String type) {}

    ReadView(Topology topology, Entity entity, boolean hasTimeType, Role role) {
        this.topology = topology;
        this.database = topology.database(entity.schema());
        this.entity = entity;
        this.hasTimeType = hasTimeType;
        this.role = role;
        this.view = switch (role) {
            case CURRENT, GATHERED -> entity.table();
            case AS_OF -> TableNames.asOf(entity.table());
            case SHARD -> Topology.shard(entity.table());
        };
    }

    /**
     * A view is known by its query, apart from the quotes, brackets and spaces that servers print in their own ways, and
     * by its column types, which it keeps when those of its table change. A stored view that lacks {@code assumeNotNull}
     * gives the same rows, so it may stay.
     */
    public static PhysicalView of(String name, List<PhysicalColumn> columns, String query) {
        String types = columns.stream()
                .map(column -> column.name() + " " + ClickHouseTypes.withNullability(column))
                .collect(joining(", "));
        return new PhysicalView(
                name,
                columns.stream().map(PhysicalColumn::name).toList(),
                types + " AS "
                        + bare(withoutConversions(query, columns.isEmpty() ? CALENDAR : CONVERSION))
                                .replace(bare(CommittedCn.WHILE_FILLING), "")
                                .replace(bare(CommittedCn.WHILE_LOADING), ""));
    }

    /**
     * Returns {@code t} while it leads to a snapshot. It counts as the view that it stands in for, so no plan sees it change over.
     *
     * @param gathered whether the table has a view {@code t_shard}
     */
    public static PhysicalView standingIn(
            String database, String table, List<PhysicalColumn> columns, String cluster, boolean gathered) {
        String names = Sql.names(columns.stream().map(PhysicalColumn::name).toList());
        return of(
                table,
                columns,
                gathered
                        ? gathering(names, cluster, database, table)
                        : reading(
                                CommittedCn.latest(database, table),
                                names,
                                Sql.name(database, TableNames.actual(table))));
    }

    /** Returns the statement that gives a view these comments, or a table that stands in for one. */
    public static String comments(String qualified, List<Comment> comments) {
        return comments.stream()
                .map(comment -> (comment.column() == null
                                ? "MODIFY COMMENT "
                                : "COMMENT COLUMN " + Sql.name(comment.column()) + " ")
                        + Sql.literal(comment.text()))
                .collect(joining(", ", "ALTER TABLE " + qualified + " ", ""));
    }

    /**
     * Takes away the descriptions that the plan takes from the table, and first, since nothing would tell of them afterwards. The others
     * come by a {@link Comment#correction}.
     */
    Optional<Statement> undescribe(Migration migration) {
        List<String> columns = migration
                .observed()
                .structure()
                .view(view)
                .map(PhysicalView::columns)
                .orElse(List.of());
        List<Comment> removals = migration.comments().stream()
                .filter(comment -> comment.text().isEmpty() && view.equals(entity.table()) && !columns.isEmpty())
                .filter(comment -> comment.column() == null || columns.contains(comment.column()))
                .toList();
        return removals.isEmpty()
                ? Optional.empty()
                : Optional.of(Statement.of(comments(Sql.name(database, view), removals)));
    }

    /** Gives a new {@code t} its descriptions. */
    Optional<Statement> describe(Migration migration) {
        List<Comment> declared = Comment.of(entity.shape());
        return view.equals(entity.table())
                        && !declared.isEmpty()
                        && migration.observed().structure().view(view).isEmpty()
                        && after(migration).isPresent()
                ? Optional.of(Statement.of(comments(Sql.name(database, view), declared)))
                : Optional.empty();
    }

    /** Where a view has column types, they tell how it converts its columns. */
    private static String withoutConversions(String query, Pattern conversion) {
        String text = query.replace("`", "");
        int list = text.indexOf(OUTPUTS);
        return list < 0
                ? text
                : text.substring(0, list)
                        + conversion
                                .matcher(text.substring(list))
                                .replaceAll(conversion == CALENDAR ? "calendar $1" : "$1");
    }

    private static String bare(String query) {
        return query.replaceAll("[`()\\s]|assumeNotNull", "");
    }

    PhysicalView desired() {
        List<Column> columns = entity.shape().columns();
        // The server records no columns for a view with parameters.
        return of(view, role == Role.AS_OF ? List.of() : shown(columns), query(columns));
    }

    String name() {
        return view;
    }

    List<PhysicalColumn> shown(List<Column> columns) {
        return columns.stream()
                .map(column -> PhysicalColumn.of(
                        column.name(),
                        output(column).type(),
                        column.nullable() && !column.type().array()))
                .toList();
    }

    /** Returns all of its columns, with their descriptions. */
    List<PhysicalColumn> described() {
        return shown(entity.shape().columns()).stream()
                .map(column -> new PhysicalColumn(
                        column.name(),
                        column.type(),
                        column.nullable(),
                        null,
                        entity.shape().column(column.name()).orElseThrow().description()))
                .toList();
    }

    /** Takes columns out of the view before they leave its table, or no query of the view would work. */
    Optional<Statement> before(Migration migration) {
        Structure observed = migration.observed().structure();
        String front = TableNames.actual(entity.table());
        List<String> present =
                observed.table(front).map(PhysicalTable::columnNames).orElse(List.of());
        List<Column> staying = entity.shape().columns().stream()
                .filter(column -> present.contains(column.name()))
                .filter(column -> observed.view(entity.table())
                        .filter(plain -> plain.columns().contains(column.name()))
                        .isPresent())
                .toList();
        boolean losesColumns = observed.view(entity.table())
                .filter(plain -> plain.columns().size() > staying.size())
                .isPresent();
        boolean tableLosesColumns =
                !migration.all(Change.DropColumn.class, front).isEmpty()
                        || !migration.all(Change.RenameColumn.class, front).isEmpty();
        return losesColumns && tableLosesColumns && !staying.isEmpty()
                ? Optional.of(define(migration, staying))
                : Optional.empty();
    }

    Optional<Statement> after(Migration migration) {
        Statement define = define(migration, entity.shape().columns());
        boolean retyped = !migration.all(Change.ChangeType.class).isEmpty()
                || !migration.all(Change.SetNullable.class).isEmpty();
        if (migration.all(Change.DefineView.class, view).isEmpty()
                || (!retyped && before(migration).equals(Optional.of(define)))) {
            return Optional.empty();
        }
        // The view reads every node, so it shows a new column only once the others have had their turn.
        boolean waits = !retyped
                && role != Role.SHARD
                && migration.observed().structure().view(view).isPresent()
                && !migration.all(Change.AddColumn.class).isEmpty();
        return Optional.of(waits ? define.in(Statement.Mode.BACKGROUND) : define);
    }

    private Statement define(Migration migration, List<Column> columns) {
        return Statement.of(statement(
                columns,
                migration
                        .attachments()
                        .texts(view, "", Attachment.Edit.REDEFINE, Attachment.Effect.NEEDS_CLAUSE)
                        .stream()
                        .filter(any -> !view.equals(entity.table())
                                || !migration.comments().contains(new Comment(null, "")))
                        .findFirst()));
    }

    String definition(Map<String, String> comments) {
        return statement(
                entity.shape().columns(),
                Optional.ofNullable(comments.get(view))
                        .filter(text -> !text.isEmpty())
                        .map(text -> "COMMENT " + Sql.literal(text)));
    }

    private String statement(List<Column> columns, Optional<String> comment) {
        // Without a list of columns the server would ask another node for them, which may not have had its turn yet.
        String list = role != Role.GATHERED
                ? ""
                : shown(columns).stream()
                        .map(column -> ColumnEdit.declaration(column, null))
                        .collect(joining(", ", " (", ")"));
        return "CREATE OR REPLACE VIEW %s DEFINER = CURRENT_USER SQL SECURITY DEFINER AS %s"
                .formatted(
                        Sql.name(database, view) + list,
                        comment.map(clause -> "(" + query(columns) + ") " + clause)
                                .orElse(query(columns)));
    }

    /** A stored date or timestamp in its real type. For a date, toDate32 would read a large number as seconds. */
    static String calendar(Column column) {
        return (column.type().kind() == LogicalType.Kind.DATE
                        ? "addDays(toDate32('1970-01-01'), %s)"
                        : "fromUnixTimestamp64Micro(%s, 'UTC')")
                .formatted(Sql.name(column.name()));
    }

    private String query(List<Column> columns) {
        if (role == Role.GATHERED) {
            return gathering(
                    Sql.names(columns.stream().map(Column::name).toList()),
                    topology.cluster(),
                    database,
                    entity.table());
        }
        String actual = TableNames.actual(entity.table());
        return reading(
                role == Role.AS_OF
                        ? CommittedCn.asOf(database, entity.table())
                        : CommittedCn.latest(database, entity.table()),
                outputs(columns),
                Sql.name(database, role == Role.SHARD ? Topology.shard(actual) : actual));
    }

    private static String gathering(String names, String cluster, String database, String table) {
        return "SELECT %s FROM cluster(%s)"
                .formatted(names, Sql.literals(List.of(cluster, database, Topology.shard(table))));
    }

    /** A subquery's value is Nullable, which slows a scan. */
    private static String reading(String cn, String outputs, String versions) {
        return "WITH assumeNotNull(" + cn + ")" + OUTPUTS + outputs + " FROM " + versions
                + " FINAL WHERE sys_from <= _cn AND sys_to >= _cn";
    }

    /** The declared columns with their real types, from a query that has them as they are stored. */
    String outputs(List<Column> columns) {
        return columns.stream().map(column -> output(column).expression()).collect(joining(", "));
    }

    private Output output(Column column) {
        String name = Sql.name(column.name());
        String instant = calendar(column);
        String as = " AS " + name;
        return switch (column.type().kind()) {
            case DATE -> new Output(instant + as, "Date32");
            case TIMESTAMP, TIMESTAMPTZ -> new Output(instant + as, ClickHouseTypes.INSTANT);
            case TIME ->
                hasTimeType
                        ? new Output("toTime64(toDecimal128(" + name + ", 6) / 1000000, 6)" + as, "Time64(6)")
                        : new Output("substring(toString(" + instant + "), 12)" + as, "String");
            case ARRAY ->
                new Output(ClickHouseTypes.array(column.type(), name) + as, ClickHouseTypes.direct(column.type()));
            default ->
                new Output(name, column.nativeType(Dbms.CLICKHOUSE).orElse(ClickHouseTypes.stored(column.type())));
        };
    }
}
