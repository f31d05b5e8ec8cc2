package dev.datamart.ingest;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.datamart.data.Row;
import dev.datamart.data.Timeline;
import dev.datamart.ingest.OpColumn.Op;
import dev.datamart.ingest.RowMeaning.Purpose;
import dev.datamart.model.Column;
import dev.datamart.model.RowScope;
import dev.datamart.model.type.Datum;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** The names of a source's fields, bound to a table's columns. It turns each record that has those fields into a row. */
final class Fields {
    /** A field, and the column that it fills with that column's position in a row. */
    private record Binding(int field, int position, Column column) {}

    private final List<String> names;
    private final RowLayout layout;
    private final RowMeaning meaning;
    private final Cells cells;
    private final List<Binding> bindings = new ArrayList<>();
    private final List<Binding> keys;
    private final Map<Integer, OpColumn> markers = new HashMap<>();
    private final Map<RowScope.Bound, Integer> scope = new LinkedHashMap<>();
    private final BitSet wanted = new BitSet();
    private final BitSet given = new BitSet();
    private final List<String> problems = new ArrayList<>();
    private final @Nullable Integer opField;
    private final @Nullable Integer rankField;
    private final @Nullable OpColumn opColumn;
    private final @Nullable List<Optional<TypeGuess>> guesses;
    private @Nullable Datum @Nullable [] defaults;

    /** Takes the names, and the positions among them that the caller looks after. */
    Fields(List<String> names, Set<Integer> passedOver, RowLayout layout, Cells cells) {
        this.names = names;
        this.layout = layout;
        this.meaning = layout.meaning();
        this.cells = cells;
        this.guesses =
                layout.survey().map(survey -> survey.fields(names, cells)).orElse(null);
        List<Optional<Column>> columns = layout.names().match(names);
        opField = named("--op-column", meaning.opColumn(), columns);
        rankField = named("--on-duplicate", meaning.rankColumn(), columns);
        opColumn = opField == null ? null : new OpColumn(names.get(opField));
        for (int i = 0; i < meaning.period().size(); i++) {
            Integer field = named("--history", meaning.period().get(i), columns);
            if (field != null) {
                bind(
                        field,
                        layout.shape()
                                .column(i == 0 ? Timeline.FROM : Timeline.TO)
                                .orElseThrow());
            }
        }
        for (int field = 0; field < names.size(); field++) {
            if (columns.get(field).isPresent()) {
                bind(field, columns.get(field).get());
            } else if (!wanted.get(field) && !passedOver.contains(field)) {
                passOver(field);
            }
        }
        keys = bindings.stream()
                .filter(binding -> layout.shape().isKey(binding.column))
                .toList();
        meaning.scope()
                .bind(layout.shape())
                .forEach(bound -> bindings.stream()
                        .filter(binding -> binding.column.equals(bound.column()))
                        .forEach(binding -> scope.put(bound, binding.position)));
    }

    /** Throws {@link BadInputException} for names under which no row could be loaded, as those of a header. */
    Fields checked(long line) {
        requireNoProblem(line);
        if (opField == null) {
            newRow(meaning.purpose() == Purpose.DELETE, line);
        }
        return this;
    }

    boolean isWanted(int field) {
        return wanted.get(field);
    }

    InputRow read(SourceRecord record, long line) {
        if (guesses != null) {
            for (int field = 0; field < names.size(); field++) {
                if (guesses.get(field).isPresent()) {
                    guesses.get(field).get().see(record.text(field), record.form(field), line);
                }
            }
            return new InputRow.Preimage();
        }
        try {
            requireNoProblem(line);
            Op op = op(record, line);
            if (op == Op.PREIMAGE) {
                return new InputRow.Preimage();
            }
            boolean deletes = op == Op.DELETE;
            @Nullable Datum[] values = newRow(deletes, line);
            for (Binding binding : deletes ? keys : bindings) {
                values[binding.position] = value(record, binding, deletes, line);
            }
            if (!scope.isEmpty()) {
                requireInScope(values, line);
            }
            return new InputRow.Change(line, new Row(Arrays.asList(values), deletes), rank(record, deletes, line));
        } catch (BadInputException fault) {
            return faulty(record, fault);
        }
    }

    InputRow faulty(SourceRecord record, BadInputException fault) {
        ObjectNode written = JsonNodeFactory.instance.objectNode();
        for (int field = 0; field < names.size(); field++) {
            written.put(names.get(field), record.text(field));
        }
        return new InputRow.Faulty(fault, key(record, fault.line()), written);
    }

    private @Nullable Integer named(String flag, @Nullable String name, List<Optional<Column>> columns) {
        if (name == null) {
            return null;
        }
        Optional<Integer> field = ColumnNames.position(names, name)
                .or(() -> IntStream.range(0, names.size())
                        .filter(i -> columns.get(i)
                                .filter(column -> column.name().equals(name))
                                .isPresent())
                        .boxed()
                        .findFirst());
        field.ifPresentOrElse(
                wanted::set,
                () -> problems.add(flag + " names " + Cells.shown(name) + ", but there is no such column here"));
        return field.orElse(null);
    }

