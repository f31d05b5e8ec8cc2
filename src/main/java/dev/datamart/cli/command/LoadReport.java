package dev.datamart.cli.command;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.datamart.api.status.TableWriteStatus;
import dev.datamart.api.status.WriteOperationStatus;
import dev.datamart.cli.console.Terminal;
import dev.datamart.model.EntityId;
import dev.datamart.support.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a load did. A ProxyTable has no operation, and so only {@code rows} and {@code rejected}.
 *
 * @param rows in the file, repeats and bad ones included
 * @param skipped the datasources that are yet to catch up
 * @param repeated whether the cn and the counts are those of an earlier commit with the same id
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record LoadReport(
        String kind,
        String namespace,
        String name,
        long rows,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) long rejected,
        @Nullable String operation,
        @Nullable Long cn,
        @Nullable Long upserted,
        @Nullable Long deleted,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> skipped,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean repeated,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean dryRun) {

    static LoadReport ended(
            EntityId table, String operation, Loader.Loaded loaded, WriteOperationStatus whole, TableWriteStatus own) {
        boolean dryRun = whole.finishedAs(WriteOperationStatus.DRY_RUN);
        return new LoadReport(
                table.kind().label(),
                table.namespace(),
                table.name(),
                loaded.read(),
                loaded.rejected(),
                operation,
                dryRun ? null : whole.cn(),
                own.upserted(),
                own.deleted(),
                whole.skipped(),
                whole.finishedAs(WriteOperationStatus.REPEATED),
                dryRun);
    }

    static LoadReport inserted(EntityId table, Loader.Loaded loaded) {
        return new LoadReport(
                table.kind().label(),
                table.namespace(),
                table.name(),
                loaded.sent(),
                loaded.rejected(),
                null,
                null,
                null,
                null,
                List.of(),
                false,
                false);
    }

    void print(Terminal terminal) {
        terminal.out()
                .println(kind + " " + namespace + "/" + name + ": " + outcome()
                        + (skipped.isEmpty() ? "" : "; yet to catch up: " + String.join(", ", skipped)));
    }

    private String outcome() {
        String counts = upserted + " upserted, " + deleted + " deleted";
        if (repeated) {
            return "nothing was written, since an earlier commit has this id: " + counts + " (cn " + cn + ")";
        }
        String read = Words.count(rows, "row")
                + (operation == null ? " inserted" : " read")
                + (rejected == 0 ? "" : ", " + rejected + " rejected");
        return operation == null
                ? read
                : read + ", " + counts + (dryRun ? " (a dry run: nothing was written)" : " (cn " + cn + ")");
    }
}
