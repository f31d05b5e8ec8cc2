package dev.datamart.schema.reconcile;

import dev.datamart.data.Destination;
import dev.datamart.data.Receiver;
import dev.datamart.data.RowVersion;
import dev.datamart.data.Sink;
import dev.datamart.data.Transfer;
import dev.datamart.error.BadBatchException;
import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Reason;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.TableReplica;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Streams every version of one copy of a table into others. */
final class VersionCopy {
    private VersionCopy() {}

    static void run(
            TableContext context,
            TableReplica donor,
            List<TableReplica> targets,
            Function<TableReplica, Sink<RowVersion>> open) {
        run(context, donor, versions -> donor.run(store -> store.versions().scan(versions)), targets, open);
    }

    /** Takes what reads the donor. */
    static void run(
            TableContext context,
            TableReplica donor,
            Consumer<Receiver<RowVersion>> scan,
            List<TableReplica> targets,
            Function<TableReplica, Sink<RowVersion>> open) {
        List<Destination<RowVersion>> destinations = targets.stream()
                .map(target -> target.<RowVersion>destination(unused -> open.apply(target))
                        .refusing(unfit -> blocked(target, "it cannot hold the table's rows: ", unfit)))
                .toList();
        try (Transfer<RowVersion> transfer =
                new Transfer<>("Copying the rows and their history to", destinations, context.progress())) {
            scan.accept(transfer);
            transfer.finish();
        } catch (BadBatchException unfit) {
            throw blocked(donor, "its rows cannot be copied: ", unfit);
        }
    }

    private static BlockedException blocked(TableReplica replica, String why, BadBatchException unfit) {
        return new BlockedException(new Problem(replica.name(), Reason.UNSUPPORTED_CHANGE, why + unfit.getMessage()));
    }
}
