package dev.datamart.engine.clickhouse.snapshot;

import static java.util.stream.Collectors.toSet;

import dev.datamart.data.Cutoff;
import dev.datamart.engine.clickhouse.client.ConnectionPool;
import dev.datamart.engine.clickhouse.client.Failures;
import dev.datamart.engine.clickhouse.ddl.ClickHouseDialect;
import dev.datamart.engine.clickhouse.ddl.SnapshotNames;
import dev.datamart.error.EngineException;
import dev.datamart.state.Fence;
import dev.datamart.support.Parallel;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One table's way from the snapshot that it shows to the next, on all nodes. It starts from whatever a crash has left. */
final class Publication {
    /** From this share of the rows on, a commit is written anew about as soon as it is masked, and then reads faster. */
    private static final int LARGE_SHARE = 20;

    /** The masks of a snapshot that has lasted this long are worth removing. The next commit would cut that work short. */
    private static final Duration QUIET = Duration.ofMinutes(1);

    private final Fence fence;
    private final SnapshotNames names;
    private final List<NodeSnapshots> nodes;
    private final ReaderAccess access;
    private final long cn;
    private final long lastErased;
    private final long changed;

    /** The latest view that any node's {@code t} names, if it can be trusted. All nodes had it before the first named it. */
    private Optional<ShardView> shown;

    /** What {@code t} is to name. */
    private Optional<ShardView> next = Optional.empty();

    private boolean direct;

    /** Reads every node. */
    Publication(ClickHouseDialect dialect, List<ConnectionPool> pools, Snapshots.Target target) {
        this.fence = target.fence();
        this.changed = target.changed();
        this.names = new SnapshotNames(fence.entity().table());
        this.nodes = Parallel.map(pools, node -> new NodeSnapshots(node, dialect, fence.entity()));
        this.access = new ReaderAccess(dialect, nodes);
        this.cn = target.cn();
        this.lastErased = target.erases() ? cn : Math.min(cn, fence.lastErased());
        this.shown = nodes.stream()
                .flatMap(node -> node.pointer().flatMap(pointer -> node.view(pointer.view())).stream())
                .max(Comparator.comparingLong(ShardView::turn))
                .filter(view -> nodes.stream().allMatch(node -> isSound(node, view)));
    }

    private boolean isSound(NodeSnapshots node, ShardView view) {
        Snapshot expected = node.expected(fence, cn);
        return node.view(names.view(view.turn()))
                        .filter(own ->
                                own.turn() == view.turn() && own.snapshot().equals(view.snapshot()))
                        .isPresent()
                && node.snapshot(view.snapshot())
                        .filter(found ->
                                found.cn() == cn || found.cn() == (fence.lastCn() > 0 ? fence.lastCn() : cn - 1))
                        .filter(found -> found.columns().equals(expected.columns())
                                && found.origin().equals(expected.origin()))
                        .isPresent();
    }

    Fence fence() {
        return fence;
    }

    List<NodeSnapshots> nodes() {
        return nodes;
    }

    boolean showsSnapshot() {
        return shown.isPresent();
    }

    /** Whether {@code t} can lead to snapshots, as far as can be told without a write. */
    boolean isPossible() {
        return access.form() != ReaderAccess.Form.PLAIN && nodes.stream().anyMatch(NodeSnapshots::mayReplaceFront);
    }

    boolean hasAnything() {
        return nodes.stream()
                .anyMatch(node -> node.pointer().isPresent() || !node.objects().isEmpty());
    }

    /** Whether the catalogs show nothing to do. */
    boolean isSettled() {
        boolean wantsDirect = access.form() == ReaderAccess.Form.DIRECT;
        return isCurrent()
                && access.isInStep()
                && toUnmask().isEmpty()
                && nodes.stream()
                        .allMatch(node -> !lags(node, shown.orElseThrow(), wantsDirect)
                                && node.view(names.view(shown.orElseThrow().turn()))
                                        .orElseThrow()
                                        .pins()
                                        .isEmpty()
                                && node.objects().stream()
                                                .filter(name -> !names.views().contains(name))
                                                .count()
                                        == 1);
    }

    /** Has the masks removed, once no commit has come for a while. */
    void unmask() {
        toUnmask()
                .forEach(node ->
                        new SnapshotBuilder(node).unmask(shown.orElseThrow().snapshot()));
    }

    private List<NodeSnapshots> toUnmask() {
        long quietSince = Cutoff.micros(Instant.now().minus(QUIET));
        return shown.map(ShardView::snapshot)
                .filter(name -> isCurrent() && names.serial(name) < quietSince)
                .map(name -> nodes.stream().filter(node -> node.isMasked(name)).toList())
                .orElse(List.of());
    }

