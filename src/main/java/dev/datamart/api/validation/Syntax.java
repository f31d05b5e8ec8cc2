package dev.datamart.api.validation;

import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The forms of names. Each expression reads the same in Java and in the API server. */
public enum Syntax {
    IDENTIFIER(Syntax.IDENTIFIER_FORM, Limits.IDENTIFIER, "start with an ASCII letter, then use letters, digits or _"),
    SCHEMA(
            Syntax.SCHEMA_FORM,
            Limits.IDENTIFIER,
            "start with an ASCII letter, then use letters, digits or _, with no __ and no _ at the end"),
    ALIAS(Syntax.ALIAS_FORM, Limits.RESOURCE_NAME, "use ASCII letters, digits or _"),
    RESOURCE_NAME(
            Syntax.RESOURCE_NAME_FORM,
            Limits.RESOURCE_NAME,
            "give a resource's name: lower-case letters and digits, joined by - or ."),
    KEY(Syntax.KEY_FORM, Limits.RESOURCE_NAME, "use ASCII letters, digits, -, _ or ."),
    KEEPER_PATH(
            Syntax.KEEPER_PATH_FORM,
            Limits.RESOURCE_NAME,
            "write a path such as /clickhouse/tables/{shard}, without a / at the end"),
    DIRECTORY(
            Syntax.DIRECTORY_FORM, Limits.RESOURCE_NAME, "write a path such as marts/prod, without a / at either end"),
    SERVER_NAME(
            Syntax.SERVER_NAME_FORM,
            Limits.SERVER_NAME,
            "give the name as the server has it, without control characters"),
    ENDPOINT(Syntax.ENDPOINT_FORM, Limits.ENDPOINT, "write host or host:port, with a port from 1 to 65535");

    public static final String IDENTIFIER_FORM = "^[A-Za-z][A-Za-z0-9_]*$|^\"[A-Za-z_][A-Za-z0-9_]*\"$";
    public static final String SCHEMA_FORM = "^[A-Za-z](_?[A-Za-z0-9])*$";
    public static final String ALIAS_FORM = "^[A-Za-z0-9_]+$";
    public static final String RESOURCE_NAME_FORM = "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$";
    public static final String KEY_FORM = "^[A-Za-z0-9_.-]+$";
    public static final String KEEPER_PATH_FORM = "^(/[A-Za-z0-9_.{}-]+)+$";
    public static final String DIRECTORY_FORM = "^[A-Za-z0-9_][A-Za-z0-9_.=-]*(/[A-Za-z0-9_][A-Za-z0-9_.=-]*)*$";
    public static final String SERVER_NAME_FORM = "^[^\\x00-\\x1f\\x7f]+$";
    public static final String ENDPOINT_FORM = "^([A-Za-z0-9_.-]+|\\[[0-9A-Fa-f:.]+\\])"
            + "(:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?$";

    private final Pattern form;
    private final int maxLength;
    private final String fix;

    Syntax(String form, int maxLength, String fix) {
        this.form = Pattern.compile(form);
        this.maxLength = maxLength;
        this.fix = fix;
    }

    public boolean accepts(@Nullable String text) {
        return text != null && text.length() <= maxLength && form.matcher(text).matches();
    }

    public int maxLength() {
        return maxLength;
    }

    public String fix() {
        return fix;
    }

    /** As in SQL, a name in double quotes keeps its case. */
    public static String fold(String identifier) {
        return identifier.startsWith("\"") ? identifier.replace("\"", "") : identifier.toLowerCase(Locale.ROOT);
    }

    /** The inverse of {@link #fold}. */
    public static String spell(String name) {
        return needsQuotes(name) ? '"' + name + '"' : name;
    }

    public static boolean needsQuotes(String name) {
        return name.startsWith("_") || !name.equals(name.toLowerCase(Locale.ROOT));
    }

    /** What a table name or an alias defaults to. */
    public static String fromResourceName(String name) {
        return name.replace('-', '_').replace('.', '_');
    }
}
