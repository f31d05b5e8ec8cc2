package dev.datamart.cli.command;

import static java.util.stream.Collectors.joining;

import dev.datamart.cli.console.CommandException;
import dev.datamart.data.Timeline;
import dev.datamart.ingest.BadInputException;
import dev.datamart.ingest.FileOptions;
import dev.datamart.ingest.InputRow;
import dev.datamart.ingest.Repeats;
import dev.datamart.ingest.RowLayout;
import dev.datamart.ingest.RowMeaning;
import dev.datamart.ingest.SourceField;
import dev.datamart.ingest.Survey;
import dev.datamart.model.Column;
import dev.datamart.model.Entity;
import dev.datamart.model.RowScope;
import dev.datamart.model.Shape;
import dev.datamart.model.type.LogicalType;
import dev.datamart.schema.importer.ImportedSchema;
import dev.datamart.schema.importer.NewTables;
import dev.datamart.schema.importer.PlainNames;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Declares a table for the rows of a file or a query, and then reads them as a load into that table would. */
final class RowImport {
    private final RowSource source;
    private final FileOptions options;
    private final List<String> key;
    private final List<String> period;
    private final List<String> notes = new ArrayList<>();

    /** Takes the key by the source's names or by the columns'. For a history, it takes the two fields that date each version. */
    RowImport(RowSource source, FileOptions options, List<String> key, List<String> period) {
        this.period = period;
        this.source = source;
        this.options = options;
        this.key = key;
    }

    ImportedSchema run(NewTables target, String name) {
        // A mistake in the flags should not wait for a long file.
        List<String> any = List.of("id");
        target.declare(
                name, new Shape("", List.of(Column.of("id", LogicalType.parse("BIGINT"), false)), any, any, List.of()));
        try {
            source.store();
            List<Column> given = undated(fields());
            List<String> fields = given.stream().map(Column::name).toList();
            Entity table = target.declare(name, shape(given));
            List<FileOptions.Rename> renames = Survey.renames(fields, table.shape(), options);
            renames.forEach(options::add);
            List<String> leftOut = rehearse(table.shape());
            if (!renames.isEmpty()) {
                notes.add("load it with these options, which import takes too if you want other names: "
                        + renames.stream().map(RowImport::flag).collect(joining(" ")));
            }
            return new ImportedSchema(List.of(table), leftOut, notes);
        } catch (BadInputException bad) {
            throw new CommandException(source.place(bad.line()) + ": " + bad.problem(), bad);
        } catch (IOException unreadable) {
            throw CommandException.unreadable(source.name(), unreadable);
        }
    }

    /** Returns a column for each field, under the field's own name. */
    private List<Column> fields() throws IOException {
        Optional<List<SourceField>> stated = source.fields();
        List<SourceField> known = stated.orElse(List.of());
        if (stated.isPresent()
                && known.stream().allMatch(field -> field.column().isPresent())) {
            return known.stream().flatMap(field -> field.column().stream()).toList();
        }
        Survey survey = new Survey(options);
        read(
                survey.layout(
                        stated.isEmpty()
                                ? key
                                : known.stream().map(SourceField::name).toList()),
                row -> {});
        return survey.findings().stream()
                .map(found -> known.stream()
                        .filter(field -> field.name().equals(found.name()))
                        .flatMap(field -> field.column().stream())
                        .findFirst()
                        .orElseGet(() -> guessed(found)))
                .toList();
    }

    /** Leaves out the fields that date the versions, since the table keeps their times by itself. */
    private List<Column> undated(List<Column> fields) {
        List<String> names = fields.stream().map(Column::name).toList();
        List<Column> dates = period.stream()
                .map(wanted -> Survey.position(names, wanted)
                        .map(fields::get)
                        .orElseThrow(
                                () -> new CommandException("--history: " + source.name() + " has no column " + wanted)))
                .toList();
        return fields.stream().filter(field -> !dates.contains(field)).toList();
    }

    private Column guessed(Survey.Finding found) {
        found.remark().ifPresent(remark -> notes.add(found.name() + " is text, since " + remark));
        return Column.of(found.name(), found.type(), true);
    }

    private Shape shape(List<Column> given) {
        List<String> fields = given.stream().map(Column::name).toList();
        List<String> names =
                PlainNames.ofColumns(fields.stream().map(this::renamed).toList());
        List<String> keyNames = key.stream()
                .map(wanted -> Survey.position(names, wanted)
                        .or(() -> Survey.position(fields, wanted))
                        .map(names::get)
                        .orElseThrow(() -> new CommandException("--key: " + source.name() + " has no column " + wanted
                                + (names.isEmpty() ? "" : "; it has " + String.join(", ", names)))))
                .toList();
        List<Column> columns = new ArrayList<>();
        for (Column field : given) {
            String name = names.get(columns.size());
            boolean unlike = PlainNames.of(field.name()).isEmpty();
            columns.add(field.withName(name)
                    .withNullable(!keyNames.contains(name))
                    .withDescription(unlike ? field.name() : ""));
        }
        for (FileOptions.Rename rename : options.renames()) {
            if (!names.contains(rename.column())) {
                throw new CommandException("--rename: " + source.name() + " has no " + rename.header() + ", or "
                        + rename.column() + " is no name for a column");
            }
        }
        return new Shape("", columns, keyNames, keyNames, List.of());
    }

    private String renamed(String field) {
        return options.renames().stream()
                .filter(rename -> rename.header().equalsIgnoreCase(field.strip()))
                .map(FileOptions.Rename::column)
                .findFirst()
                .orElse(field);
    }

    /** Returns the fields that it passed over. */
    private List<String> rehearse(Shape shape) throws IOException {
        RowLayout layout = new RowLayout(
                period.isEmpty() ? shape : Timeline.loadShape(shape),
                new RowMeaning(RowMeaning.Purpose.UPSERT, null, null, null, RowScope.ALL, period),
                Set.of(),
                options);
        try (Repeats repeats = new Repeats.Passing(shape, row -> {})) {
            read(layout, period.isEmpty() ? repeats::add : version -> {});
            repeats.conflicts(conflict -> {
                throw new CommandException(
                        source.place(conflict.secondLine()) + ": the row has the same "
                                + conflict.key() + " as " + source.place(conflict.firstLine())
                                + "; give a --key that tells them apart, or --history if they are its versions, or import only rows that do not repeat");
            });
        }
        return layout.ignored().stream().map(field -> "column " + field).toList();
    }

    private void read(RowLayout layout, Consumer<InputRow.Change> changes) throws IOException {
        source.read(layout, row -> {
            if (row instanceof InputRow.Faulty faulty) {
                throw faulty.fault();
            } else if (row instanceof InputRow.Change change) {
                changes.accept(change);
            }
        });
    }

    /** Quotes it for a shell. */
    private static String flag(FileOptions.Rename rename) {
        return "--rename '" + (rename.header() + "=" + rename.column()).replace("'", "'\\''") + "'";
    }
}
