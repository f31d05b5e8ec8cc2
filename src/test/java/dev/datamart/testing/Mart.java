package dev.datamart.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.commit.Revert;
import dev.datamart.commit.TableHistory;
import dev.datamart.commit.Writes;
import dev.datamart.data.Row;
import dev.datamart.data.Sink;
import dev.datamart.error.BlockedException;
import dev.datamart.error.EngineException;
import dev.datamart.error.Problem;
import dev.datamart.model.Access;
import dev.datamart.model.Reason;
import dev.datamart.model.Requests;
import dev.datamart.plan.Statement;
import dev.datamart.replica.CircuitBreaker;
import dev.datamart.replica.ConnectedDatasource;
import dev.datamart.replica.DatasourceLookup;
import dev.datamart.replica.LastSeen;
import dev.datamart.replica.LeaderGuard;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.TableLocks;
import dev.datamart.replica.TableReplica;
import dev.datamart.replica.TaskJobs;
import dev.datamart.replica.Worker;
import dev.datamart.retention.RetentionCounts;
import dev.datamart.retention.RetentionRun;
import dev.datamart.schema.reconcile.Outcome;
import dev.datamart.schema.reconcile.ReconcileListener;
import dev.datamart.schema.reconcile.SchemaReconciler;
import dev.datamart.spi.Engine;
import dev.datamart.spi.Node;
import dev.datamart.spi.connect.ServerInfo;
import dev.datamart.spi.data.ProxyWriter;
import dev.datamart.state.Operation;
import dev.datamart.state.Terms;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs passes over engines as the operator does, without Kubernetes. It keeps what a status would. */
public final class Mart implements DatasourceLookup {

    private final Function<String, Optional<Engine>> engines;
    private final SchemaReconciler reconciler;
    private final Map<String, LastSeen> lastSeen = new ConcurrentHashMap<>();
    private final Map<String, ConnectedDatasource> probed = new ConcurrentHashMap<>();
    private final Map<String, Spec> copied = new ConcurrentHashMap<>();
    private final List<String> statements = new CopyOnWriteArrayList<>();
    private final List<String> progress = new CopyOnWriteArrayList<>();
    private final Interruptions interruptions = new Interruptions();
    private final Set<String> cutOff = ConcurrentHashMap.newKeySet();
    private final TableLocks locks = new TableLocks();
    private final String installation;
    private volatile String actor = LeaderGuard.newActor();
    private volatile boolean deposed;
    private volatile Optional<TaskJobs> jobs = Optional.empty();
    private volatile Consumer<String> onProgress = sentence -> {};
    private final LeaderGuard leader = new LeaderGuard() {
        @Override
        public String actor() {
            return actor;
        }

        @Override
        public void confirm() {
            if (deposed) {
                throw new Lapsed();
            }
        }
    };

    public Mart(Engine main) {
        this("test", Map.of("main", main));
    }

    public Mart(String installation, Map<String, Engine> engines) {
        this(installation, name -> Optional.ofNullable(engines.get(name)));
    }

    public Mart(String installation, Function<String, Optional<Engine>> engines) {
        this.engines = engines;
        this.reconciler = new SchemaReconciler();
        this.installation = installation;
    }

    /** Makes a datasource count as down for this process, as a failed health check does. */
    public void cutOff(String datasource) {
        cutOff.add(datasource);
    }

    public void reconnect(String datasource) {
        cutOff.remove(datasource);
    }

    /** Health is checked once, until a test that has stopped or started a server calls this. */
    public void probeAgain() {
        probed.clear();
    }

    public Outcome converge(Spec spec) {
        return converge(spec, Requests.NONE);
    }

    public Outcome converge(Spec spec, Requests requests) {
        Outcome outcome = reconciler.converge(context(spec, requests), listener());
        Map<String, Long> known = context(spec, requests).lastSeen().lastCns();
        boolean hadRows = context(spec, requests).lastSeen().hadRows();
        lastSeen.put(
                key(spec),
                new LastSeen(
                        outcome.datasources().stream()
                                .collect(Collectors.toMap(Outcome.OnDatasource::name, Outcome.OnDatasource::tables)),
                        outcome.datasources().stream()
                                .filter(on -> on.lastCn() != null || known.containsKey(on.name()))
                                .collect(Collectors.toMap(
                                        Outcome.OnDatasource::name,
                                        on -> on.lastCn() == null ? known.get(on.name()) : on.lastCn())),
                        outcome.datasources().stream()
                                .anyMatch(on ->
                                        on.size().map(size -> size.rows() > 0).orElse(hadRows))));
        return outcome;
    }

    public Outcome approve(Spec spec, String planId) {
        return converge(spec, new Requests(List.of(planId), null, null));
    }

    public Outcome takeOver(Spec spec, String annotation) {
        return converge(spec, new Requests(List.of(), annotation, null));
    }

    public Outcome preview(Spec spec) {
        return reconciler.preview(context(spec, Requests.NONE));
    }

