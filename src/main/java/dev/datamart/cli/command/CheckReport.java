package dev.datamart.cli.command;

import static java.util.stream.Collectors.joining;

import dev.datamart.cli.console.Terminal;
import dev.datamart.commit.ReplicaComparison;
import dev.datamart.commit.ReplicaComparison.Difference;
import dev.datamart.data.Checksum;
import dev.datamart.model.EntityId;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import picocli.CommandLine.Help.Ansi;

/**
 * A comparison as it is printed.
 *
 * @param historyFrom the cn from which history was compared; 0 for all of it
 */
record CheckReport(
        String kind,
        String namespace,
        String name,
        long historyFrom,
        List<Replica> datasources,
        List<Difference> differences) {
    record Figures(long rows, String checksum) {
        static Figures of(Checksum checksum) {
            return new Figures(checksum.rows(), HexFormat.of().toHexDigits(checksum.sum()));
        }
    }

    record Replica(String name, long lastCn, Figures current, Figures history, long olderRows) {}

    static CheckReport of(EntityId table, ReplicaComparison comparison) {
        List<Replica> sides = comparison.sides().stream()
                .map(side -> new Replica(
                        side.datasource(),
                        side.lastCn(),
                        Figures.of(side.current()),
                        Figures.of(side.closed()),
                        side.older()))
                .toList();
        return new CheckReport(
                table.kind().label(),
                table.namespace(),
                table.name(),
                comparison.historyFrom(),
                sides,
                comparison.differences());
    }

    void print(Terminal terminal) {
        int width = datasources.stream().mapToInt(side -> side.name().length()).reduce(10, Math::max);
        String layout = "%-" + width + "s  %12s  %-16s  %12s  %-16s  %s%n";
        terminal.out().printf(layout, "DATASOURCE", "CURRENT", "CHECKSUM", "HISTORY", "CHECKSUM", "LAST CN");
        for (Replica side : datasources) {
            terminal.out()
                    .printf(
                            layout,
                            side.name(),
                            side.current().rows(),
                            side.current().checksum(),
                            side.history().rows(),
                            side.history().checksum(),
                            side.lastCn());
        }
        terminal.out().println();
        if (historyFrom > 0) {
            terminal.out()
                    .println("History is compared from " + Instant.EPOCH.plus(historyFrom, ChronoUnit.MICROS)
                            + ", since not every datasource keeps what is older.");
        }
        datasources.stream()
                .filter(side -> side.olderRows() > 0)
                .forEach(side -> terminal.out()
                        .println("The " + side.olderRows() + " older versions of " + side.name() + " can be read."));
        String table = kind + " " + namespace + "/" + name + ": ";
        for (Difference difference : differences) {
            String what = difference.part().equals("current") ? "current rows differ: " : "history differs: ";
            String where = difference.groups().stream()
                    .map(group -> String.join(" and ", group))
                    .collect(joining(" against "));
            terminal.out().println(table + terminal.styled(Ansi.Style.fg_red, what + where));
        }
        if (differences.isEmpty()) {
            terminal.out()
                    .println(table
                            + (datasources.size() == 1
                                    ? "it has one datasource, so nothing was compared"
                                    : "all " + datasources.size() + " datasources agree"));
        }
    }
}
