package dev.datamart.spi.data;

import dev.datamart.data.Cutoff;
import dev.datamart.data.Receiver;
import dev.datamart.data.RowVersion;
import dev.datamart.data.Sink;
import dev.datamart.model.Entity;
import dev.datamart.state.Fence;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/**
 * The closed versions of one datasource, on all its nodes: those in the entity's own tables, and those in cold tables. A current
 * version is never touched. Fencing is as in {@link TableStore}.
 */
public interface HistoryStore {
    /** In place of a {@code coldTable}, the entity's own tables. */
    String HOT = "";

    /** One pass over the versions within a cutoff. It remembers its place, so that its work is linear in the rows. */
    interface Batches {
        /**
         * Removes about {@code limit} more versions in one short transaction, and returns how many; empty when none is left.
         * Columns may have changed since the last call, so it takes them from these fences.
         *
         * @param destination of the table that gets the versions, and otherwise the same as {@code source}
         */
        OptionalLong next(Fence source, Fence destination, int limit);
    }

    /** What has a batch before it is deleted. */
    interface Keeper {
        Keeper NOBODY = batch -> {};

        /** Returns once the versions are durable elsewhere, or throws. It reads them at most once. */
        void keep(Consumer<Receiver<RowVersion>> batch);
    }

    /** The way into a cold table, for one pass. */
    interface Inlet {
        /**
         * Takes closed versions, and leaves out those that the table has already. It refuses one that the table has with other
         * content. The source of a batch that was finished must have deleted it before the next is opened.
         */
        Sink<RowVersion> open(Fence fence);
    }

    /** Reads only the entity's id, schema and table. It may read all of the table, and needs no fence. */
    long count(Entity entity, String coldTable, Cutoff cutoff);

    /** The largest {@code sys_to} within the cutoff. It reads no table in full where the layout has an index for it. */
    OptionalLong newest(Entity entity, String coldTable, Cutoff cutoff);

    /** Deletes exactly the versions that the keeper has been offered. One with more than its declared columns cannot be read by it. */
    Batches remove(String coldTable, Cutoff cutoff, Keeper keeper);

    /** Returns a pass that moves the versions to a store of the same DBMS without decoding them, if there is such a way. */
    default Optional<Batches> moveDirectly(String coldTable, Cutoff cutoff, HistoryStore destination, String target) {
        return Optional.empty();
    }

    /** Returns empty for a DBMS without cold tables. */
    default Optional<ColdTable> cold(String coldTable) {
        return Optional.empty();
    }

    /** One cold table. */
    interface ColdTable {
        /** Streams the versions within the cutoff. It misses none that stays in the table meanwhile, and may repeat some. Needs no fence. */
        void read(Entity entity, Cutoff cutoff, Receiver<RowVersion> versions);

        /** Returns the smallest {@code sys_to}. */
        OptionalLong oldest(Entity entity);

        Inlet inlet();

        /** Where a batch is more than one transaction: removes the spare copies that a crash has left. No task may be at work. */
        default void tidy(Fence fence) {}
    }
}
