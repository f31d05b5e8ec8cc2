package dev.datamart.engine.s3;

import dev.datamart.data.Cutoff;
import dev.datamart.model.Shape;
import dev.datamart.model.physical.PhysicalTable;
import dev.datamart.model.physical.Structure;
import dev.datamart.model.physical.TableSize;
import dev.datamart.model.type.Datum;
import dev.datamart.plan.Conversion;
import dev.datamart.plan.Probe;
import dev.datamart.spi.Node;
import dev.datamart.spi.Server;
import dev.datamart.spi.connect.ServerInfo;
import dev.datamart.spi.data.ObjectStore;
import dev.datamart.spi.schema.Catalog;
import dev.datamart.spi.schema.Loss;
import dev.datamart.spi.schema.Scope;
import dev.datamart.spi.schema.Session;
import dev.datamart.state.TableState;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The catalog of a bucket, which is its manifests. */
record S3Node(Server server, ObjectStore store) implements Node {
    private static final Cutoff ALL = Cutoff.since(Long.MIN_VALUE);

    @Override
    public String name() {
        return server.name();
    }

    @Override
    public ServerInfo probe() {
        return server.probe();
    }

    @Override
    public ServerInfo probeAsClient() {
        return server.probeAsClient();
    }

    @Override
    public Catalog read(Scope scope) {
        List<PhysicalTable> tables = new ArrayList<>();
        List<TableState> states = new ArrayList<>();
        List<Loss> losses = new ArrayList<>();
        for (Manifest manifest : manifests(scope)) {
            manifest.state().ifPresent(states::add);
            manifest.archives().forEach((name, archive) -> {
                tables.add(S3Dialect.table(name, archive.shape()));
                losses.addAll(losses(manifest, name));
            });
        }
        return new Catalog(
                new Structure(tables, List.of(), List.of()), states, List.of(), List.of(), List.of(), losses);
    }

    @Override
    public Optional<TableState> state(String schema, String table) {
        return Manifest.read(store, schema, table).state();
    }

    private List<Manifest> manifests(Scope scope) {
        String directory = Manifest.directory(scope.schema());
        return store.list(directory + scope.root()).stream()
                .map(entry -> entry.key().substring(directory.length()))
                .filter(name -> name.endsWith(Manifest.SUFFIX))
                .map(name -> name.substring(0, name.length() - Manifest.SUFFIX.length()))
                .filter(scope::covers)
                .map(table -> Manifest.read(store, scope.schema(), table))
                .toList();
    }

    /** Finds the files that are missing or have another size. One that was replaced while they were listed is no loss. */
    private List<Loss> losses(Manifest manifest, String table) {
        Set<ObjectStore.Entry> present = Set.copyOf(store.list(manifest.key(table, "")));
        manifest.requireCurrent(
                table,
                manifest.archive(table).generation(),
                present.stream().map(ObjectStore.Entry::key).toList());
        List<Segment> lost = new ArrayList<>(manifest.archive(table).segments());
        lost.removeIf(segment ->
                present.contains(new ObjectStore.Entry(manifest.key(table, segment.name()), segment.bytes())));
        if (!lost.isEmpty()) {
            lost.retainAll(Optional.ofNullable(manifest.reread().archives().get(table))
                    .map(Archive::segments)
                    .orElse(List.of()));
        }
        return lost.stream()
                .map(segment -> new Loss(
                        table,
                        "the file " + store.url(manifest.key(table, segment.name())),
                        List.of(S3Session.givingUp(table, segment)),
                        segment.newest() + 1))
                .toList();
    }

    @Override
    public Optional<List<String>> overlappingKey(String schema, String table, List<String> key) {
        return Optional.empty();
    }

    @Override
    public TableSize size(String schema, String main, List<String> tables) {
        TableSize size = new TableSize(0, 0);
        for (String table : tables) {
            for (Segment segment : reader(schema, table).archive().segments()) {
                size = size.plus(new TableSize(table.equals(main) ? segment.rows() : 0, segment.bytes()));
            }
        }
        return size;
    }

    /** The other probes ask about current rows or native types, and a cold file has neither. */
    @Override
    public boolean finds(String schema, Probe probe) {
        if (probe instanceof Probe.AnyNull nulls) {
            return count(schema, nulls) > 0;
        }
        if (probe instanceof Probe.AnyMisfit misfit) {
            return count(
                            schema,
                            misfit.table(),
                            misfit.column(),
                            value -> value != null && !fits(value, misfit.conversion()))
                    > 0;
        }
        return probe instanceof Probe.AnyRow
                && !reader(schema, probe.table()).archive().segments().isEmpty();
    }

    @Override
    public long count(String schema, Probe.AnyNull nulls) {
        return count(schema, nulls.table(), nulls.column(), Objects::isNull);
    }

    @Override
    public Session lock(String schema, String table) {
        return new S3Session(this, store, schema, table);
    }

    private long count(String schema, String table, String column, Predicate<@Nullable Datum> wanted) {
        ArchiveReader reader = reader(schema, table);
        Shape shape = reader.archive().shape();
        int position = shape.columnNames().indexOf(column);
        LongAdder count = new LongAdder();
        reader.read(
                shape, ALL, version -> count.add(wanted.test(version.values().get(position)) ? 1 : 0));
        return count.sum();
    }

    private static boolean fits(Datum value, Conversion conversion) {
        try {
            return conversion.apply(value) != null;
        } catch (IllegalArgumentException unfit) {
            return false;
        }
    }

    private ArchiveReader reader(String schema, String table) {
        return manifests(Scope.of(schema, table)).stream()
                .filter(manifest -> manifest.archives().containsKey(table))
                .findFirst()
                .map(manifest -> new ArchiveReader(manifest, table))
                .orElseThrow(TableState::changedMeanwhile);
    }
}
