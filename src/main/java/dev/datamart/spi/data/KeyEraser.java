package dev.datamart.spi.data;

import dev.datamart.data.Row;
import dev.datamart.data.RowValues;
import dev.datamart.data.Sink;
import dev.datamart.state.Operation;
import dev.datamart.state.format.OperationRow;
import java.util.List;
import java.util.function.Consumer;

/** What an erasure needs of a datasource that takes no part in its commit, which may have only cold tables. */
public interface KeyEraser {
    /** As {@link StagingArea#stage}. */
    Sink<Row> stage(long cn);

    /** As {@link VersionStore#findStaged}. */
    void findStaged(Operation operation, boolean hot, Consumer<RowValues> rows);

    /** As {@link VersionStore#scanAll}. */
    void scanAll(boolean hot, Consumer<RowValues> rows);

    /** As {@link VersionStore#erase}. */
    void erase(Operation operation, boolean hot);

    /** As {@link StagingArea#discard}. */
    void discard(Operation operation);

    /** Makes the log forget the operations that failed before an erasure, since their messages may quote its keys. */
    void forgetFailures(String table, Operation erasure);

    /** Returns that of a DBMS which holds tables. */
    static KeyEraser of(TableStore store) {
        return new KeyEraser() {
            @Override
            public Sink<Row> stage(long cn) {
                return store.staging().stage(cn);
            }

            @Override
            public void findStaged(Operation operation, boolean hot, Consumer<RowValues> rows) {
                store.versions().findStaged(operation, hot, rows);
            }

            @Override
            public void scanAll(boolean hot, Consumer<RowValues> rows) {
                store.versions().scanAll(hot, rows);
            }

            @Override
            public void erase(Operation operation, boolean hot) {
                store.versions().erase(operation, hot);
            }

            @Override
            public void discard(Operation operation) {
                store.staging().discard(operation);
            }

            @Override
            public void forgetFailures(String table, Operation erasure) {
                store.log().append(List.of(OperationRow.forgettingFailures(table, erasure)));
            }
        };
    }
}
