package dev.datamart.model.physical;

import dev.datamart.model.Digest;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A view, function or index beside the layout, which holds no rows. It is in no plan and no bookkeeping, so a release can bring or
 * improve one without an approval. The operator knows its own by their comment, and leaves the name to any table that wants it.
 *
 * @param table the entity's that it serves
 * @param name within the schema. A function's ends in its argument types, since it does not compete with tables.
 * @param digest of the statements that made it
 * @param statements for a desired helper, those that make it, with its grants; for a found one, those that remove it
 * @param online those that make it beside the writers of a table that has rows; empty if the others will do
 */
public record Helper(String table, String name, String digest, List<String> statements, List<String> online) {
    /** Starts the comment. The catalog queries spell it too. */
    private static final String MARK = "datamart helper of ";

    private static final Pattern COMMENT = Pattern.compile(MARK + "(\\S+) (\\p{XDigit}+)");

    public Helper {
        statements = List.copyOf(statements);
        online = List.copyOf(online);
    }

    /** The statements must give the object the comment that they are passed, and must fail if the name is taken. */
    public static Helper desired(String table, String name, Function<String, List<String>> statements) {
        String digest = Digest.hex(String.join("\n", statements.apply("")), 16);
        return new Helper(table, name, digest, statements.apply(MARK + table + " " + digest), List.of());
    }

    /** One that is made by a plan or with another helper. It has no statements to take a digest of, so any will do. */
    public static Helper madeElsewhere(String table, String name, List<String> statements) {
        return new Helper(table, name, "0", statements, List.of());
    }

    /** Whether a view with this comment would pass for a helper. */
    static boolean isMark(String comment) {
        return comment.startsWith(MARK);
    }

    public String comment() {
        return MARK + table + " " + digest;
    }

    public Helper with(List<String> others) {
        return new Helper(table, name, digest, others, online);
    }

    public Helper online(Function<String, List<String>> others) {
        return new Helper(table, name, digest, statements, others.apply(comment()));
    }

    /** Empty if the comment is not a helper's. */
    public static Optional<Helper> found(String name, String comment, List<String> removal) {
        Matcher parts = COMMENT.matcher(comment);
        return parts.matches()
                ? Optional.of(new Helper(parts.group(1), name, parts.group(2), removal, List.of()))
                : Optional.empty();
    }

    /** A fault in one of the entity's objects, shown as a found helper that nobody wants. Its removal is the correction. */
    public static Helper correction(String table, String name, List<String> statements) {
        return new Helper(table, name, "", statements, List.of());
    }

    public boolean isCorrection() {
        return digest.isEmpty();
    }

    public boolean isSame(Helper other) {
        return name.equals(other.name) && digest.equals(other.digest);
    }
}
