package dev.datamart.engine.s3;

import dev.datamart.data.VersionSet;
import dev.datamart.error.EngineException;
import dev.datamart.spi.Engine;
import dev.datamart.spi.Node;
import dev.datamart.spi.Server;
import dev.datamart.spi.data.Draft;
import dev.datamart.spi.data.HistoryStore;
import dev.datamart.spi.data.KeyEraser;
import dev.datamart.spi.data.ObjectStore;
import dev.datamart.spi.data.TableStore;
import dev.datamart.spi.schema.Dialect;
import dev.datamart.state.Fence;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** An object store as a datasource. Its layout refuses an entity's own tables, so nothing asks for their rows. */
final class S3Engine implements Engine {
    private final ObjectStore store;
    private final Node node;
    private final Runnable hangUp;
    private final Map<S3Eraser.Staging, VersionSet> erasing = new ConcurrentHashMap<>();

    S3Engine(Server server, ObjectStore store, Runnable hangUp) {
        this.store = store;
        this.node = new S3Node(server, store);
        this.hangUp = hangUp;
    }

    @Override
    public Dialect dialect() {
        return new S3Dialect();
    }

    @Override
    public List<Node> nodes() {
        return List.of(node);
    }

    @Override
    public TableStore table(Fence fence) {
        throw onlyCold();
    }

    @Override
    public Draft draft(Fence fence) {
        throw onlyCold();
    }

    @Override
    public HistoryStore history() {
        return new S3History(store);
    }

    @Override
    public KeyEraser eraser(Fence fence) {
        return new S3Eraser(store, fence, erasing);
    }

    @Override
    public Optional<ObjectStore> objects() {
        return Optional.of(store);
    }

    @Override
    public void close() {
        hangUp.run();
    }

    private static EngineException onlyCold() {
        return new EngineException(EngineException.Kind.REJECTED, S3Dialect.ONLY_COLD);
    }
}
