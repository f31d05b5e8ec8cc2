package dev.datamart;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Map;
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
    private static final Map<String, String> MAY_USE = Map.ofEntries(
            Map.entry("model", ""),
            Map.entry("plan", "model"),
            Map.entry("engine", "model plan"),
            Map.entry("engine.postgres", "model plan engine"),
            Map.entry("engine.greenplum", "model plan engine engine.postgres"),
            Map.entry("engine.clickhouse", "model plan engine"),
            Map.entry("engine.tarantool", "model plan engine"),
            Map.entry("converge", "model plan engine"),
            Map.entry("write", "model engine converge"),
            Map.entry("retention", "model plan engine converge"),
            Map.entry("view", "model engine converge write"),
            Map.entry("api", "model plan"),
            Map.entry(
                    "datasource",
                    "model engine converge api engine.postgres engine.greenplum engine.clickhouse engine.tarantool"),
            Map.entry("job", "model engine converge retention api datasource"),
            Map.entry("operator", "model plan engine converge write retention view api datasource job"),
            Map.entry("cli.files", "model"),
            Map.entry("cli", "model plan engine converge write retention view api datasource cli.files"));

    @Test
    void packagesUseOnlyWhatTheyMay() {
        assertThat(SOURCE.stream()
                        .map(type -> type.getPackageName().substring(ROOT.length()))
                        .distinct())
                .isSubsetOf(MAY_USE.keySet());
        MAY_USE.forEach((name, others) -> {
            List<String> allowed = Stream.of((name + " " + others).split(" "))
                    .map(other -> ROOT + other)
                    .toList();
            noClasses()
                    .that()
                    .resideInAPackage(ROOT + name)
                    .should()
                    .dependOnClassesThat(DescribedPredicate.<JavaClass>describe(
                            "are outside " + allowed,
                            type -> type.getPackageName().startsWith(ROOT) && !allowed.contains(type.getPackageName())))
                    .allowEmptyShould(true)
                    .check(SOURCE);
        });
    }

    @ParameterizedTest
    @CsvSource({
        "io.quarkus, operator",
        "io.javaoperatorsdk, operator",
        "io.micrometer, operator",
        "io.fabric8, api datasource job operator cli",
        "picocli, cli cli.files",
        "org.postgresql, engine.postgres engine.greenplum",
        "com.clickhouse, engine.clickhouse",
        "io.tarantool, engine.tarantool"
    })
    void librariesStayInTheirPackages(String library, String users) {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        Stream.of(users.split(" ")).map(user -> ROOT + user).toArray(String[]::new))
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
