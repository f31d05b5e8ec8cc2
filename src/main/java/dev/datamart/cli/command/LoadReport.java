package dev.datamart.cli.command;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.datamart.api.status.TableWriteStatus;
import dev.datamart.cli.console.Terminal;
import dev.datamart.model.EntityId;
import dev.datamart.support.Words;
import org.jspecify.annotations.Nullable;

/**
 * What a load did. A ProxyTable has no operation, and so only {@code rows}.
 *
 * @param rows in the file, repeats included
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record LoadReport(
        String kind,
        String namespace,
        String name,
        long rows,
        @Nullable String operation,
        @Nullable Long cn,
        @Nullable Long upserted,
        @Nullable Long deleted) {
    static LoadReport committed(
            EntityId table, String operation, long rows, @Nullable Long cn, TableWriteStatus status) {
        return new LoadReport(
                table.kind().label(),
                table.namespace(),
                table.name(),
                rows,
                operation,
                cn,
                status.upserted(),
                status.deleted());
    }

    static LoadReport inserted(EntityId table, long rows) {
        return new LoadReport(table.kind().label(), table.namespace(), table.name(), rows, null, null, null, null);
    }

    void print(Terminal terminal) {
        terminal.out()
                .println(kind + " " + namespace + "/" + name + ": " + Words.count(rows, "row") + " "
                        + (operation == null
                                ? "inserted"
                                : "read, " + upserted + " upserted, " + deleted + " deleted (cn " + cn + ")"));
    }
}