    /** Counts the rows of the snapshot that is shown, and gives it up if they are not those of the versions. */
    boolean verify() {
        shown = shown.filter(view -> !Parallel.map(
                        nodes, node -> new SnapshotBuilder(node).isWhole(view.snapshot(), cn))
                .contains(false));
        return shown.isPresent();
    }

    /** Makes the grants. Returns false if readers could not use any snapshot. */
    boolean admitReaders() {
        ReaderAccess.Form form = access.bringInStep();
        direct = form == ReaderAccess.Form.DIRECT;
        return form != ReaderAccess.Form.PLAIN && isPossible();
    }

    /** Whether {@code t} must go somewhere else before a snapshot is made: to the versions, or after the other nodes. */
    boolean isAstray() {
        return nodes.stream()
                .anyMatch(node -> node.pointer().isPresent()
                        && (shown.isEmpty()
                                || (!isCurrent()
                                        && !node.pointer()
                                                .get()
                                                .view()
                                                .equals(names.view(shown.get().turn())))));
    }

    void mend() {
        if (shown.isEmpty()) {
            showVersions();
        } else {
            Parallel.forEach(nodes, node -> point(node, names.table(), shown.orElseThrow()));
        }
    }

    /** The layout's view is always right, and only slower. */
    void showVersions() {
        Parallel.forEach(
                nodes.stream().filter(node -> node.pointer().isPresent()).toList(),
                node -> node.node().execute(node.layout().plainView(node.isGathered(), node.comment())));
    }

    /** Makes the snapshot on every node, unless the one that is shown will do. */
    void build() {
        if (isCurrent()) {
            next = shown;
            return;
        }
        long serial = nodes.stream()
                .flatMap(node -> node.objects().stream())
                .filter(names::isSnapshot)
                .mapToLong(name -> names.serial(name) + 1)
                .reduce(Cutoff.micros(Instant.now()), Math::max);
        String name = names.prefix() + serial;
        Optional<String> earlier = shown.map(ShardView::snapshot)
                .filter(this::isReusable)
                .filter(old -> changed * LARGE_SHARE
                        < nodes.stream().mapToLong(node -> node.rows(old)).sum());
        Set<String> named = views().flatMap(view -> view.snapshots().stream()).collect(toSet());
        try {
            Parallel.forEach(nodes, node -> {
                SnapshotBuilder builder = new SnapshotBuilder(node);
                // What crashes have left must not fill the disk.
                node.objects().stream()
                        .filter(names::isSnapshot)
                        .filter(old -> !named.contains(old))
                        .forEach(builder::drop);
                builder.build(name, node.expected(fence, cn), earlier);
            });
        } catch (EngineException failure) {
            if (!Failures.isExhausted(failure) && !Failures.isRefusal(failure)) {
                throw failure;
            }
            nodes.forEach(node -> new SnapshotBuilder(node).drop(name));
            throw new EngineException(
                    EngineException.Kind.REJECTED,
                    "no snapshot of " + names.table() + " can be made, so it reads more slowly: "
                            + failure.getMessage(),
                    failure);
        }
        long turn = shown.map(ShardView::turn)
                        .orElseGet(
                                () -> views().mapToLong(ShardView::turn).max().orElse(-1))
                + 1;
        next = Optional.of(new ShardView(turn, name, List.of()));
    }

    /** Whether it has built a snapshot. */
    boolean advances() {
        return !next.equals(shown);
    }

    /**
     * Writes the view that no {@code t} names yet. Queries that are running stay where they are.
     *
     * @param second from which new queries see the new snapshot; empty for as soon as {@code t} names it
     */
    void offer(RunningQueries running, OptionalLong second) {
        ShardView view = next.orElseThrow();
        List<Pin> pins = new ArrayList<>(pinsOf(view.turn(), shown, running));
        shown.ifPresent(old -> {
            pins.addAll(pinsOf(old.turn(), shown, running));
            pins.addAll(
                    second.isPresent()
                            ? List.of(Pin.ofEarlier(old.snapshot(), second.getAsLong()))
                            : Pin.ofRunning(old.snapshot(), running).toList());
        });
        next = Optional.of(write(new ShardView(view.turn(), view.snapshot(), needed(pins, running, 0))));
    }

    /** Makes the next {@code t} under this name. Returns false if the node has it or is to be left alone. */
    boolean point(NodeSnapshots node, String name) {
        return point(node, name, next.orElseThrow());
    }

    /** The second until which new queries still see an earlier snapshot. */
    long visibleFrom() {
        return next.orElseThrow().pins().stream()
                .filter(Pin::isTimed)
                .mapToLong(Pin::before)
                .max()
                .orElse(0);
    }

