package dev.datamart.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AnnotationsTest {
    @ParameterizedTest
    @CsvSource({"true,true", "' True ',true", "false,false", "'',false", ",false"})
    void onlyTruePauses(String value, boolean paused) {
        assertThat(Annotations.paused(annotated(Annotations.PAUSED, value))).isEqualTo(paused);
    }

    @Test
    void approvalsAreSplitAtCommas() {
        assertThat(Annotations.approvedPlans(annotated(Annotations.APPROVE, " a1, b2,,a1")))
                .containsExactly("a1", "b2");
        assertThat(Annotations.approvedPlans(annotated(Annotations.SYNC, "a1"))).isEmpty();
    }

    @Test
    void blankValueIsNoRequest() {
        assertThat(Annotations.value(annotated(Annotations.TAKE_OVER, " "), Annotations.TAKE_OVER))
                .isNull();
        assertThat(Annotations.value(annotated(Annotations.TAKE_OVER, "1"), Annotations.TAKE_OVER))
                .isEqualTo("1");
    }

    private static HasMetadata annotated(String name, String value) {
        LogicalTable table = new LogicalTable();
        table.getMetadata().setAnnotations(Collections.singletonMap(name, value));
        return table;
    }
}
