package dev.datamart.crash;

import static dev.datamart.testing.ColdHistory.LATE;
import static dev.datamart.testing.ColdHistory.SOON;
import static dev.datamart.testing.ColdHistory.cooling;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.datamart.testing.ColdHistory;
import dev.datamart.testing.Mart;
import dev.datamart.testing.Spec;
import dev.datamart.testing.VersionModel;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Wherever cooling, restoring or moving is cut off, each version is in at least one place and is read exactly once. */
class ColdCrashTest extends CrashTestBase {
    private final ColdHistory history = new ColdHistory(datasources, mart);

    @ParameterizedTest
    @CsvSource({"main,cold", "adqm,cold", "adg,cold", "main,lake", "adqm,lake", "adg,lake"})
    void coolingAndRestoring(String source, String holder) {
        atEachPoint(3, point -> {
            Spec spec = cooling(sales(source), SOON, holder);
            VersionModel model = withHistory(spec);

            mart.crashesAt(point, () -> history.retain(spec));
            history.assertWhole(spec, model, holder);
            history.retain(spec);
            history.assertCooled(spec, model, holder);

            Spec longer = cooling(spec, LATE, holder);
            mart.ready(longer);
            mart.crashesAt(point, () -> history.retain(longer));
            history.assertWhole(longer, model, holder);
            history.retain(longer);

            assertThat(history.hot(longer)).containsExactlyInAnyOrderElementsOf(model.versions());
            assertThat(history.cold(longer, holder)).isEmpty();
            assertThat(mart.replica(longer, source).fence().historyFrom()).isZero();
        });
    }

    @ParameterizedTest
    @CsvSource({"main,main,cold", "main,cold,main", "adg,main,lake", "main,lake,cold"})
    void movingToAnotherPlace(String source, String from, String to) {
        atEachPoint(2, point -> {
            Spec first = cooling(sales(source), SOON, from);
            VersionModel model = withHistory(first);
            history.retain(first);
            Spec spec = cooling(first, SOON, to);
            mart.ready(spec);

            mart.crashesAt(point, () -> history.retain(spec));
            history.assertWhole(spec, model, from, to);
            history.retain(spec);

            history.assertCooled(spec, model, to);
            assertThat(history.cold(spec, from)).isEmpty();
        });
    }

    /** The frozen process may be about to delete what it has copied, and its successor takes that copy away again. */
    @ParameterizedTest
    @CsvSource({
        "main,cold,true",
        "main,cold,false",
        "adg,cold,true",
        "adg,cold,false",
        "adg,lake,true",
        "adg,lake,false"
    })
    void processThatWakesAfterTheRuleWasTurnedRoundDeletesNothing(String source, String holder, boolean cools) {
        assumeFalse(datasources.areReal(), "a frozen process would keep its locks");
        atEachPoint(0, point -> {
            Mart frozen = datasources.mart();
            Spec soon = cooling(sales(source), SOON, holder);
            Spec late = cooling(soon, LATE, holder);
            VersionModel model = withHistory(soon);
            if (!cools) {
                history.retain(soon);
                mart.ready(late);
            }
            Spec next = cools ? late : soon;

            frozen.frozenAt(point, () -> new ColdHistory(datasources, frozen).retain(cools ? soon : late), () -> {
                mart.ready(next);
                history.retain(next);
            });

            history.assertWhole(next, model, holder);
        });
    }
}
