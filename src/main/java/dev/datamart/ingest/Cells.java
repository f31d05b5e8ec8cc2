package dev.datamart.ingest;

import dev.datamart.model.type.Datum;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.Values;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the usual spellings of a value. One instance reads one file. */
final class Cells {
    private static final int MAX_SHOWN = 60;
    private static final Set<String> TRUE = Set.of("true", "t", "yes", "y", "on", "1", "да", "истина");
    private static final Set<String> FALSE = Set.of("false", "f", "no", "n", "off", "0", "нет", "ложь");
    private static final Set<String> MISSING = Set.of("na", "n/a", "#n/a", "none", "nil", "nan", "null", "-", "—", "–");
    private static final int LONGEST_MISSING = 4;
    private static final Pattern UUID_PARTS = Pattern.compile(
            "\\{?(\\p{XDigit}{8})-?(\\p{XDigit}{4})-?(\\p{XDigit}{4})-?(\\p{XDigit}{4})-?(\\p{XDigit}{12})}?");

    private final Numbers numbers;
    private final Times times;
    private final Convention<LogicalType> ordinals;
    private final @Nullable String nullText;
    private final Supplier<Cells> another;

    /** {@code commaIsLikely} is true for files that often have a decimal comma, such as those delimited by semicolons. */
    Cells(FileOptions options, boolean commaIsLikely, LongSupplier line) {
        this.numbers = new Numbers(options.decimalSeparator, commaIsLikely, line);
        this.times = new Times(new Dates(options.dateOrder, line), options.timeZone);
        this.ordinals = new Convention<>(line, type -> "the form of a " + type, "order the rows by one kind of value");
        this.nullText = options.nullText;
        this.another = () -> new Cells(options, commaIsLikely, line);
    }

    /** Returns a reader of the same file that has seen none of its values. */
    Cells fresh() {
        return another.get();
    }

    static String shown(String text) {
        return "'" + (text.length() > MAX_SHOWN ? text.substring(0, MAX_SHOWN) + "..." : text) + "'";
    }

    /** Whether the text is one that people write for a value that they do not have. */
    static boolean mayMeanNull(String text) {
        return text.length() <= LONGEST_MISSING && MISSING.contains(text.toLowerCase(Locale.ROOT));
    }

    /** Throws {@link IllegalArgumentException} with the fix. */
    Datum read(LogicalType type, String text) {
        try {
            return parse(type, text);
        } catch (IllegalArgumentException e) {
            if (type.kind() != LogicalType.Kind.VARCHAR && mayMeanNull(text)) {
                throw new IllegalArgumentException(
                        shown(text) + " is not a " + type + "; if it means NULL, give --null '" + text + "'", e);
            }
            throw e;
        }
    }

    /** Reads a whole number, a date or a timestamp for its order alone. Returns empty for NULL. */
    OptionalLong ordinal(@Nullable String written) {
        String text = written == null ? "" : tidy(written);
        if (text.isEmpty() || text.equals(nullText) || RowFile.NULL_WORDS.contains(text)) {
            return OptionalLong.empty();
        }
        LogicalType type = LogicalType.of(
                Values.isPlainNumber(text, true)
                        ? LogicalType.Kind.BIGINT
                        : Times.hasOffset(text) ? LogicalType.Kind.TIMESTAMPTZ : LogicalType.Kind.TIMESTAMP);
        long order = read(type, text).asLong();
        ordinals.keep(type, text);
        return OptionalLong.of(order);
    }

    private Datum parse(LogicalType type, String text) {
        return switch (type.kind()) {
            case VARCHAR, JSON -> Values.read(type, text, text);
            case BOOLEAN -> Values.read(type, bool(tidy(text)), tidy(text));
            case ARRAY ->
                Datum.parse(type, Values.canonicalArray(type, text, element -> element(type.element(), element)));
            case SMALLINT, INT32, BIGINT, FLOAT, DOUBLE, DECIMAL -> numbers.read(type, tidy(text));
            case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> times.read(type, tidy(text));
            case UUID -> Values.read(type, uuid(tidy(text)), tidy(text));
            case BYTES -> Values.read(type, text.startsWith("0x") ? "\\" + text.substring(1) : text, text);
        };
    }

    /** Commas part the elements, so a number has a decimal point and no grouping. */
    private String element(LogicalType type, String text) {
        return (type.isNumber() ? Numbers.ofPlain(type, tidy(text), text) : parse(type, text)).text(type);
    }

    /** Replaces the no-break spaces and the Unicode minus that spreadsheets write. */
    static String tidy(String text) {
        return text.replace('\u00A0', ' ')
                .replace('\u202F', ' ')
                .replace('\u2009', ' ')
                .replace('\u2212', '-')
                .strip();
    }

    private static String bool(String text) {
        String word = text.toLowerCase(Locale.ROOT);
        return TRUE.contains(word) ? "true" : FALSE.contains(word) ? "false" : text;
    }

    private static String uuid(String text) {
        Matcher parts = UUID_PARTS.matcher(text);
        return parts.matches() ? parts.replaceFirst("$1-$2-$3-$4-$5") : text;
    }
}