    /** Whether a snapshot that may hold erased keys is about to go, whoever reads it. */
    boolean dropsErased() {
        return nodes.stream()
                .anyMatch(node -> node.objects().stream()
                        .flatMap(name -> node.snapshot(name).stream())
                        .anyMatch(found -> found.base() < lastErased));
    }

    /**
     * Drops every snapshot that no query needs.
     *
     * @param holders the queries that ran just after {@code t} had changed over, and so may have taken the other view
     */
    void settle(RunningQueries holders, RunningQueries running) {
        ShardView view = next.orElseThrow();
        List<Pin> own = advances() ? view.pins() : pinsOf(view.turn(), next, running);
        ShardView current = new ShardView(view.turn(), view.snapshot(), needed(own, running, lastErased));
        if (!current.pins().equals(own)) {
            write(current);
        }
        // Without pins the other view is read by nobody until it is written again, so it may name a snapshot that is
        // gone.
        ShardView other = new ShardView(
                view.turn() - 1, view.snapshot(), needed(pinsOf(view.turn() + 1, next, holders), running, lastErased));
        if (!other.pins().isEmpty()) {
            write(other);
        }
        Parallel.forEach(
                nodes,
                node -> node.objects().stream()
                        .filter(name -> !names.views().contains(name)
                                && !current.snapshots().contains(name)
                                && !other.snapshots().contains(name))
                        .forEach(new SnapshotBuilder(node)::drop));
    }

    /** Drops all that is derived. No {@code t} may name it any longer. */
    static void drop(NodeSnapshots node) {
        ReaderAccess.revokeAll(node);
        node.objects().forEach(new SnapshotBuilder(node)::drop);
    }

    /**
     * Returns the pins of a turn's view on all nodes. If it still shows a snapshot from before the current view's, any running query
     * may have begun to read that.
     */
    private List<Pin> pinsOf(long turn, Optional<ShardView> current, RunningQueries running) {
        List<Pin> pins = new ArrayList<>();
        List<ShardView> found = nodes.stream()
                .flatMap(node -> node.view(names.view(turn)).stream())
                .distinct()
                .toList();
        found.forEach(view -> pins.addAll(view.pins()));
        found.stream()
                .filter(view -> current.filter(now ->
                                view.turn() < now.turn() && !view.snapshot().equals(now.snapshot()))
                        .isPresent())
                .filter(view -> nodes.stream().anyMatch(node -> node.objects().contains(view.snapshot())))
                .forEach(view -> Pin.ofRunning(view.snapshot(), running).forEach(pins::add));
        return pins;
    }

    /** A pin loses its snapshot if that is damaged, has other columns, or is from before the erasure with this cn. */
    private List<Pin> needed(List<Pin> pins, RunningQueries running, long erasure) {
        Predicate<String> isUsable = name -> nodes.stream()
                .allMatch(node -> node.snapshot(name)
                        .filter(found -> found.base() >= erasure
                                && found.columns()
                                        .equals(node.expected(fence, cn).columns()))
                        .isPresent());
        return Pin.needed(pins, running).stream()
                .map(pin -> new Pin(pin.snapshot().filter(isUsable), pin.before(), pin.queries()))
                .toList();
    }

    private ShardView write(ShardView view) {
        Parallel.forEach(nodes, node -> node.node().execute(view.definition(node.layout())));
        return view;
    }

    private boolean point(NodeSnapshots node, String name, ShardView view) {
        // After a new snapshot it is always made, since what was read of it may be from before it was mended.
        boolean due = (advances() && node.mayReplaceFront()) || lags(node, view, direct);
        if (due) {
            node.point(name, names.view(view.turn()), direct);
        }
        return due;
    }

    private boolean lags(NodeSnapshots node, ShardView view, boolean asTable) {
        return node.mayReplaceFront()
                && node.pointer()
                        .filter(pointer ->
                                pointer.view().equals(names.view(view.turn())) && pointer.direct() == asTable)
                        .isEmpty();
    }

    private boolean isCurrent() {
        return shown.map(ShardView::snapshot)
                .filter(this::isReusable)
                .filter(name -> nodes.stream()
                        .allMatch(node -> node.snapshot(name).orElseThrow().cn() == cn))
                .isPresent();
    }

    /** Masked rows must not outlast the versions that they were, be those erased or expired. */
    private boolean isReusable(String name) {
        long oldest = Math.max(lastErased, Math.min(cn, fence.historyFrom()));
        return nodes.stream()
                .allMatch(node -> node.snapshot(name)
                        .filter(found -> found.base() >= oldest
                                && found.design()
                                        .equals(node.expected(fence, cn).design()))
                        .isPresent());
    }

    private Stream<ShardView> views() {
        return nodes.stream().flatMap(node -> names.views().stream().flatMap(name -> node.view(name).stream()));
    }
}
