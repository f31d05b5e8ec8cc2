package dev.datamart.engine.contract;

import dev.datamart.model.Column;
import dev.datamart.model.Policy;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.Values;
import dev.datamart.testing.Spec;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/** Makes random edits that every engine supports, and keeps the rows as they must be after each. */
final class EditChain {
    private static final List<String> TYPES = List.of("INT32", "VARCHAR(10)", "DECIMAL(6,2)", "DOUBLE");
    private static final Map<String, String> WIDER =
            Map.of("INT32", "BIGINT", "VARCHAR(10)", "VARCHAR", "DECIMAL(6,2)", "DECIMAL(20,4)", "BIGINT", "INT32");

    private final Random random;
    private final List<Column> columns = new ArrayList<>();
    private final List<List<String>> rows = new ArrayList<>();
    private final Set<String> indexed = new TreeSet<>();
    private final Spec base = Spec.logical("id BIGINT").approval(Policy.Approval.NEVER);
    private int names;

    EditChain(Random random) {
        this.random = random;
        columns.add(base.shape().columns().get(0));
        TYPES.forEach(type -> columns.add(Column.of(newName(), LogicalType.parse(type), true)));
        for (int id = 1; id <= 6; id++) {
            List<String> row = new ArrayList<>(List.of(Integer.toString(id)));
            columns.stream().skip(1).forEach(column -> row.add(random.nextInt(8) == 0 ? null : value(column.type())));
            rows.add(row);
        }
    }

    Spec spec() {
        return base.columns(columns)
                .indexes(indexed.stream().map(name -> "by_" + name + " " + name).toArray(String[]::new));
    }

    List<List<String>> rows() {
        return rows;
    }

    /** Changes up to three different columns. */
    void edit() {
        Set<String> touched = new HashSet<>();
        for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
            int at = 1 + random.nextInt(columns.size() - 1);
            if (touched.add(columns.get(at).name())) {
                edit(at, touched);
            }
        }
    }

    private void edit(int at, Set<String> touched) {
        Column c = columns.get(at).withRenamedFrom(List.of());
        switch (random.nextInt(8)) {
            case 0 -> touched.add(add(at));
            case 1 -> drop(at);
            case 2 -> {
                String name = newName();
                touched.add(name);
                if (indexed.remove(c.name())) {
                    indexed.add(name);
                }
                columns.set(
                        at,
                        column(name, c.type(), c.nullable(), c.defaultValue(), c.description())
                                .withRenamedFrom(List.of(c.name())));
            }
            case 3 -> {
                LogicalType type = LogicalType.parse(
                        WIDER.getOrDefault(c.type().toString(), c.type().toString()));
                UnaryOperator<String> cast = value -> value == null ? null : Values.canonical(type, value);
                rows.forEach(row -> row.set(at, cast.apply(row.get(at))));
                columns.set(at, column(c.name(), type, c.nullable(), cast.apply(c.defaultValue()), c.description()));
            }
            case 4 -> {
                boolean nullable = !c.nullable() || rows.stream().anyMatch(row -> row.get(at) == null);
                columns.set(at, c.withNullable(nullable));
            }
            case 5 -> columns.set(at, c.withDefault(random.nextBoolean() ? value(c.type()) : null, null));
            case 6 -> columns.set(at, c.withDescription(c.description().isEmpty() ? "text" : ""));
            default -> {
                if (!indexed.remove(c.name())) {
                    indexed.add(c.name());
                }
            }
        }
    }

    private static Column column(String name, LogicalType type, boolean nullable, String value, String description) {
        return Column.of(name, type, nullable).withDefault(value, null).withDescription(description);
    }

    private String add(int at) {
        LogicalType type = LogicalType.parse(TYPES.get(random.nextInt(TYPES.size())));
        String defaultValue = random.nextBoolean() ? value(type) : null;
        columns.add(at, column(newName(), type, defaultValue == null || random.nextBoolean(), defaultValue, ""));
        rows.forEach(row -> row.add(at, defaultValue));
        return columns.get(at).name();
    }

    private void drop(int at) {
        if (columns.size() > 3) {
            indexed.remove(columns.remove(at).name());
            rows.forEach(row -> row.remove(at));
        }
    }

    private String value(LogicalType type) {
        return Values.canonical(type, Integer.toString(random.nextInt(2000) - 1000));
    }

    private String newName() {
        return "c" + ++names;
    }
}
