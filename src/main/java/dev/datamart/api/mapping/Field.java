package dev.datamart.api.mapping;

import dev.datamart.api.validation.Choices;
import dev.datamart.api.validation.Limits;
import dev.datamart.api.validation.Syntax;
import dev.datamart.model.InvalidSpecException;
import dev.datamart.model.type.Values;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A place in a manifest. Reads the value found there, or throws {@link InvalidSpecException} with the path. */
public record Field(String path) {
    public static final Field SPEC = new Field("spec");
    static final Field NAME = new Field("metadata.name");

    public Field child(String name) {
        return new Field(path + "." + name);
    }

    Field at(int index) {
        return new Field(path + "[" + index + "]");
    }

    InvalidSpecException invalid(String problem) {
        return new InvalidSpecException(path, problem);
    }

    public InvalidSpecException invalid(String problem, Throwable cause) {
        return new InvalidSpecException(path, problem, "", cause);
    }

    void check(boolean holds, String problem) {
        if (!holds) {
            throw invalid(problem);
        }
    }

    public <T> T required(@Nullable T value) {
        if (value == null) {
            throw invalid("is required: give it a value");
        }
        return value;
    }

    /** Free text; empty when absent. */
    String text(@Nullable String value, int maxLength) {
        String text = value == null ? "" : value;
        if (text.codePointCount(0, text.length()) > maxLength) {
            throw invalid("is too long: use at most " + maxLength + " characters");
        }
        check(Values.isStorable(text), "holds a NUL or half a surrogate pair, which cannot be stored: remove it");
        return text;
    }

    String name(@Nullable String value, Syntax syntax) {
        String name = text(required(value), syntax.maxLength());
        if (!syntax.accepts(name)) {
            // What is mistaken for an endpoint is often a URL with a password in it.
            throw invalid((syntax == Syntax.ENDPOINT ? "" : "'" + name + "' ") + "is not valid: " + syntax.fix());
        }
        return name;
    }

    String identifier(@Nullable String value) {
        return Syntax.fold(name(value, Syntax.IDENTIFIER));
    }

    /** A name that may need its quotes only if the layout adds no names of its own beside it. */
    String identifier(@Nullable String value, boolean plain) {
        String name = identifier(value);
        check(!name.startsWith("_datamart"), "'" + name + "' is reserved: use another name");
        check(
                !plain || !Syntax.needsQuotes(name),
                "only a ProxyTable and its columns keep a name in quotes: remove them");
        return name;
    }

    String resourceName(@Nullable String value) {
        return name(value, Syntax.RESOURCE_NAME);
    }

    /** The name of a role or a database, in the case it was written in. */
    public String serverName(@Nullable String value) {
        String name = name(value, Syntax.SERVER_NAME);
        check(
                name.getBytes(StandardCharsets.UTF_8).length <= Limits.SERVER_NAME,
                "is too long: use at most " + Limits.SERVER_NAME + " bytes");
        return name;
    }

    /** Runs a parser whose {@link IllegalArgumentException} says what to write. */
    public <T> T parsed(@Nullable String value, int maxLength, Function<String, T> parser) {
        String text = text(required(value), maxLength);
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw invalid(String.valueOf(e.getMessage()), e);
        }
    }

    public <E extends Enum<E>> E choice(@Nullable String value, E byDefault) {
        Class<E> type = byDefault.getDeclaringClass();
        return value == null
                ? byDefault
                : Choices.find(type, text(value, Limits.WORD))
                        .orElseThrow(() -> invalid(
                                "'" + value + "' is not known: use one of " + String.join(", ", Choices.labels(type))));
    }

    int number(@Nullable Long value, int min, int max, int byDefault) {
        if (value == null) {
            return byDefault;
        }
        check(value >= min && value <= max, value + " is out of range: use " + min + " to " + max);
        return value.intValue();
    }

    /** Reads each entry; empty when absent. */
    public <T, R> List<R> list(@Nullable List<T> values, int maxItems, BiFunction<Field, T, R> reader) {
        if (values == null) {
            return List.of();
        }
        check(values.size() <= maxItems, "has " + values.size() + " entries: list at most " + maxItems);
        return IntStream.range(0, values.size())
                .mapToObj(i -> reader.apply(at(i), at(i).required(values.get(i))))
                .toList();
    }

    /** Reads a list of names, none of which may come twice. */
    List<String> names(@Nullable List<String> values, int maxItems, BiFunction<Field, String, String> reader) {
        List<String> names = list(values, maxItems, reader);
        distinct(names, "", Function.identity());
        return names;
    }

    /** Refuses the second of two entries with one key, at the entry's path plus {@code suffix}. Null is no key. */
    <T> void distinct(List<T> entries, String suffix, Function<T, ?> key) {
        Map<Object, Integer> seen = new HashMap<>();
        for (int i = 0; i < entries.size(); i++) {
            Object value = key.apply(entries.get(i));
            Integer first = value == null ? null : seen.putIfAbsent(value, i);
            if (first != null) {
                throw new Field(at(i).path + suffix)
                        .invalid("'" + value + "' repeats " + at(first).path + suffix
                                + ": change or remove one of them");
            }
        }
    }
}
