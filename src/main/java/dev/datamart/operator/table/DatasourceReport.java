package dev.datamart.operator.table;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.datamart.api.status.DatasourceState;
import dev.datamart.api.status.EntityStatus;
import dev.datamart.api.status.LagState;
import dev.datamart.api.status.Statuses;
import dev.datamart.api.validation.Choices;
import dev.datamart.data.RowVersion;
import dev.datamart.model.physical.TableSize;
import dev.datamart.schema.reconcile.Laggard;
import dev.datamart.schema.reconcile.Outcome;
import dev.datamart.support.Words;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a table's status says of one datasource. */
final class DatasourceReport {
    private DatasourceReport() {}

    /** What could not be read stays as it was. */
    static DatasourceState of(Outcome.OnDatasource on, EntityStatus old) {
        Optional<DatasourceState> before = old.datasources().stream()
                .filter(state -> state.name().equals(on.name()))
                .findFirst();
        Optional<LagState> lagged = before.map(DatasourceState::lag);
        Optional<Long> known = before.map(DatasourceState::lastCommittedCn);
        Optional<Long> cn =
                on.lastCn() == null ? known : Optional.of(on.lastCn()).filter(last -> last > 0);
        Optional<TableSize> shown = before.filter(state -> state.rows() != null)
                .map(state -> new TableSize(
                        requireNonNull(state.rows()),
                        requireNonNullElse(state.bytes(), 0L),
                        requireNonNullElse(state.coldRows(), 0L)));
        // Merges and vacuums move an estimate a little, which is no reason to write the status of an idle table.
        Optional<TableSize> size = on.size()
                .filter(now -> !cn.equals(known)
                        || shown.filter(was -> Math.abs(now.rows() - was.rows()) * 10 <= was.rows()
                                        && Math.abs(now.coldRows() - was.coldRows()) * 100 <= was.coldRows())
                                .isEmpty())
                .or(() -> shown);
        return new DatasourceState(
                on.name(),
                on.ready(),
                Statuses.cut(on.message(), 1000),
                on.tables(),
                cn.orElse(null),
                cn.filter(last -> last >= RowVersion.FIRST_TIMED_CN)
                        .map(DatasourceReport::time)
                        .orElse(null),
                size.map(TableSize::rows).orElse(null),
                size.map(TableSize::bytes).orElse(null),
                size.map(TableSize::coldRows).filter(rows -> rows > 0).orElse(null),
                on.wasChecked() ? on.lag().map(lag -> lag(lag, lagged)).orElse(null) : lagged.orElse(null));
    }

    /** Past the count, the first missed commit is known only from the status. */
    private static LagState lag(Laggard lag, Optional<LagState> before) {
        Optional<String> since =
                lag.since().stream().mapToObj(DatasourceReport::time).findFirst();
        return new LagState(
                Choices.label(lag.state()),
                lag.commits(),
                (lag.commits() < Laggard.COUNTED
                                ? since
                                : before.map(LagState::since).or(() -> since))
                        .orElse(null));
    }

    /** Returns a few words for each datasource that lags, such as {@code adqm down, 12 commits}. */
    static String lagging(List<DatasourceState> states) {
        return states.stream()
                .flatMap(state -> Stream.ofNullable(state.lag())
                        .map(lag -> state.name() + " " + lag.state().toLowerCase(Locale.ROOT) + ", "
                                + (lag.commits() < Laggard.COUNTED ? "" : "at least ")
                                + Words.count(lag.commits(), "commit")))
                .collect(Collectors.joining("; "));
    }

    static String time(long cn) {
        return Instant.ofEpochSecond(cn / 1_000_000).toString();
    }
}
