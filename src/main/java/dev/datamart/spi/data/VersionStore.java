package dev.datamart.spi.data;

import dev.datamart.data.Checksum;
import dev.datamart.data.CnRange;
import dev.datamart.data.Cutoff;
import dev.datamart.data.Receiver;
import dev.datamart.data.RowChange;
import dev.datamart.data.RowValues;
import dev.datamart.data.RowVersion;
import dev.datamart.data.Sink;
import dev.datamart.data.VersionSums;
import dev.datamart.model.RowScope;
import dev.datamart.model.Shape;
import dev.datamart.state.Fence;
import dev.datamart.state.Operation;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;

/**
 * The versions of a table: what operations add to, and what backfills and checks read.
 */
public interface VersionStore {

    /**
     * Closes the current versions of the staged keys at {@code cn - 1}, and gives the upserts new ones. Where the DBMS can,
     * one transaction does that for all the batches, and records the cn as their states' last. It fails, rather than
     * apply nothing, if what was staged is gone.
     *
     * @param batches of one commit, for any tables of this schema and datasource, in the order in which to lock them
     */
    void apply(List<StagedBatch> batches);

    /**
     * For a DBMS whose readers go by the recorded cn: records it for all these applied batches at once, on each node. The
     * caller records it afterwards wherever it is still missing.
     */
    default void publish(List<StagedBatch> batches) {}

    /** Whether {@link #refresh} would do nothing. It may read the table, writes nothing, and needs no lock. */
    default boolean isFresh() {
        return true;
    }

    /**
     * For a DBMS that derives tables from the versions: makes those show the recorded cn, whatever was lost, changed in bulk or
     * left by a crash. The caller holds the entity's lock, the datasource is filled, and no commit is past its commit point.
     */
    default void refresh() {}

    /**
     * Deletes every version of an erasure's staged keys for good, from all cold tables in this datasource, and from the entity's
     * own tables if {@code hot}. It fails, rather than erase nothing, if what was staged is gone. No statistics that SQL can select keep their values.
     */
    void erase(Operation operation, boolean hot);

    /** Streams a row with the key of each version that {@link #erase} would delete. It may repeat keys, and give others too. */
    default void findStaged(Operation operation, boolean hot, Consumer<RowValues> rows) {
        scanAll(hot, rows);
    }

    /** Streams the versions of all cold tables in this datasource, and of the entity's own tables if {@code hot}. Needs no fence. */
    default void scanAll(boolean hot, Consumer<RowValues> rows) {
        if (hot) {
            scan(Receiver.of(rows::accept));
        }
    }

    /**
     * For a DBMS whose partitions outlast their rows: drops those that hold none, and records the others so that their loss shows.
     * One that is in use is left for the next call. No operation may be between its validation and its apply.
     */
    default void tidyPartitions() {}

    /** Streams every version, with those in {@link Fence#ownColdTable}. Needs no fence. */
    void scan(Receiver<RowVersion> versions);

    /** Streams those of {@link #scan}'s versions whose {@code sys_to} is within the cutoff. */
    default void scan(Cutoff cutoff, Receiver<RowVersion> versions) {
        scan(versions.only(version -> cutoff.contains(version.to())));
    }

    /**
     * Streams the changes of the commits with {@code after < cn <= upTo}, by cn and with old values before new ones, from the
     * versions that {@link #scan} would give. A closed version counts as updated if the commit opened another for its key, and
     * otherwise as deleted, whatever closed it: in a copy with a new key those differ. Only for a kind that keeps history. Needs no fence.
     */
    void changes(long after, long upTo, Consumer<RowChange> changes);

    /**
     * Streams those of {@link #scan}'s versions that the commits of a range opened or closed, as they are stored now. Where the DBMS
     * has indexes on the cns, the cost follows the range. Needs no fence.
     *
     * <p>Versions that were opened before the range come first. The order is the same each time, except that a version which has
     * been closed since may come later.
     *
     * @param skip how many to leave out at the start. The extent still counts them.
     */
    void scan(CnRange range, long skip, Receiver<RowVersion> versions);

    /**
     * Adds the versions that are missing, and closes those that are still current here, telling them apart by key and {@code
     * sys_from}. A closed version is never opened again, so a repeat changes nothing. Each version is given once.
     */
    Sink<RowVersion> merge();

    /** As {@link #merge}, but faster where the DBMS can use the promise that none of the versions is here yet. */
    default Sink<RowVersion> append() {
        return merge();
    }

    /** Removes all versions but the cooled ones. */
    void clear();

    /**
     * Readies versions that were merged in bulk for their first readers. Fails as {@code LOCK_TIMEOUT} while a transaction that began
     * before the state was last written could still miss some of them.
     */
    default void prepareForReaders() {}

    /** For a DBMS that answers questions about past times: the latest time that any of its nodes shows, in microseconds. */
    default OptionalLong clock() {
        return OptionalLong.empty();
    }

    /** Counts the current versions. */
    default long currentRows() {
        return currentRows(RowScope.ALL);
    }

    /** Counts those in a scope. Given an index or partitions, the cost follows the scope. */
    long currentRows(RowScope scope);

    /**
     * Sums up the current versions, and the closed ones with {@code sys_to >= from} that {@link #scan} would give. A DBMS may do that
     * itself for a {@link Checksum#isPortable portable} shape. Throws {@link BadBatchException} for a stored value that cannot be read.
     */
    default VersionSums sums(Shape shape, long from) {
        return VersionSums.of(this::scan, shape, from);
    }
}
