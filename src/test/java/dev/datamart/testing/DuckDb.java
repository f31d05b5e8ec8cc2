package dev.datamart.testing;

import static java.util.stream.Collectors.joining;

import dev.datamart.model.Column;
import dev.datamart.model.type.LogicalType;
import dev.datamart.model.type.Values;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** Reads Parquet files as another program does. */
public final class DuckDb {
    private static Connection connection;

    private DuckDb() {}

    /** Returns each value as DuckDB prints it. */
    public static synchronized List<List<String>> query(String sql) {
        try {
            if (connection == null) {
                Properties offline = new Properties();
                offline.putAll(Map.of(
                        "autoinstall_known_extensions", "false", "autoload_known_extensions", "false", "threads", "1"));
                connection = DriverManager.getConnection("jdbc:duckdb:", offline);
            }
            try (Statement statement = connection.createStatement();
                    ResultSet result = statement.executeQuery(sql)) {
                List<List<String>> rows = new ArrayList<>();
                while (result.next()) {
                    List<String> row = new ArrayList<>();
                    while (row.size() < result.getMetaData().getColumnCount()) {
                        row.add(result.getString(row.size() + 1));
                    }
                    rows.add(row);
                }
                return rows;
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Returns these columns of the files that a glob finds, as canonical text. */
    public static List<List<String>> rows(String glob, List<Column> columns) {
        List<List<String>> rows =
                query(columns.stream().map(DuckDb::selected).collect(joining(", ", "SELECT ", " FROM '" + glob + "'")));
        for (List<String> row : rows) {
            for (int i = 0; i < row.size(); i++) {
                LogicalType type = columns.get(i).type();
                if (row.get(i) != null) {
                    row.set(
                            i,
                            type.isTimestamp()
                                    ? Values.ofEpoch(type, Long.parseLong(row.get(i)))
                                    : Values.canonical(type, row.get(i)));
                }
            }
        }
        return rows;
    }

    private static String selected(Column column) {
        String form = switch (column.type().kind()) {
            case BYTES -> "'\\x' || hex(\"%s\")";
            case TIMESTAMP, TIMESTAMPTZ -> "epoch_us(\"%s\")";
            case ARRAY -> "to_json(\"%s\"::varchar[])::varchar";
            default -> "\"%s\"::varchar";
        };
        return String.format(form, column.name());
    }
}
