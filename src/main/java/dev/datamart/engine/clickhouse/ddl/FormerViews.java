package dev.datamart.engine.clickhouse.ddl;

import dev.datamart.engine.clickhouse.client.Sql;
import dev.datamart.model.physical.TableNames;
import dev.datamart.state.format.OperationRow;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The read views of formats 1 and 2. They count as today's, and a correction makes them so, since an upgrade must need no plan. */
public final class FormerViews {
    private static final Pattern DATED_ARRAY = Pattern.compile(
            "JSONExtract\\(ifNull\\((\\S+), '\\[]'\\), 'Array\\(Nullable\\((Date32|DateTime64\\(6, \\\\'UTC\\\\'\\))\\)\\)'\\)");

    private FormerViews() {}

    /** Returns the query of a table's view as it should be today. */
    public static String today(String database, String view, String query) {
        String end = Long.MAX_VALUE + ")";
        String guarded = view.endsWith(TableNames.asOf(""))
                ? withCommitTimes(database, view, query)
                : query.replace(end + " FROM ", end + CommittedCn.WHILE_FILLING + CommittedCn.WHILE_LOADING + " FROM ");
        return DATED_ARRAY
                .matcher(guarded)
                .replaceAll(found -> Matcher.quoteReplacement(ClickHouseTypes.datedArray(
                        found.group(1), found.group(2).equals("Date32"))));
    }

    public static String statement(String database, String view, String query, String comment) {
        return "CREATE OR REPLACE VIEW %s DEFINER = CURRENT_USER SQL SECURITY DEFINER AS (%s) COMMENT %s"
                .formatted(Sql.name(database, view), query, Sql.literal(comment));
    }

    /** Those formats took the time for the cn. */
    private static String withCommitTimes(String database, String view, String query) {
        int rest = query.indexOf(" AS _cn SELECT ");
        String table = view.substring(0, view.length() - TableNames.asOf("").length());
        return rest < 0 || !query.contains(CommittedCn.UNTIMED) || query.contains(OperationRow.TABLE)
                ? query
                : "WITH assumeNotNull(" + CommittedCn.asOf(database, table) + ")" + query.substring(rest);
    }
}
