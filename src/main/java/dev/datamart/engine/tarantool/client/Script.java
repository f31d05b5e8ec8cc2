package dev.datamart.engine.tarantool.client;

import static java.util.stream.Collectors.joining;

import dev.datamart.support.Resources;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.Stream;

/** Lua modules joined into one chunk, which takes an operation's name, its arguments and its guard. */
@SuppressWarnings("ImmutableEnumChecker")
public enum Script {
    CATALOG("catalog"),
    SHARDING("sharding"),
    PROBES("values", "probes"),
    CHANGES("catalog", "values", "spaces", "rebuild", "bookkeeping"),
    READS("packed", "tuples", "reading", "history"),
    ROWS(
            "catalog",
            "values",
            "spaces",
            "bookkeeping",
            "packed",
            "tuples",
            "batch",
            "scope",
            "versions",
            "rehearsal",
            "proxy",
            "rebuild",
            "loading",
            "staging",
            "history");

    private final byte[] text;

    Script(String... modules) {
        // The server keeps the compiled chunk, and with it the machine code of its loops, from call to call.
        this.text = """
                local text, compiled = [=====[%s]=====], rawget(_G, '_datamart_compiled') or {}
                rawset(_G, '_datamart_compiled', compiled)
                compiled[text] = compiled[text] or assert(loadstring(text, '=datamart'))
                return compiled[text](...)""".formatted(join("main", modules)).getBytes(StandardCharsets.UTF_8);
    }

    public static String join(String end, String... modules) {
        return Stream.concat(Stream.of("call"), Arrays.stream(modules))
                .map(name -> "modules." + name + " = (function(...)\n" + Resources.text(Script.class, name + ".lua")
                        + "end)(modules)\n")
                .collect(joining("", "local modules = {}\n", Resources.text(Script.class, end + ".lua")));
    }

    /** In UTF-8. The array is shared and never changed. */
    byte[] text() {
        return text;
    }
}
