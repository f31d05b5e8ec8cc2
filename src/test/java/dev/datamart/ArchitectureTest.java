package dev.datamart;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the arrows of docs/architecture.md. */
class ArchitectureTest {
    private static final String ROOT = "dev.datamart.";
    private static final JavaClasses SOURCE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.datamart");
    private static final String CORE = "model plan data error support state spi";
    private static final String FLOWS = CORE + " replica task schema commit view retention";

    /** Each module is a package with those below it. */
    private static final Map<String, String> MAY_USE = Map.ofEntries(
            Map.entry("model", ""),
            Map.entry("support", ""),
            Map.entry("plan", "model"),
            Map.entry("error", "model"),
            Map.entry("data", "model error support"),
            Map.entry("state", "model plan data error"),
            Map.entry("spi", CORE),
            Map.entry("engine.postgres", CORE),
            Map.entry("engine.greenplum", CORE + " engine.postgres"),
            Map.entry("engine.clickhouse", CORE),
            Map.entry("engine.tarantool", CORE),
            Map.entry("engine.s3", CORE + " parquet"),
            Map.entry("parquet", "model"),
            Map.entry("replica", CORE),
            Map.entry("task", CORE + " replica"),
            Map.entry("schema", CORE + " replica task commit"),
            Map.entry("commit", CORE + " replica"),
            Map.entry("retention", CORE + " replica task"),
            Map.entry("view", CORE + " replica task commit"),
            Map.entry("ingest", "model data error support"),
            Map.entry("drivers", CORE + " engine"),
            Map.entry("api", "model plan spi drivers"),
            Map.entry("datasource", CORE + " replica api"),
            Map.entry("job", CORE + " replica task api datasource"),
            Map.entry("namespace", FLOWS + " api"),
            Map.entry("operator", FLOWS + " api namespace datasource job"),
            Map.entry("cli", FLOWS + " api namespace drivers datasource ingest parquet"));

    @Test
    void modulesUseOnlyWhatTheyMay() {
        classes()
                .should()
                .resideInAnyPackage(packages(String.join(" ", MAY_USE.keySet())))
                .check(SOURCE);
        MAY_USE.forEach((name, others) -> noClasses()
                .that()
                .resideInAnyPackage(packages(name))
                .should()
                .dependOnClassesThat(
                        resideInAPackage(ROOT + ".").and(resideOutsideOfPackages(packages(name + " " + others))))
                .check(SOURCE));
    }

    /** It reads the sources, since the classes show neither an import for Javadoc nor that of a constant. */
    @Test
    void noFilesImportEachOtherInACircle() throws IOException {
        Path root = Path.of("src/main/java");
        Pattern imported = Pattern.compile("^import (?:static )?(dev\\.[a-z.]+[A-Z]\\w*)", Pattern.MULTILINE);
        Map<String, List<String>> imports = new TreeMap<>();
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                String name =
                        root.relativize(file).toString().replace(".java", "").replace('/', '.');
                imports.put(
                        name,
                        imported.matcher(Files.readString(file))
                                .results()
                                .map(match -> match.group(1))
                                .filter(other -> !other.equals(name))
                                .toList());
            }
        }
        assertThat(imports.get(ROOT + "spi.Engine")).contains(ROOT + "state.Fence");
        Set<String> cleared = new HashSet<>();
        imports.keySet().forEach(name -> follow(name, List.of(), imports, cleared));
    }

    private static void follow(String name, List<String> path, Map<String, List<String>> imports, Set<String> cleared) {
        assertThat(path).as("the imports that lead to %s", name).doesNotContain(name);
        if (!cleared.contains(name)) {
            List<String> longer = Stream.concat(path.stream(), Stream.of(name)).toList();
            imports.get(name).forEach(next -> follow(next, longer, imports, cleared));
            cleared.add(name);
        }
    }

    private static String[] packages(String names) {
        return Stream.of(names.split(" ")).map(name -> ROOT + name + "..").toArray(String[]::new);
    }

    @ParameterizedTest
    @CsvSource({
        "io.quarkus, operator",
        "jakarta, operator",
        "io.javaoperatorsdk, operator",
        "io.micrometer, operator",
        "io.fabric8, api datasource job operator cli",
        "picocli, cli ingest",
        "org.postgresql, engine.postgres engine.greenplum",
        "com.clickhouse, engine.clickhouse",
        "io.tarantool, engine.tarantool",
        "software.amazon, engine.s3"
    })
    void librariesStayInTheirPackages(String library, String users) {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(users))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library + "..")
                .check(SOURCE);
    }

    @Test
    void everyPackageIsCheckedForNulls() {
        assertThat(SOURCE).allMatch(type -> type.getPackage().isAnnotatedWith(NullMarked.class));
    }
}