    public Outcome delete(Spec spec) {
        return reconciler.delete(context(spec, Requests.NONE), listener());
    }

    /** Runs work until the process dies at that point, and returns whether it got that far. What follows is another process. */
    public boolean crashesAt(CrashPoint point, Runnable work) {
        boolean crashed = interruptions.crash(point, work);
        if (crashed) {
            actor = LeaderGuard.newActor();
        }
        return crashed;
    }

    /** As {@link #crashesAt}, behind so many calls that may have written. */
    public boolean crashesAfter(int writes, Runnable work) {
        return crashesAt(CrashPoint.after(writes), work);
    }

    /**
     * Runs work that stands still at that point, while its lease runs out and another process acts. Returns whether it got that far.
     */
    public boolean frozenAt(CrashPoint point, Runnable work, Runnable meanwhile) {
        point.pause();
        try {
            interruptions.interrupt(point, work, () -> {
                meanwhile.run();
                deposed = true;
            });
        } catch (BlockedException | LeaderGuard.Lapsed fenced) {
            if (!deposed) {
                throw fenced;
            }
        }
        return deposed;
    }

    /** As a new leader does, it ends the transactions of the one before, on the datasource {@code main}. */
    public Mart leading() {
        engines.apply("main").orElseThrow().nodes().forEach(node -> node.succeed(installation, actor));
        return this;
    }

    /** All that work has said of its progress. */
    public List<String> progress() {
        return List.copyOf(progress);
    }

    /** The listener runs on the thread of the work, which it may hold up or end. */
    public void onProgress(Consumer<String> listener) {
        onProgress = listener;
    }

    public void use(TaskJobs taskJobs) {
        jobs = Optional.of(taskJobs);
    }

    /** Returns whether this process has copied a whole table into a datasource. */
    public boolean wasFilled(String datasource) {
        return progress.stream().anyMatch(activity -> activity.matches("Copying .*\\b" + datasource + "\\b.*"));
    }

    public Interruptions interruptions() {
        return interruptions;
    }

    public TableLocks locks() {
        return locks;
    }

    public Writes writes(Spec... specs) {
        return new Writes(
                Stream.of(specs).map(spec -> context(spec, Requests.NONE)).toList(), Clock.systemUTC());
    }

    public TableHistory history(Spec spec) {
        return new TableHistory(context(spec, Requests.NONE));
    }

    /** Opens one write over these tables. */
    public List<Operation> openAll(String uid, Operation.Mode mode, List<Spec> specs) {
        return writes(specs.toArray(Spec[]::new))
                .openAll(
                        new Writes.Request(uid, "test", Collections.nCopies(specs.size(), new Writes.Load(mode, null))))
                .stream()
                .map(Writes.Opened::operation)
                .toList();
    }

    /** Opens one write over these tables, fills each with its batch, and returns the cn. */
    public long loadAll(Operation.Mode mode, List<Spec> specs, List<List<TextRow>> batches) {
        List<Operation> opened = openAll(Spec.newSchema(), mode, specs);
        IntStream.range(0, specs.size()).forEach(i -> load(specs.get(i), opened.get(i), batches.get(i)));
        return opened.get(0).cn();
    }

    public Writes.Ending commitAll(long cn, List<Spec> specs) {
        return writes(specs.toArray(Spec[]::new))
                .commitAll(cn, Collections.nCopies(specs.size(), Terms.NONE), "ann", "it's \"nightly\" \\ ё");
    }

    /** As the command does. */
    public Writes.Ending revert(long cn, List<Spec> specs) {
        specs.forEach(spec -> new Revert(history(spec), cn).check());
        List<Operation> opened = openAll(Spec.newSchema(), Operation.Mode.MERGE, specs);
        for (Operation operation : opened) {
            Spec spec = specs.get(opened.indexOf(operation));
            new Revert(history(spec), cn).load(operation.intake(), operation.cn());
        }
        return commitAll(opened.get(0).cn(), specs);
    }

    public Sink<Row> proxySink(Spec spec, String datasource, Function<ProxyWriter, Sink<Row>> open) {
        TableReplica replica = replica(spec, datasource);
        return replica.sink(store ->
                open.apply(replica.source().engine().proxy(replica.fence()).orElseThrow()));
    }

    public TableReplica replica(Spec spec, String datasource) {
        return context(spec, Requests.NONE).replica(datasource);
    }

    public Writes.Opened open(Spec spec, Operation.Mode mode) {
        return writes(spec).open(new Writes.Request(Spec.newSchema(), "test", mode, null));
    }

    /** Opens an operation and fills its load table. */
    public Operation load(Spec spec, Operation.Mode mode, List<TextRow> batch) {
        return load(spec, open(spec, mode).operation(), batch);
    }

    public Operation load(Spec spec, Operation operation, List<TextRow> batch) {
        try (Sink<Row> sink =
                replica(spec, operation.intake()).sink(store -> store.staging().load(operation.cn()))) {
            batch.forEach(row -> sink.accept(row.typed(spec.shape())));
            sink.finish();
        }
        return operation;
    }

