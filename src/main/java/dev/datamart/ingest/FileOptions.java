package dev.datamart.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The flags that say how a file is written. One that is not given is null, and then the file must leave no doubt. */
public final class FileOptions {
    enum Format {
        CSV,
        TSV,
        JSONL
    }

    enum DateOrder {
        DMY,
        MDY
    }

    enum QuotedEmpty {
        NULL,
        TEXT
    }

    enum DecimalSeparator {
        POINT,
        COMMA
    }

    @Option(names = "--format", paramLabel = "FORMAT", description = "csv, tsv or jsonl. Default: from the content.")
    @Nullable
    Format format;

    @Option(
            names = "--delimiter",
            paramLabel = "CHAR",
            converter = Delimiter.class,
            description = "One character, or tab. Default: whichever of , ; | and tab the header uses.")
    @Nullable
    Character delimiter;

    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            converter = Encoding.class,
            description = "Such as windows-1251. Default: UTF-8. A byte order mark overrides it.")
    Charset encoding = UTF_8;

    @Option(names = "--date-order", paramLabel = "ORDER", description = "dmy or mdy, for dates such as 03/04/2026.")
    @Nullable
    DateOrder dateOrder;

    @Option(
            names = "--decimal-separator",
            paramLabel = "MARK",
            converter = Separator.class,
            description = "point or comma, for numbers such as 1,234.")
    @Nullable
    DecimalSeparator decimalSeparator;

    @Option(
            names = "--time-zone",
            paramLabel = "ZONE",
            description =
                    "Such as UTC or Europe/Moscow: the zone of times that have no offset, in the file or in the table.")
    @Nullable
    ZoneId timeZone;

    @Option(
            names = "--null",
            paramLabel = "TEXT",
            description = "The unquoted text that means NULL. Default: an empty cell.")
    @Nullable
    String nullText;

    @Option(
            names = "--quoted-empty",
            paramLabel = "MEANING",
            description =
                    "null or text: what \"\" means in a text column. Default: text, unless the file quotes everything.")
    @Nullable
    QuotedEmpty quotedEmpty;

    @Option(
            names = "--escapes",
            negatable = true,
            description =
                    "Whether \\t, \\n and \\\\ are escapes and quotes are text, as in the TSV of PostgreSQL and ClickHouse.")
    @Nullable
    Boolean escapes;

    @Option(
            names = "--header-line",
            paramLabel = "N",
            description = "The line of the header; those above are skipped. Default: the first that names the columns.")
    @Nullable
    Integer headerLine;

    @Option(names = "--ignore-extra-columns", description = "Pass over the columns that the table does not have.")
    public boolean ignoreExtraColumns;

    @Option(
            names = "--rename",
            paramLabel = "HEADER=COLUMN",
            converter = Renaming.class,
            description = "Load what the file calls HEADER into COLUMN. It can be repeated.")
    List<Rename> renames = new ArrayList<>();

    /** A name in the file, and the column that it stands for. */
    public record Rename(String header, String column) {}

    public List<Rename> renames() {
        return List.copyOf(renames);
    }

    public void add(Rename rename) {
        renames.add(rename);
    }

    /** A header may have an equals sign, and a column has none. */
    static final class Renaming implements ITypeConverter<Rename> {
        @Override
        public Rename convert(String text) {
            String header = StringUtils.substringBeforeLast(text, "=").strip();
            String column = StringUtils.substringAfterLast(text, "=").strip();
            if (header.isEmpty() || column.isEmpty()) {
                throw new TypeConversionException("give the file's name and the column's, such as 'Price (EUR)=price'");
            }
            return new Rename(header, column.toLowerCase(Locale.ROOT));
        }
    }

    static final class Delimiter implements ITypeConverter<Character> {
        @Override
        public Character convert(String text) {
            if (text.equalsIgnoreCase("tab") || text.equals("\\t")) {
                return '\t';
            }
            if (!text.matches("[^\"\r\n]") || text.length() != 1) {
                throw new TypeConversionException("give one character that is not a quote, or the word tab");
            }
            return text.charAt(0);
        }
    }

    static final class Encoding implements ITypeConverter<Charset> {
        @Override
        public Charset convert(String name) {
            try {
                return Charset.forName(name);
            } catch (IllegalArgumentException unknown) {
                throw new TypeConversionException(
                        "unknown encoding '" + name + "': use a name such as utf-8, utf-16le or windows-1251");
            }
        }
    }

    static final class Separator implements ITypeConverter<DecimalSeparator> {
        @Override
        public DecimalSeparator convert(String text) {
            return switch (text.toLowerCase(Locale.ROOT)) {
                case ".", "point" -> DecimalSeparator.POINT;
                case ",", "comma" -> DecimalSeparator.COMMA;
                default -> throw new TypeConversionException("give point or comma");
            };
        }
    }
}
