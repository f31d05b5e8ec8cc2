package dev.datamart.ingest;

import static java.util.Objects.requireNonNullElse;

import dev.datamart.ingest.CsvRecords.Cell;
import dev.datamart.ingest.FileOptions.QuotedEmpty;
import dev.datamart.model.Column;
import dev.datamart.model.type.LogicalType;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a cell of delimited text says before its type is looked at: NULL, or some text. */
final class CellText {
    /** How ClickHouse starts an array of strings, whose escapes are the array's own and not those of the file. */
    private static final Pattern CLICKHOUSE_ARRAY = Pattern.compile("\\[(?:NULL,)*+'");

    private static final Pattern ESCAPE = Pattern.compile("\\\\([0tnrbfv'\\\\])");
    private static final String ESCAPED = "0tnrbfv'\\";
    private static final String MEANT = "\0\t\n\r\b\f\13'\\";

    private final @Nullable String nullText;
    private final @Nullable Boolean escapes;
    private final @Nullable QuotedEmpty quotedEmpty;
    private final boolean tabs;
    private final boolean padded;

    CellText(FileOptions options, boolean tabs, boolean padded) {
        this.escapes = options.escapes;
        this.nullText = options.nullText == null && Boolean.TRUE.equals(escapes) ? "\\N" : options.nullText;
        this.quotedEmpty = options.quotedEmpty;
        this.tabs = tabs;
        this.padded = padded;
    }

    /** Empty for NULL. Throws {@link IllegalArgumentException} for what could mean two things. */
    Optional<String> of(Cell cell, Column column, List<Cell> record) {
        LogicalType type = column.type();
        boolean isText = type.kind() == LogicalType.Kind.VARCHAR;
        String text = padded && !cell.quoted() ? cell.text().strip() : cell.text();
        if (!isText && (text.isBlank() || (text.equals(nullText) && type.kind() != LogicalType.Kind.JSON))) {
            return Optional.empty();
        }
        if (cell.quoted()) {
            return text.isEmpty() && isNullInQuotes(column, record) ? Optional.empty() : Optional.of(text);
        }
        if (text.equals(requireNonNullElse(nullText, ""))) {
            return Optional.empty();
        }
        if (nullText == null
                && text.length() <= RowFile.LONGEST_NULL_WORD
                && RowFile.NULL_WORDS.contains(text)
                && !(type.kind() == LogicalType.Kind.JSON && text.equals("null"))) {
            if (isText) {
                throw new IllegalArgumentException(Cells.shown(text) + " could be NULL or text; give --null '" + text
                        + "' if it is NULL, or --null '' if it is text");
            }
            return Optional.empty();
        }
        boolean verbatim = text.indexOf('\\') < 0
                || (type.array() && CLICKHOUSE_ARRAY.matcher(text).lookingAt());
        return Optional.of(verbatim ? text : unescaped(text));
    }

    /** Of the programs that quote every value, some write NULL as an empty one, and others leave it unquoted. */
    private boolean isNullInQuotes(Column column, List<Cell> record) {
        if (quotedEmpty == null
                && nullText == null
                && column.nullable()
                && record.stream().allMatch(Cell::quoted)) {
            throw new IllegalArgumentException(
                    "where every value is quoted, \"\" could be NULL or empty text; give --quoted-empty null or text");
        }
        return quotedEmpty == QuotedEmpty.NULL;
    }

    private String unescaped(String text) {
        Matcher escape = ESCAPE.matcher(text);
        if (escapes == null && tabs && escape.find()) {
            throw new IllegalArgumentException(escape.group() + " in " + Cells.shown(text)
                    + " could be an escape or two characters; give --escapes or --no-escapes");
        }
        return Boolean.TRUE.equals(escapes)
                ? escape.replaceAll(found ->
                        Matcher.quoteReplacement(String.valueOf(MEANT.charAt(ESCAPED.indexOf(found.group(1))))))
                : text;
    }
}
