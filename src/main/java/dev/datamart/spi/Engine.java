package dev.datamart.spi;

import dev.datamart.spi.data.Draft;
import dev.datamart.spi.data.HistoryStore;
import dev.datamart.spi.data.KeyEraser;
import dev.datamart.spi.data.ObjectStore;
import dev.datamart.spi.data.ProxyWriter;
import dev.datamart.spi.data.QuerySource;
import dev.datamart.spi.data.QueryStore;
import dev.datamart.spi.data.TableStore;
import dev.datamart.spi.schema.Dialect;
import dev.datamart.state.Fence;
import java.util.List;
import java.util.Optional;

/** A {@link Backend} that holds tables, or only cold ones. The roles that a DBMS may lack are optional. */
public interface Engine extends Backend {
    /** Returns the dialect for the version that the last probe found, or else the newest. One version gives equal dialects. */
    Dialect dialect();

    /** The servers that each have a catalog of their own. */
    @Override
    List<Node> nodes();

    TableStore table(Fence fence);

    Draft draft(Fence fence);

    HistoryStore history();

    default KeyEraser eraser(Fence fence) {
        return KeyEraser.of(table(fence));
    }

    /** Returns empty for a DBMS, which holds no files. */
    default Optional<ObjectStore> objects() {
        return Optional.empty();
    }

    /** Returns empty for a DBMS whose layout refuses a ProxyTable. */
    default Optional<ProxyWriter> proxy(Fence fence) {
        return Optional.empty();
    }

    /** Returns empty for a DBMS that cannot be a materialized view's source. */
    default Optional<QueryStore> queries() {
        return Optional.empty();
    }

    /** Returns empty for a DBMS without SQL. */
    default Optional<QuerySource> querySource() {
        return Optional.empty();
    }
}
