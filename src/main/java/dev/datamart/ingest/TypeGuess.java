package dev.datamart.ingest;

import dev.datamart.ingest.SourceRecord.Form;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.LogicalType.Kind;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the type that holds every value of one field and loses nothing of any. Text always does. */
final class TypeGuess {
    /** Other words that a load takes for a boolean, such as NO and F, are too often codes. */
    private static final Pattern BOOLEAN = Pattern.compile("(?i:true|false)|[tf]");

    private static final Pattern UUID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    /** Each refusal that an option would lift ends in such advice. */
    private static final String ADVICE = "give --";

    private static final int FEW = 5;

    /** What the values may all be, the likeliest first. */
    private enum Sort {
        BOOLEAN,
        NUMBER,
        DATED,
        TIME,
        UUID
    }

    private final String name;
    private final Cells cells;
    private final FileOptions options;
    private final NumberGuess numbers;
    private final Set<Sort> possible = EnumSet.allOf(Sort.class);
    /** For a sort that is possible only with an option, the first value that needs it. */
    private final Map<Sort, String> doubts = new EnumMap<>(Sort.class);

    /** The values that do not fit a sort. It stays possible while they are few, so that they can be named. */
    private final Map<Sort, List<String>> misfits = new EnumMap<>(Sort.class);

    private Kind dated = Kind.DATE;
    private long values;
    private boolean nested;

    /** The cells must be this field's own, since a text that only looks like a number must not settle how others are read. */
    TypeGuess(String name, Cells cells, FileOptions options) {
        this.name = name;
        this.cells = cells;
        this.options = options;
        this.numbers = new NumberGuess(cells, options.decimalSeparator != null);
    }

    void see(@Nullable String written, Form form, long line) {
        nested |= form == Form.NESTED;
        if (written == null || nested || possible.isEmpty() || isNull(written, form)) {
            return;
        }
        String text = Cells.tidy(written);
        if (Cells.mayMeanNull(text)) {
            possible.forEach(sort -> doubts.computeIfAbsent(
                    sort, any -> Cells.shown(text) + " may mean NULL; if so, give --null '" + text + "'"));
            return;
        }
        values++;
        possible.removeIf(sort -> {
            if (!mayFit(sort, text, form)) {
                misfits.computeIfAbsent(sort, any -> new ArrayList<>()).add(Cells.shown(text) + " at line " + line);
            }
            return misfits.getOrDefault(sort, List.of()).size() > FEW;
        });
    }

    Survey.Finding finding() {
        LogicalType text = LogicalType.of(Kind.VARCHAR);
        if (nested) {
            return new Survey.Finding(name, LogicalType.of(Kind.JSON), Optional.empty());
        }
        if (values == 0) {
            return new Survey.Finding(name, text, Optional.of("it has no value to go by"));
        }
        return possible.stream()
                .filter(sort -> !misfits.containsKey(sort))
                .findFirst()
                .map(sort -> new Survey.Finding(
                        name, type(sort).filter(any -> doubt(sort).isEmpty()).orElse(text), doubt(sort)))
                .orElseGet(() -> new Survey.Finding(name, text, outlier()));
    }

    private Optional<String> doubt(Sort sort) {
        return Optional.ofNullable(doubts.get(sort)).or(() -> sort == Sort.NUMBER ? numbers.doubt() : Optional.empty());
    }

    /** A few values that alone make a column text are often mistakes, such as a row of totals. */
    private Optional<String> outlier() {
        return possible.stream()
                .map(sort -> misfits.getOrDefault(sort, List.of()))
                .filter(few -> 2L * few.size() < values)
                .findFirst()
                .map(few -> few.get(0) + " is unlike most of its values");
    }

    /** Returns whether the value fits, if need be with an option. */
    private boolean mayFit(Sort sort, String text, Form form) {
        try {
            return fits(sort, text, form);
        } catch (IllegalArgumentException refused) {
            String problem = String.valueOf(refused.getMessage());
            doubts.putIfAbsent(sort, problem);
            return problem.contains(ADVICE);
        }
    }

    private boolean isNull(String written, Form form) {
        String bare = written.strip();
        return bare.isEmpty()
                || bare.equals(options.nullText)
                || (options.nullText == null && form == Form.TEXT && RowFile.NULL_WORDS.contains(bare));
    }

    /** Throws {@link IllegalArgumentException} as a load would. What JSON has in quotes is no number and no boolean. */
    private boolean fits(Sort sort, String text, Form form) {
        return switch (sort) {
            case BOOLEAN -> form != Form.STRING && BOOLEAN.matcher(text).matches();
            case NUMBER -> form != Form.STRING && numbers.add(text, form == Form.BARE);
            case DATED -> form != Form.BARE && isDated(text);
            case TIME -> text.contains(":") && cells.read(LogicalType.of(Kind.TIME), text) != null;
            case UUID -> UUID.matcher(text).matches();
        };
    }

    private boolean isDated(String text) {
        Kind kind = !text.contains(":") ? Kind.DATE : Times.hasOffset(text) ? Kind.TIMESTAMPTZ : Kind.TIMESTAMP;
        if (kind != Kind.DATE && dated != Kind.TIMESTAMPTZ) {
            dated = kind;
        }
        return cells.read(LogicalType.of(kind), text) != null;
    }

    private Optional<LogicalType> type(Sort sort) {
        return switch (sort) {
            case BOOLEAN -> Optional.of(LogicalType.of(Kind.BOOLEAN));
            case NUMBER -> numbers.type();
            case DATED -> Optional.of(LogicalType.of(dated));
            case TIME -> Optional.of(LogicalType.of(Kind.TIME));
            case UUID -> Optional.of(LogicalType.of(Kind.UUID));
        };
    }
}
