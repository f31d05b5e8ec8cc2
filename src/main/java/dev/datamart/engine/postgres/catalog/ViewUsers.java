package dev.datamart.engine.postgres.catalog;

import dev.datamart.engine.postgres.ddl.RetiredView;
import dev.datamart.model.physical.Helper;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Who builds on each relation, and on which of its columns, also by way of a {@link RetiredView}. */
final class ViewUsers {
    static final int WHOLE_ROW = -1;

    /**
     * @param column the position of the one that is used, 0 if the user names none, or {@link #WHOLE_ROW}
     * @param output where a retired view shows that column
     */
    private record Use(String user, int column, @Nullable Integer output) {}

    private final String schema;
    private final Map<String, Helper> helpers;
    private final Map<String, List<Use>> uses = new HashMap<>();

    ViewUsers(String schema, Map<String, Helper> helpers) {
        this.schema = schema;
        this.helpers = helpers;
    }

    void add(ResultSet row) throws SQLException {
        String output = row.getString(4);
        uses.computeIfAbsent(row.getString(1), relation -> new ArrayList<>())
                .add(new Use(row.getString(2), row.getInt(3), output == null ? null : Integer.valueOf(output)));
    }

    /** Returns the positions of the columns that each of others' objects uses. */
    SortedMap<String, SortedSet<Integer>> of(String relation) {
        SortedMap<String, SortedSet<Integer>> users = new TreeMap<>();
        for (Use use : uses.getOrDefault(relation, List.of())) {
            Optional<String> retired = retired(use);
            if (retired.isEmpty()) {
                users.computeIfAbsent(use.user(), user -> new TreeSet<>()).add(use.column());
            }
            retired.map(this::of)
                    .orElseGet(TreeMap::new)
                    .forEach((user, columns) -> users.computeIfAbsent(user, any -> new TreeSet<>())
                            .add(
                                    use.output() == null
                                                    || columns.contains(use.output())
                                                    || columns.contains(WHOLE_ROW)
                                            ? use.column()
                                            : 0));
        }
        return users;
    }

    /** Returns the retired views that lead to the relation, each before the one that it reads. */
    List<String> retiredOn(String relation) {
        List<String> found = new ArrayList<>();
        uses.getOrDefault(relation, List.of()).stream()
                .flatMap(use -> retired(use).stream())
                .distinct()
                .sorted()
                .forEach(name -> {
                    found.addAll(retiredOn(name));
                    found.add(name);
                });
        return found;
    }

    private Optional<String> retired(Use use) {
        String start = "view " + schema + ".";
        return Optional.of(use.user())
                .filter(user -> user.startsWith(start))
                .map(user -> helpers.get(user.substring(start.length())))
                .filter(RetiredView::is)
                .map(Helper::name);
    }
}
