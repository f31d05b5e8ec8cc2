package dev.datamart.view;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.datamart.error.BlockedException;
import dev.datamart.error.Problem;
import dev.datamart.model.Entity;
import dev.datamart.model.Policy;
import dev.datamart.model.Reason;
import dev.datamart.replica.CommitLog;
import dev.datamart.replica.TableContext;
import dev.datamart.replica.TableReplica;
import dev.datamart.replica.TableReplicas;
import dev.datamart.state.CommitInfo;
import dev.datamart.state.Operation;
import dev.datamart.state.Owner;
import dev.datamart.state.ViewWatermark;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * Keeps a view from showing part of a commit. The tables that it reads directly are in one snapshot, but a view that it reads
 * may lack a commit which another of its sources has.
 */
final class Alignment {

    /** How many commits before an inexact position count as missing, since a commit has the cn of its opening. */
    private static final int MARGIN = 10;

    /** How far one way into the view has read a table, at least. */
    private record Position(TableContext table, String datasource, long cn, boolean exact) {}

    /** The tables behind one view that is read, or all those that are read directly. */
    private record Route(String name, List<Position> positions) {
        boolean reaches(Set<String> tables) {
            return positions.stream()
                    .anyMatch(
                            position -> tables.contains(position.table.entity().table()));
        }
    }

    private final String installation;
    private final SiblingTables siblings;
    private final List<Route> routes = new ArrayList<>();

    /** Made before the query runs, so that the query reads no less than what is noted here. */
    Alignment(List<String> names, List<TableReplica> sources, String installation, SiblingTables siblings) {
        this.installation = installation;
        this.siblings = siblings;
        if (sources.size() < 2
                || sources.stream().noneMatch(source -> isSynced(source.token().entity()))) {
            return;
        }
        Route direct = new Route("a table", new ArrayList<>());
        for (int i = 0; i < sources.size(); i++) {
            TableReplica source = sources.get(i);
            String table = names.get(i);
            Route route = isSynced(source.token().entity()) ? new Route("view " + table, new ArrayList<>()) : direct;
            waiting(() -> follow(table, source.name(), source.token().lastCn(), true, route.positions));
            if (!routes.contains(route)) {
                routes.add(route);
            }
        }
    }

    /**
     * Throws {@link BlockedException} if one route lacks a commit that another can have. Called after the query has run, it proves
     * the result whole.
     *
     * @param alsoSingle whether a commit to a single table counts, which is read both directly and through a view
     */
    void require(boolean alsoSingle) {
        for (Route route : routes) {
            for (Position position : route.positions) {
                waiting(() -> missed(position)
                        .filter(commit -> alsoSingle || !commit.info().others().isEmpty())
                        .filter(commit -> isShared(route, position, commit))
                        .findFirst()
                        .ifPresent(commit -> {
                            throw new BlockedException(Problem.of(
                                    Reason.WAITING_FOR_VIEW,
                                    route.name + " is yet to reflect a commit to "
                                            + position.table.entity().table() + " that another source has"));
                        }));
            }
        }
    }

    private boolean isShared(Route route, Position position, Operation commit) {
        Set<String> tables = Stream.concat(
                        Stream.of(position.table.entity().table()),
                        commit.info().others().stream().map(CommitInfo.Member::table))
                .collect(toSet());
        return routes.stream().anyMatch(other -> !other.name.equals(route.name) && other.reaches(tables));
    }

    private Stream<Operation> missed(Position position) {
        AtomicInteger margin = new AtomicInteger(position.exact ? 0 : MARGIN);
        return CommitLog.of(read(position.table, position.datasource))
                .takeWhile(commit -> commit.cn() > position.cn || margin.getAndDecrement() > 0);
    }

    private void follow(String name, String datasource, long cn, boolean exact, List<Position> found) {
        siblings.table(name).ifPresent(table -> {
            if (!isSynced(table.entity())) {
                found.add(new Position(table, datasource, cn, exact));
                return;
            }
            String source = requireNonNull(table.entity().query()).sourceDatasource();
            Optional<ViewWatermark> watermark = watermark(read(table, datasource), cn)
                    .or(() -> TableReplicas.readAsTheyAre(table, owner(table)).stream()
                            .flatMap(replica -> watermark(replica, cn).stream())
                            .findFirst())
                    .filter(unused -> exact);
            if (watermark.isPresent()) {
                watermark
                        .get()
                        .sources()
                        .forEach(read -> follow(
                                name.contains(".")
                                        ? SiblingTables.translate(
                                                read.table(), table.entity().schema(), "")
                                        : read.table(),
                                source,
                                read.cn(),
                                true,
                                found));
            } else {
                // All that is known of that sync is when it ran.
                siblings.readBy(name).forEach(read -> follow(read, source, cn, false, found));
            }
        });
    }

    private static Optional<ViewWatermark> watermark(TableReplica view, long cn) {
        return view.states().stream()
                .flatMap(state -> Stream.ofNullable(state.writes().watermark()))
                .filter(known -> known.viewCn() == cn)
                .findFirst();
    }

    private static boolean isSynced(Entity entity) {
        return entity.query() != null && entity.policy().management() == Policy.Management.FULL;
    }

    private TableReplica read(TableContext table, String datasource) {
        return TableReplica.read(table, owner(table), datasource);
    }

    private Owner owner(TableContext table) {
        return new Owner(installation, table.entity().id());
    }

    /** Trouble behind another view holds this one up, but does not make it unready. */
    private static void waiting(Runnable work) {
        try {
            work.run();
        } catch (BlockedException blocked) {
            throw new BlockedException(
                    Problem.of(Reason.WAITING_FOR_VIEW, blocked.problem().toString()), blocked);
        }
    }
}
