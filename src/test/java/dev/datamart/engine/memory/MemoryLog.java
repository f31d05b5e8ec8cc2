package dev.datamart.engine.memory;

import dev.datamart.spi.data.OperationLog;
import dev.datamart.state.format.OperationRow;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every node has the whole log. */
record MemoryLog(Tables tables) implements OperationLog {
    @Override
    public void append(List<OperationRow> rows) {
        OperationRow first = rows.get(0);
        long keepFrom = first.keepFrom(tables.fence());
        Set<Long> cns = rows.stream().map(OperationRow::cn).collect(Collectors.toSet());
        tables.run((node, schema) -> {
            schema.log.removeIf(row -> row.tableName().equals(first.tableName())
                    && (cns.contains(row.cn()) || (row.isCommit() == first.isCommit() && row.cn() < keepFrom)));
            schema.log.addAll(rows);
        });
    }

    @Override
    public Optional<OperationRow> find(long cn) {
        return own().filter(row -> row.cn() == cn).findFirst();
    }

    @Override
    public List<OperationRow> commits(long upTo, int limit, String text) {
        return own().filter(
                        row -> row.isCommit() && row.cn() <= upTo && row.state().contains(text))
                .distinct()
                .sorted(Comparator.comparingLong(OperationRow::cn).reversed())
                .limit(limit)
                .toList();
    }

    private Stream<OperationRow> own() {
        return tables.schemas().stream()
                .flatMap(schema -> schema.log.stream())
                .filter(row -> row.tableName().equals(tables.entity().table()));
    }
}
