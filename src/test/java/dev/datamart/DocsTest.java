package dev.datamart;

import static org.assertj.core.api.Assertions.assertThat;

import dev.datamart.model.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DocsTest {
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]+))?\\)");

    @Test
    void troubleshootingExplainsEveryReason() throws IOException {
        String page = Files.readString(Path.of("docs/reference/troubleshooting.md"));
        assertThat(Reason.values()).allSatisfy(reason -> assertThat(page).contains("| `" + reason.label() + "` |"));
    }

    @Test
    void everyLinkLeadsToAFileAndAHeading() throws IOException {
        List<Path> pages;
        try (Stream<Path> docs = Files.walk(Path.of("docs"))) {
            pages = Stream.concat(
                            docs.filter(Files::isRegularFile), Stream.of(Path.of("README.md"), Path.of("CHANGELOG.md")))
                    .toList();
        }
        for (Path page : pages) {
            for (Matcher link = LINK.matcher(Files.readString(page)); link.find(); ) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                assertThat(target).as("linked from " + page).exists();
                if (link.group(2) != null) {
                    assertThat(anchors(target)).as(link.group() + " in " + page).contains(link.group(2));
                }
            }
        }
    }

    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(line -> line.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .strip()
                        .replace(' ', '-'))
                .toList();
    }
}
