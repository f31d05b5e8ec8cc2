package dev.datamart.model.type;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.datamart.model.type.LogicalType.Kind;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Arrays as text. The canonical form is compact JSON, in which decimals are strings so that no reader rounds them. Also
 * read are PostgreSQL's {@code {a,"b c",NULL}}, and {@code ['a', None]} as Python and ClickHouse print it.
 */
public final class ArrayText {
    /** Bounds the heap that one array takes while its elements are apart. */
    public static final int MAX_ELEMENTS = 100_000;

    private static final String ESCAPES = "\"'\\/bfnrt";
    private static final String ESCAPED = "\"'\\/\b\f\n\r\t";

    private final String text;
    private final boolean braces;
    private int at = 1;

    private ArrayText(String text) {
        this.text = text;
        this.braces = text.startsWith("{");
    }

    /** The elements as they are written, null for NULL. Throws {@link IllegalArgumentException} for what is no array. */
    public static List<@Nullable String> split(String written) {
        String text = written.strip();
        if (!(text.startsWith("[") && text.endsWith("]")) && !(text.startsWith("{") && text.endsWith("}"))) {
            throw new IllegalArgumentException("no brackets");
        }
        return new ArrayText(text).elements();
    }

    /** Takes a function that gives an element's canonical text, or throws {@link IllegalArgumentException}. */
    public static String join(LogicalType type, List<@Nullable String> elements, UnaryOperator<String> canonical) {
        LogicalType element = type.element();
        boolean bare = element.kind() == Kind.BOOLEAN || (element.isNumber() && element.kind() != Kind.DECIMAL);
        requireFew(elements.size());
        StringBuilder json = new StringBuilder("[");
        for (int i = 0; i < elements.size(); i++) {
            String value = elements.get(i);
            json.append(i == 0 ? "" : ",");
            try {
                if (value == null || bare) {
                    json.append(value == null ? "null" : canonical.apply(value));
                } else {
                    JsonStringEncoder.getInstance().quoteAsString(canonical.apply(value), json.append('"'));
                    json.append('"');
                }
            } catch (IllegalArgumentException e) {
                throw new Values.Flaw("in element " + (i + 1) + ", " + e.getMessage());
            }
        }
        return json.append(']').toString();
    }

    /** The elements of a canonical value. */
    public static List<@Nullable Datum> elements(LogicalType type, Datum array) {
        List<@Nullable Datum> elements = new ArrayList<>();
        split(array.text(type)).forEach(text -> elements.add(text == null ? null : Datum.parse(type.element(), text)));
        return elements;
    }

    /** A canonical value as PostgreSQL takes it. */
    public static String inBraces(String canonical) {
        return split(canonical).stream()
                .map(text ->
                        text == null ? "NULL" : '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"')
                .collect(joining(",", "{", "}"));
    }

    private static void requireFew(int elements) {
        if (elements > MAX_ELEMENTS) {
            throw new Values.Flaw("write at most " + MAX_ELEMENTS + " elements");
        }
    }

    private List<@Nullable String> elements() {
        List<@Nullable String> elements = new ArrayList<>();
        skipSpaces();
        while (hasMore()) {
            if (!elements.isEmpty() && take() != ',') {
                throw new Values.Flaw("put commas between the elements");
            }
            skipSpaces();
            char first = text.charAt(at);
            elements.add(first == '"' || (first == '\'' && !braces) ? quoted(take()) : unquoted());
            requireFew(elements.size());
            skipSpaces();
        }
        return elements;
    }

    private @Nullable String unquoted() {
        int start = at;
        while (hasMore() && text.charAt(at) != ',') {
            char next = take();
            if ((braces ? "{}" : "{}[]").indexOf(next) >= 0) {
                throw new Values.Flaw("an array has one dimension, and an element with brackets needs quotes");
            }
            if (next == '"' || next == '\\') {
                throw new Values.Flaw("an element with a quote or a backslash needs quotes, and escapes within them");
            }
        }
        String word = text.substring(start, at).replaceFirst("(?<![ \\t\\r\\n])[ \\t\\r\\n]++\\z", "");
        if (word.isEmpty()) {
            throw new Values.Flaw("an element is missing beside a comma; write null, or \"\" for empty text");
        }
        return word.equalsIgnoreCase("null") || (word.equals("None") && !braces) ? null : word;
    }

    private String quoted(char quote) {
        StringBuilder value = new StringBuilder();
        for (char next = take(); next != quote; next = take()) {
            value.append(next == '\\' ? escaped(take()) : next);
        }
        return value.toString();
    }

    private char escaped(char letter) {
        if (braces) {
            return letter;
        }
        if (letter == 'u') {
            return (char) HexFormat.fromHexDigits("" + take() + take() + take() + take());
        }
        if (ESCAPES.indexOf(letter) < 0) {
            throw new Values.Flaw("\\" + letter + " is no escape; write a backslash twice");
        }
        return ESCAPED.charAt(ESCAPES.indexOf(letter));
    }

    private boolean hasMore() {
        return at < text.length() - 1;
    }

    private char take() {
        if (!hasMore()) {
            throw new Values.Flaw("a quote is not closed");
        }
        return text.charAt(at++);
    }

    private void skipSpaces() {
        while (hasMore() && " \t\r\n".indexOf(text.charAt(at)) >= 0) {
            at++;
        }
    }
}
