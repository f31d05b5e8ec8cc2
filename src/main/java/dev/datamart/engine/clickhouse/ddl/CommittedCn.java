package dev.datamart.engine.clickhouse.ddl;

import dev.datamart.data.RowVersion;
import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.model.physical.TableNames;
import dev.datamart.state.WriteState;
import dev.datamart.state.format.OperationRow;
import dev.datamart.state.format.TableStateRow;

/**
 * The cn at which the read views look at {@code t_actual}: the last one that the node's state records. They are spelt as
 * the server prints them, since a view is known by its text.
 */
final class CommittedCn {
    /** Before the first commit, every open version counts, except those of a first commit that is under way. */
    private static final String CN = """
            multiIf(max(last_cn) != 0, max(last_cn),
              JSONExtractString(max(state), 'operations', 'unfinished', 1, 'phase') = 'APPLYING',
              JSONExtractInt(max(state), 'operations', 'unfinished', 1, 'cn') - 1, 9223372036854775807)""";

    private static final String ASKED = "toUnixTimestamp64Micro(parseDateTime64BestEffort({ts:String}, 6, 'UTC'))";

    /** A table with history has one unfinished operation at most. These give 0 or an empty text if it has none. */
    private static final String PENDING = "JSONExtractInt(max(state), 'operations', 'unfinished', 1, 'cn')";

    private static final String PENDING_TIME = "JSONExtractInt(max(state), 'operations', 'unfinished', 1, 'time')";
    private static final String PHASE = "JSONExtractString(max(state), 'operations', 'unfinished', 1, 'phase')";

    private static final String COMPLETE = "JSONExtractInt(max(state), 'operations', 'completeUpTo')";

    static final String UNTIMED = "the history of this table has no known times that far back";

    /** A table that is being filled has only some of its rows. */
    static final String WHILE_FILLING =
            " - throwIf(max(last_cn) < 0, 'this table is being filled; read it again once it is Ready')";

    /** The versions of a loaded history are older than their commit, so no cn hides those that have arrived so far. */
    static final String WHILE_LOADING = """
             - throwIf(max(last_cn) < %s AND %s = 'APPLYING' AND JSONExtractString(max(state), 'operations', 'unfinished', 1, 'mode') = 'HISTORY',
            'the history of this table is being loaded; try again')""".formatted(PENDING, PHASE);

    private CommittedCn() {}

    static String latest(String database, String table) {
        return ofState(CN + WHILE_FILLING + WHILE_LOADING, database, table);
    }

    /**
     * For the parameter {@code ts}. It is the time as a cn, unless the last operation that was opened by then committed later. The
     * state and the log are not read at one instant, so the state alone answers for the last commit.
     *
     * <p>Versions that are numbered by a counter are all older than the first one with a time, and than the present, and nothing
     * more is known of them. They are looked for only if no commit is known from before that time, since that reads the whole table.
     */
    static String asOf(String database, String table) {
        String logged = """
                (SELECT if(max(_time) > %1$s, max(cn) - 1, %1$s)
                 FROM (SELECT cn, JSONExtractInt(state, 'time') AS _time FROM %2$s
                       WHERE table_name = %3$s AND phase = 'COMMITTED' AND cn <= %1$s ORDER BY cn DESC LIMIT 1))""".formatted(ASKED, Sql.name(database, OperationRow.TABLE), Sql.literal(table));
        String known = """
                (SELECT if(countIf(sys_from < %1$d) = 0, -9223372036854775807, least(toInt64(now()) * 1000000,
                  min(multiIf(sys_from >= %1$d, sys_from, sys_to >= %1$d AND sys_to < 9223372036854775807,
                              sys_to + 1, 9223372036854775807)))) FROM %2$s
                 WHERE assumeNotNull((SELECT count() FROM %3$s
                                      WHERE table_name = %4$s AND phase = 'COMMITTED' AND cn >= %1$d AND cn <= %5$s)) = 0
                   AND assumeNotNull(%6$s) = 1)""".formatted(
                        RowVersion.FIRST_TIMED_CN,
                        Sql.name(database, TableNames.actual(table)),
                        Sql.name(database, OperationRow.TABLE),
                        Sql.literal(table),
                        ASKED,
                        ofState(
                                "max(history_from) < %1$d AND (max(last_cn) < %1$d OR max(last_cn) > %2$s)"
                                        .formatted(RowVersion.FIRST_TIMED_CN, ASKED),
                                database,
                                table));
        String cn = """
                least(least(assumeNotNull(%2$s),
                    if(JSONExtractInt(max(state), 'operations', 'lastCommitTime') > %1$s, max(last_cn) - 1, %1$s),
                    if(%4$s > %1$s, %3$s - 1, %1$s)) AS _reached, %6$s)
                - (throwIf(max(history_from) > 0 AND _reached < max(history_from), 'the history of this table does not reach back to that time; if it was cooled, datamart export reads it from the coolTo of its rule')
                + throwIf(max(last_cn) < %3$s AND %3$s <= _reached AND %5$s IN ('COMMITTING', 'APPLYING'),
                    'the history of this table at that time is not known until a commit has ended; try again')
                + throwIf(JSONHas(max(state), 'operations', 'completeUpTo') AND %1$s > greatest(%10$s, JSONExtractInt(max(state), 'operations', 'lastCommitTime')),
                    'this datasource may lack commits at that time; ask for an earlier time, or ask a required datasource')
                + throwIf(max(history_from) < %8$d AND %1$s < %7$s, '%9$s'))""".formatted(
                ASKED, logged, PENDING, PENDING_TIME, PHASE, CN, known, RowVersion.FIRST_TIMED_CN, UNTIMED, COMPLETE);
        return ofState(cn + WHILE_LOADING, database, table);
    }

