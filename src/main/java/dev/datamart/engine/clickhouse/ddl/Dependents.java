package dev.datamart.engine.clickhouse.ddl;

import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.plan.Dependent;
import dev.datamart.plan.Migration;
import dev.datamart.spi.schema.DependentGuard;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Others' views. The server lets a change break them silently, so the operator refuses it. */
public final class Dependents {
    private static final DependentGuard GUARD = new DependentGuard(
            "which would break",
            "the operator never changes what others made: drop that first, and make it again afterwards");
    private static final Pattern EVERY_COLUMN = Pattern.compile("(SELECT|DISTINCT|,|\\.)\\s*\\*|COLUMNS\\(");

    private Dependents() {}

    /**
     * A view counts as using each column whose name is a word of its text.
     *
     * @param views database and query, by the view's name
     * @param columns of each table and view that was read
     */
    public static List<Dependent> observed(
            String database, Map<String, List<List<String>>> views, Map<String, List<String>> columns) {
        Pattern reference = Pattern.compile("(?<![\\w.])" + Pattern.quote(database) + "\\.(\\w+)");
        List<Dependent> dependents = new ArrayList<>();
        views.forEach((view, rows) -> rows.forEach(row -> {
            String query = row.get(1).replace("`", "");
            List<String> words = Sql.words(query);
            boolean everyColumn = EVERY_COLUMN.matcher(query).find();
            reference
                    .matcher(query)
                    .results()
                    .map(found -> found.group(1))
                    // The helper t_versions shows the columns of t.
                    .map(object -> columns.containsKey(object) ? object : object.replaceFirst("_versions$", ""))
                    .distinct()
                    .filter(columns::containsKey)
                    .filter(object -> !(row.get(0).equals(database)
                            && object.equals(view.replaceFirst("(?:_as_of|(_shard))?$", "_actual$1"))))
                    .forEach(object -> dependents.add(new Dependent(
                            object,
                            "view " + row.get(0) + "." + view,
                            columns.getOrDefault(object, List.of()).stream()
                                    .filter(column -> everyColumn || words.contains(column))
                                    .toList())));
        }));
        dependents.sort(Comparator.comparing(Dependent::object).thenComparing(Dependent::name));
        return dependents;
    }

    static void refuseAny(Migration migration, String object) {
        GUARD.refuseAny(migration, object, object + " must be dropped");
    }

    /** The column is the same one in each of the entity's tables and in its view. */
    static void refuseUsing(Migration migration, String column, String need) {
        GUARD.refuse(migration, dependent -> dependent.columns().contains(column), need);
    }
}
