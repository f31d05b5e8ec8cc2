package dev.datamart.engine.memory;

import dev.datamart.data.Row;
import dev.datamart.data.RowRules;
import dev.datamart.error.BadBatchException;
import dev.datamart.model.Column;
import dev.datamart.model.RowScope;
import dev.datamart.model.Shape;
import dev.datamart.model.type.Datum;
import dev.datamart.state.Operation;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Reduces loaded rows to what is to be done, as {@link StagingArea#prepare} describes it. */
final class Batch {
    private final Shape shape;
    private final Operation operation;
    private final RowRules rules;
    private final Map<List<Datum>, StoredRow> current = new LinkedHashMap<>();

    Batch(Shape shape, Operation operation, List<StoredRow> versions) {
        this.shape = shape;
        this.operation = operation;
        this.rules = new RowRules(shape);
        versions.stream()
                .filter(StoredRow::isCurrent)
                .forEach(row -> current.put(row.key(shape), StoredRow.of(shape, rules.comparable(row.row(shape)))));
    }

    List<StoredRow> reduce(List<StoredRow> loaded) {
        RowScope scope = operation.terms().scope();
        Set<List<Datum>> spared = new HashSet<>();
        RowRules loadRules = new RowRules(operation.loaded(shape));
        Map<List<Datum>, StoredRow> byKey = new LinkedHashMap<>();
        for (StoredRow given : loaded) {
            if (given.op() != 0 && given.op() != 1) {
                throw BadBatchException.inRow(shape, shownKey(given), "sys_op is neither 0 nor 1");
            }
            StoredRow canonical = StoredRow.of(shape, loadRules.respelled(given.row(shape)));
            StoredRow row = given.op() == 1 ? canonical : completed(canonical);
            if (given.op() == 1 && operation.terms().sparesKeys()) {
                spared.add(row.key(shape));
                continue;
            }
            if (!scope.isAll() && (given.op() == 1 || !isWithin(scope, shape, row))) {
                throw BadBatchException.outsideScope(shape, shownKey(row));
            }
            if (!byKey.computeIfAbsent(row.key(shape), key -> row).equals(row)) {
                throw BadBatchException.twoRows(shape, shownKey(row));
            }
        }
        if (operation.mode() == Operation.Mode.REPLACE) {
            current.forEach((key, row) -> {
                if (isWithin(scope, shape, row) && !spared.contains(key)) {
                    byKey.putIfAbsent(
                            key,
                            StoredRow.of(
                                    shape, Row.deleting(shape, row.row(shape).values())));
                }
            });
        }
        return byKey.values().stream()
                .filter(row -> row.op() == 1
                        ? operation.erases() || current.containsKey(row.key(shape))
                        : !row.equals(current.get(row.key(shape))))
                .toList();
    }

    static boolean isWithin(RowScope scope, Shape shape, StoredRow row) {
        return scope.bind(shape).stream().allMatch(bound -> {
            Datum value = row.values().get(bound.column().name());
            return value != null && bound.admits(value.text(bound.column().type()));
        });
    }

    private StoredRow completed(StoredRow given) {
        StoredRow old = current.get(given.key(shape));
        if (old == null && operation.isPatch()) {
            throw BadBatchException.noSuchKey(shape, shownKey(given));
        }
        StoredRow row = given;
        for (Column column : old == null ? List.<Column>of() : operation.missing(shape)) {
            Datum value = given.values().get(column.name());
            Datum kept = old.values().get(column.name());
            if (operation.isPatch()
                    || value == null
                    || RowRules.stagedDefault(column).equals(Optional.of(value))) {
                if (!operation.keepsMissing() && !Objects.equals(value, kept)) {
                    throw BadBatchException.wouldReset(shape, shownKey(given), column.name());
                }
                row = row.with(column.name(), kept);
            }
        }
        return StoredRow.of(shape, rules.canonical(row.row(shape)));
    }

    private List<String> shownKey(StoredRow row) {
        return rules.key(row.row(shape).values());
    }
}
