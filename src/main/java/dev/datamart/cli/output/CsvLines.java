package dev.datamart.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.datamart.ingest.RowFile;
import dev.datamart.model.Column;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.LogicalType;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** CSV with a header. NULL is an empty cell, so text that could pass for NULL is put in quotes. */
final class CsvLines extends Lines {
    private static final String FORMULA_STARTS = "=+-@＝＋－＠";
    private static final String CELL_ENDS = ";\t\r\n";

    private final boolean forSpreadsheet;

    CsvLines(List<Column> columns, boolean forSpreadsheet, OutputStream out) {
        super(columns, out);
        this.forSpreadsheet = forSpreadsheet;
        // Without the mark, Excel takes the file to be in the machine's own code page.
        put(columns.stream()
                .map(Column::name)
                .collect(joining(",", forSpreadsheet ? "\uFEFF" : "", "\n"))
                .getBytes(UTF_8));
    }

    @Override
    void line(List<@Nullable Datum> row) {
        for (int i = 0; i < columns.size(); i++) {
            if (i > 0) {
                put(',');
            }
            Datum value = row.get(i);
            LogicalType type = columns.get(i).type();
            if (value instanceof Datum.Bytes) {
                cell(forSpreadsheet ? defused(value.text(type)).getBytes(UTF_8) : text(type, value));
            } else if (value != null) {
                put(text(type, value));
            }
        }
        put('\n');
    }

    private void cell(byte[] text) {
        if (!needsQuotes(text)) {
            put(text);
            return;
        }
        put('"');
        for (byte unit : text) {
            if (unit == '"') {
                put('"');
            }
            put(unit);
        }
        put('"');
    }

    private static boolean needsQuotes(byte[] text) {
        for (byte unit : text) {
            if (unit == ',' || unit == '"' || unit == '\n' || unit == '\r') {
                return true;
            }
        }
        return text.length == 0
                || text[0] == '#'
                || (text.length <= RowFile.LONGEST_NULL_WORD && RowFile.NULL_WORDS.contains(new String(text, UTF_8)));
    }

    /**
     * Puts an apostrophe wherever a cell could begin with a formula. A spreadsheet that is set to another separator also begins one within
     * the text, and some skip spaces and quotes first.
     */
    private static String defused(String text) {
        StringBuilder reversed = new StringBuilder(text.length());
        boolean formula = false;
        for (int at = text.length(); at > 0; ) {
            int letter = text.codePointBefore(at);
            at -= Character.charCount(letter);
            if (formula && CELL_ENDS.indexOf(letter) >= 0) {
                reversed.append('\'');
                formula = false;
            }
            reversed.appendCodePoint(letter);
            boolean skipped = letter == '"'
                    || Character.isSpaceChar(letter)
                    || Character.isISOControl(letter)
                    || Character.getType(letter) == Character.FORMAT;
            formula = FORMULA_STARTS.indexOf(letter) >= 0 || (formula && skipped);
        }
        return reversed.append(formula ? "'" : "").reverse().toString();
    }
}
