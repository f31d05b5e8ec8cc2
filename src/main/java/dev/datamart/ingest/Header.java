package dev.datamart.ingest;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import java.util.List;
import java.util.Locale;

/**
 * The line that names the columns.
 *
 * @param above the cells of each line before it, unless a flag said to skip them
 */
record Header(int line, char delimiter, List<String> names, List<List<String>> above) {
    private static final int MAX_TITLE = 30;

    /** The earliest line, with the delimiter, that names the most columns. */
    static Header find(String head, RowLayout layout, FileOptions options) {
        Integer given = options.headerLine;
        List<String> lines = head.lines()
                .limit(given == null ? MAX_TITLE : Math.max(given, 0))
                .toList();
        if (given != null && (given < 1 || lines.size() < given)) {
            throw new BadInputException(1, "--header-line " + given + " is not among the file's first lines");
        }
        Header best = null;
        long most = 0;
        for (int i = given == null ? 0 : given - 1; i < lines.size(); i++) {
            for (char delimiter : delimiters(options).toCharArray()) {
                List<String> names = split(lines.get(i), delimiter);
                long known = names.stream()
                        .filter(layout::knows)
                        .map(name -> name.strip().toLowerCase(Locale.ROOT))
                        .distinct()
                        .count();
                if (known > most) {
                    most = known;
                    best = new Header(
                            i + 1,
                            delimiter,
                            names,
                            lines.stream()
                                    .limit(given == null ? i : 0)
                                    .map(line -> split(line, delimiter))
                                    .toList());
                }
            }
        }
        if (best == null
                && options.format == null
                && lines.stream().anyMatch(line -> line.strip().matches("\\[?\\{(\".*)?"))) {
            throw new BadInputException(
                    1, "the file looks like JSON, but does not start as JSON; remove what is above its first row");
        }
        if (best == null) {
            throw new BadInputException(
                    given == null ? 1 : given,
                    "found no header that names the table's columns (" + layout.columnList()
                            + "); add one, or give --format, --delimiter or --header-line");
        }
        return best;
    }

    /** Whether the file has a space after each delimiter, which then is no part of the values. */
    boolean padded() {
        return names.size() > 1 && names.stream().skip(1).allMatch(name -> name.startsWith(" "));
    }

    /** Without the quotes that padding hid from the parser. */
    String name(int index) {
        return names.get(index).strip().replaceFirst("^\"(.*)\"$", "$1");
    }

    private static String delimiters(FileOptions options) {
        if (options.delimiter != null) {
            return options.delimiter.toString();
        }
        return options.format == FileOptions.Format.TSV ? "\t" : ",;\t|";
    }

    private static List<String> split(String line, char delimiter) {
        try {
            return CsvReader.builder()
                    .fieldSeparator(delimiter)
                    .skipEmptyLines(false)
                    .ofSingleCsvRecord(line + "\n")
                    .getFields();
        } catch (CsvParseException strayQuote) {
            return List.of(line);
        }
    }
}
