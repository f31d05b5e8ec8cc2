package dev.datamart.engine.s3;

import dev.datamart.plan.Statement;
import dev.datamart.spi.Node;
import dev.datamart.spi.data.ObjectStore;
import dev.datamart.spi.schema.Catalog;
import dev.datamart.spi.schema.Scope;
import dev.datamart.spi.schema.Session;
import dev.datamart.state.TableState;
import java.util.Optional;
import java.util.function.Consumer;

/** Takes no lock. Each call is a change of the manifest of its own, which fails if another process has written the state meanwhile. */
final class S3Session implements Session {
    private final Node node;
    private final ObjectStore store;
    private final String schema;
    private final String table;
    private Optional<TableState> held = Optional.empty();

    S3Session(Node node, ObjectStore store, String schema, String table) {
        this.node = node;
        this.store = store;
        this.schema = schema;
        this.table = table;
    }

    /** Returns the statement that strikes a lost file off the manifest. */
    static String givingUp(String table, Segment segment) {
        return "give up the file " + segment.name() + " of " + table;
    }

    @Override
    public Catalog read() {
        Catalog catalog = node.read(Scope.of(schema, table));
        held = catalog.state(table);
        return catalog;
    }

    @Override
    public Optional<TableState> state(String name) {
        held = node.state(schema, name);
        return held;
    }

    /** A change of columns does not end while a crash has left files that it replaced, which may hold a dropped column. */
    @Override
    public void record(TableState state) {
        if (held.filter(TableState::changing).isPresent() && !state.changing()) {
            manifest().archives().keySet().forEach(name -> change(name, unchanged -> {}));
        }
        manifest().with(state).write();
        held = Optional.of(state);
    }

    @Override
    public void release() {
        manifest().delete();
    }

    @Override
    public void run(Statement step) {
        if (step.action() instanceof S3Dialect.Lay lay) {
            lay(lay);
        } else if (step.action() instanceof S3Dialect.Drop drop) {
            // The table stays in the manifest until its files are gone, so a crash in between leaves it to be dropped
            // again.
            change(drop.table(), change -> change.archive().segments().forEach(change::remove));
            manifest().without(drop.table()).write();
        } else {
            manifest()
                    .archives()
                    .forEach((name, archive) -> archive.segments().stream()
                            .filter(segment -> givingUp(name, segment).equals(step.text()))
                            .forEach(segment -> change(name, change -> change.remove(segment))));
        }
    }

    @Override
    public void commit() {
        // Each call has been durable when it returned.
    }

    @Override
    public void close() {
        // Nothing is held between calls.
    }

    private void lay(S3Dialect.Lay lay) {
        Manifest manifest = manifest();
        Archive next = Optional.ofNullable(manifest.archives().get(lay.table()))
                .map(archive -> archive.reshaped(lay.layout()))
                .orElseGet(() -> Archive.empty(lay.layout()));
        try (ArchiveChange change = new ArchiveChange(manifest, lay.table(), next)) {
            if (lay.rewrites()) {
                next.segments().forEach(segment -> change.rewrite(segment, version -> true));
            }
            change.commit();
        }
    }

    private void change(String name, Consumer<ArchiveChange> edit) {
        try (ArchiveChange change = new ArchiveChange(manifest(), name)) {
            edit.accept(change);
            change.commit();
        }
    }

    private Manifest manifest() {
        Manifest manifest = Manifest.read(store, schema, table);
        TableState.requireHeld(held, manifest.state(), schema + "." + table);
        return manifest;
    }
}