    /** Opens a History and loads rows whose last two values are days. Returns the cn. */
    public long loadHistory(Spec spec, String rows) {
        Writes.Opened opened = open(spec, Operation.Mode.HISTORY);
        TableReplica intake = replica(spec, opened.operation().intake());
        try (Sink<Row> sink = TableReplica.forLoading(
                        intake.source(), intake.fence().entity().withShape(opened.shape()), intake.owner())
                .sink(store -> store.staging().load(opened.operation().cn()))) {
            Batches.upserts(rows.replaceAll("\\d{4}-\\d\\d-\\d\\d", "$0 00:00:00+00"))
                    .forEach(row -> sink.accept(row.typed(opened.shape())));
            sink.finish();
        }
        return opened.operation().cn();
    }

    public Operation write(Spec spec, Operation.Mode mode, List<TextRow> batch) {
        return writes(spec).commit(load(spec, mode, batch).cn(), null);
    }

    /** Sets the column {@code name} of the row with the id 7, in a table whose third and last column is left as it is. */
    public void patchOneRow(Spec spec) {
        long cn = load(spec, Operation.Mode.CHANGES, Batches.upserts("7|patched|NULL"))
                .cn();
        assertThat(commit(spec, cn, Terms.of(null, List.of("name"))).counts()).isEqualTo(new Operation.Counts(1, 1, 0));
    }

    public Operation commit(Spec spec, long cn, Terms terms) {
        return writes(spec).commitAll(cn, List.of(terms), "", "").whole();
    }

    /** Runs the first retention rule. */
    public RetentionCounts retain(Spec spec) {
        return retain(spec, Instant.now(), soFar -> true);
    }

    public RetentionCounts retain(Spec spec, Instant now, RetentionRun.Observer observer) {
        return new RetentionRun(spec.entity().retention().get(0), now).run(context(spec, Requests.NONE), observer);
    }

    /** Converges, which must succeed. */
    public Outcome ready(Spec spec) {
        return expect(Reason.CONVERGED, converge(spec));
    }

    /** Converges, which must succeed without a statement. */
    public void assertQuiet(Spec spec) {
        ready(spec);
        assertThat(statements).as("statements of a settled entity").isEmpty();
    }

    public static Outcome expect(Reason reason, Outcome outcome) {
        assertThat(outcome.reason()).as(outcome.message()).isEqualTo(reason);
        return outcome;
    }

    /** Those that the last pass began. */
    public List<String> statements() {
        return List.copyOf(statements);
    }

    @Override
    public boolean exists(String name) {
        return engines.apply(name).isPresent();
    }

    @Override
    public ConnectedDatasource get(String name) {
        if (!exists(name)) {
            throw new BlockedException(new Problem(name, Reason.DATASOURCE_NOT_FOUND, "no such datasource"));
        }
        if (cutOff.contains(name)) {
            throw new BlockedException(new Problem(name, Reason.DATASOURCE_UNAVAILABLE, "it is down"));
        }
        return probed.computeIfAbsent(name, this::probe);
    }

    private ConnectedDatasource probe(String name) {
        Engine engine = engines.apply(name).orElseThrow();
        List<ConnectedDatasource.Member> members = new ArrayList<>();
        List<Problem> problems = new ArrayList<>();
        for (Node node : engine.nodes()) {
            try {
                ServerInfo info = node.probe();
                if (info.writable()) {
                    members.add(new ConnectedDatasource.Member((Node) interruptions.wrap(name, node), info.identity()));
                }
            } catch (EngineException failure) {
                problems.add(Problem.of(name, node.name(), failure));
            }
        }
        return new ConnectedDatasource(
                name,
                name.replace('-', '_'),
                Access.NONE,
                (Engine) interruptions.wrap(name, engine),
                members,
                problems,
                new CircuitBreaker());
    }

    public TableContext context(Spec spec, Requests requests) {
        return new TableContext(
                        spec.entity(),
                        requests,
                        lastSeen.getOrDefault(key(spec), LastSeen.NONE),
                        this,
                        List.of(),
                        new Worker(installation, locks, leader, jobs))
                .reportingTo(sentence -> {
                    progress.add(sentence);
                    onProgress.accept(sentence);
                })
                .copying(
                        Optional.ofNullable(copied.get(key(spec))).map(source -> () -> context(source, Requests.NONE)));
    }

    /** As {@code copyFrom} does. Returns the copy. */
    public Spec copying(Spec source, Spec copy) {
        copied.put(key(copy), source);
        return copy;
    }

    private ReconcileListener listener() {
        statements.clear();
        return new ReconcileListener() {
            @Override
            public void starting(String datasource, Statement step) {
                statements.add(step.text());
            }
        };
    }

    private static String key(Spec spec) {
        return spec.entity().id() + "/" + spec.schema();
    }
}
