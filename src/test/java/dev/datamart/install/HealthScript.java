package dev.datamart.install;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.datamart.testing.Sandbox;
import java.util.List;
import java.util.StringJoiner;

/** Runs an Argo CD health check in Lua 5.1, where it sees {@code obj} and no library at all. */
final class HealthScript {
    private HealthScript() {}

    /** Returns {@code status: message}. */
    static String run(String script, JsonNode resource) {
        String program = """
                local health = setfenv(assert(loadstring(%s)), {obj = %s})()
                io.write(health.status, ": ", health.message)
                """.formatted(string(script), value(resource));
        return Sandbox.shared().runTool("lua", program, List.of("-"));
    }

    private static String value(JsonNode node) {
        if (node.isValueNode()) {
            return node.isNull() ? "nil" : node.isTextual() ? string(node.asText()) : node.toString();
        }
        StringJoiner table = new StringJoiner(", ", "{", "}");
        if (node.isArray()) {
            node.forEach(element -> table.add(value(element)));
        } else {
            node.properties()
                    .forEach(field -> table.add("[" + string(field.getKey()) + "] = " + value(field.getValue())));
        }
        return table.toString();
    }

    private static String string(String text) {
        StringBuilder literal = new StringBuilder("\"");
        for (byte each : text.getBytes(UTF_8)) {
            literal.append('\\').append(Byte.toUnsignedInt(each));
        }
        return literal.append('"').toString();
    }
}