    private void bind(int field, Column column) {
        int position = layout.position(column);
        Binding binding = new Binding(field, position, column);
        if ((given.get(position) && bindings.contains(binding))
                || (meaning.purpose() == Purpose.DELETE && !layout.shape().isKey(column))) {
            return;
        }
        if (given.get(position)) {
            problems.add("column " + column.name() + " is given twice");
        }
        given.set(position);
        wanted.set(field);
        bindings.add(binding);
        layout.noteGiven(column);
    }

    private void passOver(int field) {
        String name = names.get(field);
        boolean deletes = meaning.purpose() == Purpose.DELETE;
        OpColumn marker = new OpColumn(name);
        if (!deletes && marker.isMarker()) {
            markers.put(field, marker);
            wanted.set(field);
        }
        if (!name.equals(meaning.cursorColumn()) && (deletes || !FeedColumns.ALL.contains(name))) {
            layout.unknown(name).ifPresent(problems::add);
        }
    }

    private void requireNoProblem(long line) {
        if (!problems.isEmpty()) {
            throw new BadInputException(line, problems.get(0));
        }
    }

    /** Returns a row to fill in. A delete needs only its key, so the defaults are not looked at before an upsert comes. */
    private @Nullable Datum[] newRow(boolean deletes, long line) {
        if (deletes) {
            layout.requireKey(given, line);
            return new Datum[layout.shape().columns().size()];
        }
        if (defaults == null) {
            defaults = layout.defaults(given, line);
        }
        return layout.newRow(defaults);
    }

    private Op op(SourceRecord record, long line) {
        if (opColumn != null && opField != null) {
            String text = record.text(opField);
            return opColumn.read(text)
                    .orElseThrow(() -> new BadInputException(
                            line,
                            names.get(opField) + (text == null ? " is empty" : " is " + Cells.shown(text))
                                    + "; write insert, update, upsert or delete, or their first letters"));
        }
        markers.forEach((field, marker) -> {
            if (marker.read(record.text(field)).orElse(Op.UPSERT) != Op.UPSERT) {
                throw BadInputException.fatal(
                        line,
                        names.get(field) + " is " + Cells.shown(String.valueOf(record.text(field)))
                                + ", so this row was deleted or replaced, and a load would write it as a live one;"
                                + " to apply the changes, give --op-column " + names.get(field),
                        null);
            }
        });
        return meaning.purpose() == Purpose.DELETE ? Op.DELETE : Op.UPSERT;
    }

    private @Nullable Datum value(SourceRecord record, Binding binding, boolean deletes, long line) {
        Column column = binding.column;
        try {
            if (!meaning.period().isEmpty()
                    && column.name().equals(Timeline.TO)
                    && isNever(record.text(binding.field))) {
                return null;
            }
            Datum value = record.value(binding.field, column);
            if (value == null && !column.nullable()) {
                throw new IllegalArgumentException("it is required, and has no value");
            }
            value = value == null ? null : column.unpadded(value);
            if (!deletes) {
                layout.admit(column, value, line);
            }
            return value;
        } catch (IllegalArgumentException e) {
            boolean ofPeriod = !meaning.period().isEmpty()
                    && Set.of(Timeline.FROM, Timeline.TO).contains(column.name());
            throw inField(ofPeriod ? names.get(binding.field) : column.name(), e, line);
        }
    }

    /** The calendar's last day has no instant in a zone west of Greenwich. */
    private static boolean isNever(@Nullable String end) {
        return end != null && (end.startsWith("9999-12-31") || end.equals("infinity"));
    }

    private void requireInScope(@Nullable Datum[] values, long line) {
        scope.forEach((bound, position) -> {
            Datum value = values[position];
            String text = value == null ? null : value.text(bound.column().type());
            if (text == null || !bound.admits(text)) {
                throw BadInputException.fatal(
                        line,
                        "the row is outside --where " + bound.column().name()
                                + bound.comparison().symbol() + bound.value() + ", since it has "
                                + (text == null ? "NULL" : Cells.shown(text)),
                        null);
            }
        });
    }

    /** NULL is lowest, but a delete that lost to an older upsert for lack of a value would leave a deleted row alive. */
    private long rank(SourceRecord record, boolean deletes, long line) {
        if (rankField == null) {
            return 0;
        }
        try {
            OptionalLong rank = cells.ordinal(record.text(rankField));
            if (rank.isEmpty() && deletes) {
                throw new IllegalArgumentException(
                        "a delete needs a value here, to be ordered among the other rows of its key");
            }
            return rank.orElse(Long.MIN_VALUE);
        } catch (IllegalArgumentException e) {
            throw inField(names.get(rankField), e, line);
        }
    }

    private Optional<Row> key(SourceRecord record, long line) {
        try {
            layout.requireKey(given, line);
            @Nullable Datum[] values = new Datum[layout.shape().columns().size()];
            keys.forEach(binding -> values[binding.position] = value(record, binding, true, line));
            return Optional.of(new Row(Arrays.asList(values), true))
                    .filter(row -> keys.size() == layout.shape().primaryKey().size());
        } catch (BadInputException unreadable) {
            return Optional.empty();
        }
    }

    /** Where two values follow different conventions, the earlier rows may be the misread ones. */
    private static BadInputException inField(String name, IllegalArgumentException cause, long line) {
        String problem = "column " + name + ": " + cause.getMessage();
        return ExceptionUtils.indexOfType(cause, Convention.Conflict.class) >= 0
                ? BadInputException.fatal(line, problem, cause)
                : new BadInputException(line, problem, cause);
    }
}
