package dev.datamart.engine.postgres.ddl;

import dev.datamart.engine.postgres.client.Sql;
import dev.datamart.plan.Attachment;
import dev.datamart.plan.Migration;
import dev.datamart.plan.Statement;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;

/** The statements of {@code attachments.sql} that set again what an edit resets. */
final class Restorations {
    private Restorations() {}

    /** Leaves out each column for which {@code newName} gives nothing. */
    static List<Statement> after(
            Migration migration, String object, Attachment.Edit edit, Function<String, Optional<String>> newName) {
        return migration
                .attachments()
                .of(object, edit, Attachment.Effect.NEEDS_STATEMENT)
                .flatMap(attachment -> (attachment.column().isEmpty()
                                ? Optional.of(attachment.text())
                                : newName.apply(attachment.column()).map(name -> named(attachment.text(), name)))
                        .stream())
                .map(Statement::of)
                .toList();
    }

    /** A placeholder comes before the first literal. So a statement may have none, and users' text is never taken for one. */
    private static String named(String statement, String column) {
        return statement.replaceFirst("^([^']*?)\\{column}", "$1" + Matcher.quoteReplacement(Sql.name(column)));
    }
}
