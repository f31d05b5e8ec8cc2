package dev.datamart.engine.postgres.ddl;

import static java.util.stream.Collectors.joining;

import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.model.Digest;
import dev.datamart.model.physical.Grant;
import dev.datamart.model.physical.Helper;
import dev.datamart.plan.Dependent;
import dev.datamart.plan.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A read view that must be rebuilt while others' views are built on it. The server takes no column out of a view, and only their
 * owners can make those views again. So the old view stays for them under another name, and reads the new one. It is a helper that
 * nobody wants, and goes once nothing is built on it.
 *
 * @param view the read view's own name
 * @param columns those of the old view, in their order
 */
public record RetiredView(String schema, String view, String name, List<String> columns) {
    /** {@code catalog.sql} spells it too. */
    private static final String INFIX = "_was_";

    private static final String GONE = "_datamart_gone_";

    /** The name differs from that of any earlier one, since those are among the dependents. */
    static RetiredView of(String schema, String view, List<String> columns, List<Dependent> dependents) {
        int digits = Math.min(6, PostgresLayout.MAX_NAME - view.length() - INFIX.length());
        return new RetiredView(schema, view, view + INFIX + Digest.hex(columns + " " + dependents, digits), columns);
    }

    public static boolean is(Helper helper) {
        return helper.name().matches(Pattern.quote(helper.table() + INFIX) + "\\p{XDigit}+");
    }

    /** Returns what leaves a retired view readable to those who may read the present one, and to nobody else. Takes all grants. */
    public static List<String> grants(String schema, Helper retired, Collection<Grant> all) {
        String name = Sql.name(schema, retired.name());
        Stream<String> revocations = all.stream()
                .filter(grant -> grant.object().equals(retired.name())
                        && !grant.privilege().contains(GONE))
                .filter(grant -> Stream.of(grant.privilege(), "SELECT")
                        .noneMatch(privilege -> all.contains(new Grant(retired.table(), grant.role(), privilege))))
                .map(grant -> "REVOKE ALL ON " + name + " FROM " + Sql.name(grant.role()) + " CASCADE");
        Stream<String> additions = all.stream()
                .filter(grant -> grant.object().equals(retired.table())
                        && grant.privilege().equals("SELECT"))
                .filter(grant -> !all.contains(new Grant(retired.name(), grant.role(), "SELECT")))
                .map(grant -> "GRANT SELECT ON " + name + " TO " + Sql.name(grant.role()));
        return Stream.concat(revocations, additions).distinct().toList();
    }

    /** Frees the name and the table. A field of the view's own row type is a NULL with the column's type and collation. */
    List<Statement> before() {
        return List.of(
                Statement.of("ALTER VIEW %s RENAME TO %s".formatted(Sql.name(schema, view), Sql.name(name))),
                Statement.of("CREATE OR REPLACE VIEW %1$s AS SELECT (NULL::%1$s).*".formatted(qualified())));
    }

    /** Takes what a column is called in the new view. One that has no such name is renamed, so that no new query finds its NULLs. */
    List<Statement> after(Function<String, Optional<String>> successor) {
        List<Statement> steps = new ArrayList<>();
        steps.add(Statement.of("CREATE OR REPLACE VIEW %s AS SELECT %s FROM %s"
                .formatted(
                        qualified(),
                        columns.stream()
                                .map(column -> successor
                                                .apply(column)
                                                .map(Sql::name)
                                                .orElse("(NULL::" + qualified() + ")." + Sql.name(column))
                                        + " AS " + Sql.name(column))
                                .collect(joining(", ")),
                        Sql.name(schema, view))));
        columns.stream()
                .filter(column -> successor.apply(column).isEmpty())
                .forEach(column -> steps.add(Statement.of("ALTER TABLE %s RENAME COLUMN %s TO %s"
                        .formatted(qualified(), Sql.name(column), Sql.name(GONE + columns.indexOf(column))))));
        steps.add(Statement.of("COMMENT ON VIEW %s IS %s"
                .formatted(
                        qualified(),
                        Sql.literal(Helper.madeElsewhere(view, name, List.of()).comment()))));
        return steps;
    }

    private String qualified() {
        return Sql.name(schema, name);
    }
}
