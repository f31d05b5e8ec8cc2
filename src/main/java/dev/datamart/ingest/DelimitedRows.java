package dev.datamart.ingest;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.datamart.ingest.CsvRecords.Cell;
import dev.datamart.model.Column;
import dev.datamart.model.type.Datum;
import dev.datamart.support.Words;
import java.io.IOException;
import java.io.Reader;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows of a CSV or TSV file. */
final class DelimitedRows implements Rows {
    private final Header header;
    private final RowLayout layout;
    private final FileOptions options;
    private final CellText text;
    private final Cells values;
    private final List<String> names;
    private final Set<Integer> unnamed;
    private final Fields fields;
    private final CsvRecords records;

    DelimitedRows(Reader reader, Header header, RowLayout layout, FileOptions options) {
        this.header = header;
        this.layout = layout;
        this.options = options;
        this.text = new CellText(options, header.delimiter() == '\t', header.padded());
        this.values = newCells(this::line);
        this.names =
                IntStream.range(0, header.names().size()).mapToObj(header::name).toList();
        this.unnamed = IntStream.range(0, names.size())
                .filter(i -> names.get(i).isEmpty() && !layout.ignoresExtra())
                .boxed()
                .collect(Collectors.toSet());
        this.fields = new Fields(names, unnamed, layout, values).checked(header.line());
        if (layout.survey().isEmpty()) {
            refuseRowsAboveHeader();
        }
        this.records = new CsvRecords(
                reader, header.line(), header.delimiter(), !Boolean.TRUE.equals(options.escapes), header.padded());
    }

    @Override
    public Optional<InputRow> next() throws IOException {
        Optional<List<Cell>> record = records.next();
        while (record.isPresent() && isBlank(record.get())) {
            record = records.next();
        }
        return record.map(cells -> row(cells, fields, values, line()));
    }

    @Override
    public long line() {
        return records.line();
    }

    private Cells newCells(LongSupplier line) {
        return new Cells(options, header.delimiter() == ';', line);
    }

    private static boolean isBlank(List<Cell> cells) {
        return cells.get(0).text().isBlank()
                && cells.stream().allMatch(cell -> !cell.quoted() && cell.text().isBlank());
    }

    private InputRow row(List<Cell> cells, Fields bound, Cells reader, long line) {
        if (cells.size() != names.size()) {
            ArrayNode written = JsonNodeFactory.instance.arrayNode();
            cells.forEach(cell -> written.add(cell.text()));
            String problem = "the row has " + Words.count(cells.size(), "value") + " and the header " + names.size()
                    + (cells.size() > names.size()
                            ? "; put a value that contains the delimiter in quotes"
                            : "; complete it, or remove the line");
            return new InputRow.Faulty(new BadInputException(line, problem), Optional.empty(), written);
        }
        SourceRecord record = new Line(cells, text, reader);
        if (names.size() > 1
                && cells.get(0).text().equals(header.names().get(0))
                && cells.stream().map(Cell::text).toList().equals(header.names())) {
            return bound.faulty(record, new BadInputException(line, "the header is repeated; remove the line"));
        }
        for (int i : unnamed) {
            if (!cells.get(i).text().isBlank()) {
                return bound.faulty(
                        record,
                        new BadInputException(
                                line,
                                "value " + (i + 1) + " has no name in the header; name the column, or remove it"));
            }
        }
        return bound.read(record, line);
    }

    private record Line(List<Cell> cells, CellText meaning, Cells reader) implements SourceRecord {
        @Override
        public @Nullable Datum value(int field, Column column) {
            Optional<String> written = meaning.of(cells.get(field), column, cells);
            return written.isPresent() ? reader.read(column.type(), written.get()) : null;
        }

        @Override
        public @Nullable String text(int field) {
            Cell cell = cells.get(field);
            return cell.text().isEmpty() && !cell.quoted() ? null : cell.text();
        }
    }

    /** Lines above the header are skipped silently, so one that reads as a row is an error. */
    private void refuseRowsAboveHeader() {
        for (int i = 0; i < header.above().size(); i++) {
            List<Cell> cells = header.above().get(i).stream()
                    .map(cell -> new Cell(cell, false))
                    .toList();
            long filled = cells.stream().filter(cell -> !cell.text().isBlank()).count();
            if (filled >= Math.min(2, names.size()) && isRow(cells)) {
                throw new BadInputException(
                        i + 1L,
                        "this looks like a row, but the header is on line " + header.line()
                                + "; move the header up, or give --header-line " + header.line()
                                + " to skip what is above it");
            }
        }
    }

    /** A title must not set the file's conventions, so it has a reader of its own. */
    private boolean isRow(List<Cell> cells) {
        Cells reader = newCells(() -> 0);
        return !(row(cells, new Fields(names, unnamed, layout, reader), reader, 0) instanceof InputRow.Faulty);
    }
}
