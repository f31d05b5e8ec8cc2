package dev.datamart.engine.tarantool;

import dev.datamart.engine.Endpoint;
import dev.datamart.engine.EngineException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/** Names the DBMS at an endpoint that waits for its client to speak first, which Tarantool never does. */
final class OtherProducts {
    private static final int PATIENCE_MILLIS = 1000;
    private static final int ENOUGH_BYTES = 2048;
    private static final byte[] POSTGRES_TLS_REQUEST = HexFormat.of().parseHex("0000000804d2162f");
    private static final byte[] HTTP_REQUEST = "GET /?query= HTTP/1.0\r\n\r\n".getBytes(StandardCharsets.US_ASCII);

    private OtherProducts() {}

    /** Returns when nothing there is recognised, as with a server that is only slow. */
    static void refuseAt(Endpoint endpoint) {
        if (ask(endpoint, POSTGRES_TLS_REQUEST).matches("[SN]")) {
            throw found("PostgreSQL or Greenplum");
        }
        String answer = ask(endpoint, HTTP_REQUEST);
        if (answer.startsWith("HTTP/")) {
            throw found(answer.contains("ClickHouse") ? "ClickHouse" : "an HTTP server");
        }
    }

    static EngineException found(String product) {
        return Failures.misconfigured("spec.type is Tarantool, but the server is " + product);
    }

    private static String ask(Endpoint endpoint, byte[] question) {
        try (Socket socket = new Socket()) {
            socket.connect(new InetSocketAddress(endpoint.host(), endpoint.port()), PATIENCE_MILLIS);
            socket.setSoTimeout(PATIENCE_MILLIS);
            socket.getOutputStream().write(question);
            byte[] answer = new byte[ENOUGH_BYTES];
            return new String(answer, 0, Math.max(socket.getInputStream().read(answer), 0), StandardCharsets.US_ASCII);
        } catch (IOException silent) {
            return "";
        }
    }
}
