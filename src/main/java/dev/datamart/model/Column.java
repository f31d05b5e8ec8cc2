package dev.datamart.model;

import dev.datamart.model.type.ArrayText;
import dev.datamart.model.type.Datum;
import dev.datamart.model.type.Dbms;
import dev.datamart.model.type.LogicalType;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A declared column.
 *
 * @param defaultValue in the form of {@link Values}
 * @param description empty when there is none
 * @param renamedFrom its former names
 * @param nativeTypes what it is stored as, where that is not the layout's type for the logical one
 */
public record Column(
        String name,
        LogicalType type,
        boolean nullable,
        @Nullable String defaultValue,
        String description,
        List<String> renamedFrom,
        Map<Dbms, String> nativeTypes,
        ValueRules rules,
        @Nullable DefaultFunction defaultFunction) {
    private static final Pattern PADDED =
            Pattern.compile("(?i)(bpchar|nchar|(national +)?char(acter)?) *(\\( *\\d+ *\\))? *(\\[])?");

    public Column {
        renamedFrom = List.copyOf(renamedFrom);
        nativeTypes = Collections.unmodifiableMap(new TreeMap<>(nativeTypes));
    }

    public static Column of(String name, LogicalType type, boolean nullable) {
        return new Column(name, type, nullable, null, "", List.of(), Map.of(), ValueRules.NONE, null);
    }

    public Optional<String> nativeType(Dbms dbms) {
        return Optional.ofNullable(nativeTypes.get(dbms));
    }

    public boolean isNative(Dbms dbms) {
        return nativeTypes.containsKey(dbms);
    }

    /** Whether it is a {@code char(n)}, whose spaces at the end are no part of a value, on any datasource. */
    public boolean isPadded() {
        String name = nativeTypes.get(Dbms.POSTGRESQL);
        return name != null
                && type.scalar() == LogicalType.Kind.VARCHAR
                && type.array() == name.endsWith("]")
                && PADDED.matcher(name).matches();
    }

    /** Returns a loaded value without any {@link #isPadded padding}. */
    public Datum unpadded(Datum value) {
        if (!(value instanceof Datum.Bytes) || !isPadded()) {
            return value;
        }
        String text = value.text(type);
        UnaryOperator<String> trim = padded -> StringUtils.stripEnd(padded, " ");
        return Datum.parse(type, type.array() ? ArrayText.join(type, ArrayText.split(text), trim) : trim.apply(text));
    }

    public boolean hasDefault() {
        return defaultValue != null || defaultFunction != null;
    }

    /** What a row gets that leaves the column out, in the form of {@link Values}. */
    public @Nullable String defaultAt(Instant now) {
        return defaultFunction == null ? defaultValue : defaultFunction.value(this, now);
    }

    /** What goes by its name, or else by the first of its former names that finds anything. */
    public <T> Optional<T> find(Function<String, Optional<T>> byName) {
        return Stream.concat(Stream.of(name), renamedFrom.stream())
                .flatMap(candidate -> byName.apply(candidate).stream())
                .findFirst();
    }

    public Column withName(String other) {
        return new Column(
                other, type, nullable, defaultValue, description, renamedFrom, nativeTypes, rules, defaultFunction);
    }

    public Column withNullable(boolean other) {
        return new Column(
                name, type, other, defaultValue, description, renamedFrom, nativeTypes, rules, defaultFunction);
    }

    public Column withDefault(@Nullable String value, @Nullable DefaultFunction function) {
        return new Column(name, type, nullable, value, description, renamedFrom, nativeTypes, rules, function);
    }

    public Column withDescription(String other) {
        return new Column(name, type, nullable, defaultValue, other, renamedFrom, nativeTypes, rules, defaultFunction);
    }

    public Column withRenamedFrom(List<String> other) {
        return new Column(name, type, nullable, defaultValue, description, other, nativeTypes, rules, defaultFunction);
    }

    public Column withNativeType(Dbms dbms, String other) {
        Map<Dbms, String> types = new TreeMap<>(nativeTypes);
        types.put(dbms, other);
        return new Column(name, type, nullable, defaultValue, description, renamedFrom, types, rules, defaultFunction);
    }

    public Column withRules(ValueRules other) {
        return new Column(
                name, type, nullable, defaultValue, description, renamedFrom, nativeTypes, other, defaultFunction);
    }
}
