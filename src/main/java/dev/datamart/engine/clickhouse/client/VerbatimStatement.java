package dev.datamart.engine.clickhouse.client;

import com.clickhouse.client.api.query.QuerySettings;
import com.clickhouse.jdbc.ConnectionImpl;
import com.clickhouse.jdbc.StatementImpl;
import java.sql.ResultSet;
import java.sql.SQLException;

/** A JDBC statement that has its own settings and query id, and sends its SQL exactly as given. */
final class VerbatimStatement extends StatementImpl {
    VerbatimStatement(ConnectionImpl connection, QuerySettings options) throws SQLException {
        super(connection);
        setEscapeProcessing(false);
        localSettings = QuerySettings.merge(localSettings, options);
    }

    @Override
    public ResultSet executeQuery(String sql) throws SQLException {
        ResultSet result = executeQueryImpl(sql, localSettings);
        if (result == null) {
            throw new SQLException(Failures.noColumns());
        }
        return result;
    }

    /** Skips the driver's parser, which only looks for USE and SET ROLE, and logs a warning for SQL that it does not know. */
    @Override
    public long executeLargeUpdate(String sql) throws SQLException {
        return executeUpdateImpl(sql, localSettings);
    }
}