    /** Gives the end of a range of cns, and fails if the feed would lack a change in it. The bounds are SQL expressions. */
    static String ofRange(String database, String table, String after, String upTo) {
        String cn = """
                least(%2$s, %3$s)
                - throwIf(max(history_from) > 0 AND %1$s < max(history_from),
                    'the history of this table does not reach back to that cn; read the table again, or if it was cooled, use datamart changes')
                - throwIf(max(last_cn) < %4$s AND %4$s <= %2$s
                    AND (%5$s = 'APPLYING' OR (%2$s < %6$d AND %5$s IN ('OPEN', 'COMMITTING'))),
                    'an operation up to that cn has not ended; try again, or stop before it')
                - throwIf(JSONHas(max(state), 'operations', 'completeUpTo') AND %2$s < %6$d AND %2$s > greatest(%10$s, max(last_cn)),
                    'this datasource may lack commits up to that cn; stop at its last one, or ask a required datasource')
                - throwIf(has(JSONExtract(max(state), 'operations', 'rewrites', 'Array(Int64)') AS _rewrites, %7$d),
                    'a plan is changing the values of this table; try again')
                - throwIf(%1$s > 0 AND arrayExists(_at -> %1$s < _at AND _at <= %2$s, _rewrites),
                    'a plan changed values of this table after from_cn; drop your copy and read the table again')
                - throwIf(%1$s > 0 AND (JSONExtractInt(max(state), 'operations', 'lastErased') BETWEEN %1$s + 1 AND %2$s
                    OR (SELECT count() FROM %8$s WHERE table_name = %9$s AND %1$s > 0 AND cn > %1$s AND cn <= %2$s
                        AND phase = 'COMMITTED' AND JSONExtractString(state, 'mode') = 'ERASE') > 0),
                    'keys were erased from this table after from_cn; drop your copy and read the table again')""".formatted(
                        after,
                        upTo,
                        CN,
                        PENDING,
                        PHASE,
                        RowVersion.CURRENT,
                        WriteState.REWRITING,
                        Sql.name(database, OperationRow.TABLE),
                        Sql.literal(table),
                        COMPLETE);
        return ofState(cn + WHILE_LOADING, database, table);
    }

    /** Gives the last cn, and fails unless all versions up to it are here. */
    static String ofAllVersions(String database, String table) {
        String cn = """
                %1$s%2$s
                - throwIf(max(history_from) > 0,
                    'older versions of this table were deleted; read its view that ends in _as_of for a later time')""".formatted(CN, WHILE_FILLING);
        return ofState(cn + WHILE_LOADING, database, table);
    }

    private static String ofState(String expression, String database, String table) {
        return "(SELECT %s FROM %s FINAL WHERE table_name = %s)"
                .formatted(expression, Sql.name(database, TableStateRow.TABLE), Sql.literal(table));
    }
}
