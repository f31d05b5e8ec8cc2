package dev.datamart.model.type;

import java.util.Locale;
import java.util.regex.Pattern;

/** Whose types a native type is one of. Greenplum has PostgreSQL's. */
public enum Dbms {
    POSTGRESQL("write a type's name, such as uuid, char(2), timestamp(3), inet[] or shop.mood", """
            (double\\ precision | (character|char|bit)\\ varying | interval(\\ (year|month|day|hour|minute|second|to))+
              | (%1$s\\.)?%1$s)
            (\\ ?\\(\\ ?\\w+\\ ?(,\\ ?-?\\w+\\ ?)?\\))? (\\ with(out)?\\ time\\ zone)? (\\[])?""".formatted(
                    "([a-z_]\\w* | \"[\\w\\ -]+\")")),
    CLICKHOUSE(
            "write a type's name, such as UUID, LowCardinality(String) or Enum8('a' = 1)",
            "[a-z]\\w* (\\( ([\\w\\ ,=()-] | '([^'\\\\\\p{Cntrl}] | \\\\['\\\\])*+')*+)?"),
    TARANTOOL("write unsigned or uuid", "unsigned | uuid");

    private final String fix;
    private final Pattern form;

    Dbms(String fix, String form) {
        this.fix = fix;
        this.form = Pattern.compile(form, Pattern.COMMENTS | Pattern.CASE_INSENSITIVE);
    }

    /** Its key in a column's {@code nativeType}. */
    public String key() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Returns text that a statement can only read as the name of a type, or throws {@link IllegalArgumentException}. */
    public String typeName(String text) {
        String name = text.strip();
        if (!form.matcher(name).matches() || (this == CLICKHOUSE && !closesLast(name))) {
            throw new IllegalArgumentException("'" + text + "' is not valid: " + fix);
        }
        return name;
    }

    /** Whether the first parenthesis, if there is one, is closed by the last character, with no comment between. */
    private static boolean closesLast(String name) {
        String code = name.replaceAll("'([^'\\\\]|\\\\.)*+'", "''");
        int depth = 0;
        for (int i = 0; i < code.length(); i++) {
            depth += code.charAt(i) == '(' ? 1 : code.charAt(i) == ')' ? -1 : 0;
            if (depth == 0 && code.charAt(i) == ')' && i < code.length() - 1) {
                return false;
            }
        }
        return depth == 0 && !code.contains("--");
    }
}
