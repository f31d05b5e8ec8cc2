package dev.datamart.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.testing.Namespace;
import java.io.File;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

final class CliBench {
    @Test
    void offlinePlanAgainstAnEmptyProgram() {
        Path manifest = Programs.file("one.yaml", Fleet.of(1, 1).manifest(0));
        ProcessBuilder plan = Programs.planOffline(manifest);
        Path source = Programs.file(
                "Line.java", "class Line { public static void main(String[] a) { System.out.println(1); } }");
        Programs.run(new ProcessBuilder(Programs.JAVA + "c", source.toString()));
        ProcessBuilder line =
                new ProcessBuilder(Programs.JAVA, "-cp", source.getParent().toString(), "Line");

        plan.environment().put("DATAMART_CACHE", "off");
        new Bench(1)
                .compare(
                        "plan --offline, as a first run",
                        () -> Programs.seconds(plan),
                        "one line",
                        () -> Programs.seconds(line));

        File cache = source.resolveSibling("cache-" + System.nanoTime()).toFile();
        plan.environment().put("DATAMART_CACHE", cache.toString());
        plan.environment().remove("CI");
        assertThat(Programs.run(plan)).contains("CREATE TABLE");
        Namespace.eventually().until(() -> cache.list((directory, name) -> name.endsWith(".jsa")).length == 1);
        new Bench(1).compare("plan --offline", () -> Programs.seconds(plan), "one line", () -> Programs.seconds(line));
    }
}
